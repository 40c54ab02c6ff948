// The CPU and the GPU share these rules of restores, splits and jumps.
#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

// A parked ray is between two components, already in the frame of the next. Its cells follow it in memory.
template <class T>
struct ParkedRay {
  State<T> state;
  Stream<T> stream;
  int next;
  int scattered;

  PSIM_FN Ray<T> resume() const { return {state, kAlive, scattered, false, stream, {}}; }
};

template <class T>
PSIM_FN ParkedRay<T> park(const Ray<T>& ray, int next) {
  return {ray, ray.stream, next, ray.scattered};
}

// Puts back the state and undoes any absorption. User variables and SCATTERED stay.
template <class R>
PSIM_FN void undo(Ray<R>& ray, const State<R>& before, const Mask<R>& undone, bool has_spin = true) {
  const auto put_back = [&](R& now, const R& then) PSIM_INLINE { now = select(undone, then, now); };
  for_each_field(has_spin, put_back, ray, before);
  ray.fate = only_if(!undone, ray.fate);
}

// Says which rays a member of a group has taken. The others go on restored, or are absorbed after the last
// member; but those lost to a NaN or a loop limit stay lost.
template <class R>
PSIM_FN Mask<R> settle_group(Ray<R>& ray, const State<R>& before, const Mask<R>& skipped, bool is_last) {
  const Mask<R> taken = ray.scattered != Count<R>(0) && !skipped;
  const Mask<R> declined = !taken && ray.fate >= Count<R>(kAlive) && ray.fate < Count<R>(kLoopLimit);
  undo(ray, before, declined);
  if (is_last) ray.absorb(declined);
  return taken;
}

// A NaN fails every test of being inside something, and would otherwise pass for an absorption.
template <class R>
PSIM_FN Count<R> cause_of_end(const Ray<R>& ray) {
  return select(ray.is_sound(), ray.fate, Count<R>(kNotANumber));
}

// A ray's `reach` cell holds the first component at which it may still split. So it splits only on first
// getting that far, and a loop around a split does not multiply rays without end.
template <class T>
struct Split {
  U32 most;            // A ray has at most this many copies, of which the last may exist only by chance.
  T chance_of_last;    // This is 1 for a whole number of copies.
  T weight_factor;     // This is 1 over the mean number of copies.
  U32 lineage_stride;  // This is the product of earlier splits' `most`, so that all lineages differ.

  // Returns how many copies a ray has, and gives it the weight and the draws that they all start with.
  PSIM_FN U32 divide(T& weight, Stream<T>& stream, RandomKey key) const {
    weight *= weight_factor;
    return chance_of_last < 1 && stream.uniforms(key, true)[0] >= chance_of_last ? most - 1 : most;
  }

  // Turns a ray into one of its copies. Returns false if that copy does not exist.
  PSIM_FN bool make_copy(Ray<T>& ray, U32 copy, RandomKey key) const {
    if (copy + 1 == most) {
      if (divide(ray.weight, ray.stream, key) < most) return false;
    } else {
      ray.weight *= weight_factor;
      ray.stream.draws += chance_of_last < 1 ? 1 : 0;
    }
    ray.stream.lineage += copy * lineage_stride;
    return true;
  }
};

// In Russian roulette, a ray lighter than `least` is absorbed or, by a chance that keeps the mean, is given
// twice that weight.
template <class R>
PSIM_FN void play_roulette(Ray<R>& ray, Scalar<R> least, RandomKey key) {
  const Mask<R> plays = ray.alive() && abs(ray.weight) < R(least);
  if (!any(plays)) return;
  const R survival_weight(2 * least);
  const Mask<R> wins = ray.stream.uniforms(key, plays)[0] * survival_weight < abs(ray.weight);
  ray.weight = select(plays && wins, copysign(survival_weight, ray.weight), ray.weight);
  ray.absorb(plays && !wins);
}

// A condition may send one ray back this often before the ray counts as lost.
inline constexpr int kMaxJumpsBack = 10000;

struct Jump {
  int from, to;
  int passes;  // This is the count of `iterate`, or 0 for a jump on a condition.

  // Returns whether a live ray jumps. `count` is the ray's own cell for this jump.
  template <class T>
  PSIM_FN bool is_taken(Ray<T>& ray, bool condition, Cell& count, Cell& reach) const {
    if (passes > 0) {
      condition = ++count.integer < passes;
      if (!condition) count.integer = 0;
    } else if (!condition) {
      count.integer = 0;
    } else if (to <= from && ++count.integer > kMaxJumpsBack) {
      ray.fate = kLoopLimit;
      return false;
    }
    if (condition && reach.integer <= from) reach.integer = from + 1;
    return condition;
  }
};

}  // namespace psim::kernel
