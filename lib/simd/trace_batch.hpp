#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/core/component.hpp"
#include "kernels/tally/histogram.hpp"
#include "lib/simd/bounces.hpp"
#include "lib/simd/recorder.hpp"

namespace psim::compiled {
class Image;
}

namespace psim::cpu {

template <class T>
struct Context;
template <class T>
struct FieldMarks;

// These two are defined in field_marks.cpp.
template <class T>
void apply_field_to(Context<T> context, kernel::Ray<T>& ray);
template <class T>
void apply_field_to(Context<T> context, kernel::Ray<Pack<T>>& rays);

// This is the CPU's version of the context of kernels/core/component.hpp, for single rays and for packs.
template <class T>
struct Context : kernel::Surroundings<T> {
  using Rays = kernel::Ray<Pack<T>>;
  using Lanes = kernel::Mask<Pack<T>>;

  Recorder* recorder = nullptr;
  Batch<T>* batch = nullptr;
  int cursor = 0;  // This is the place in the batch of the ray being traced, or of its pack's first ray.
  bool keeps_outputs = false;
  FieldMarks<T>* field_marks = nullptr;  // This is null where there can be no field.
  compiled::Image* image = nullptr;  // This is the thread's copy of the chain's compiled C, if it has any.

  PSIM_FN void score(int tally, const kernel::Ray<T>& /*ray*/, bool hit, T slot, T weight, T extra) {
    if (!hit) return;
    if (recorder->hit_count == Recorder::kMostHits) recorder->settle(*batch);
    recorder->hits[recorder->hit_count++] = {double{weight} + extra, tally, static_cast<int>(slot), cursor};
  }

  // Every lane is written, and one that is no hit is then written over.
  PSIM_FN void score(int tally, const Rays& /*rays*/, const Lanes& hit, const Pack<T>& slot,
                     const Pack<T>& weight, const Pack<T>& extra) {
    if (Recorder::kMostHits < recorder->hit_count + kLanes<T>) recorder->settle(*batch);
    const unsigned hits = bits_of(hit);
    const Pack<T> slots = only_if(hit, slot);
    Recorder::Hit* next = recorder->hits.data() + recorder->hit_count;
    recorder->hit_count += std::popcount(hits);
#pragma GCC unroll 16
    for (int i = 0; i < kLanes<T>; ++i) {
      *next = {double{lane(weight, i)} + lane(extra, i), tally, static_cast<int>(lane(slots, i)), cursor + i};
      next += hits >> i & 1;
    }
  }

  T uservar(const kernel::Ray<T>& /*ray*/, kernel::UserCell variable) const {
    return uservar_of(cursor, variable);
  }

  Pack<T> uservar(const Rays& /*rays*/, kernel::UserCell variable) const {
    Pack<T> values(0);
    for (int i = 0; i < kLanes<T>; ++i) lane(values, i) = uservar_of(cursor + i, variable);
    return values;
  }

  void observe(int range, bool seen, T value, T weight = 1) {
    if (!seen || !kernel::is_finite(value)) return;
    recorder->tallies.ranges[range].include({value, value, 1, weight, double{weight} * value});
  }

  void observe(int range, const Lanes& seen, const Pack<T>& values, const Pack<T>& weights = Pack<T>(1)) {
    for (int i = 0; i < kLanes<T>; ++i)
      observe(range, (bits_of(seen) >> i & 1) != 0, lane(values, i), lane(weights, i));
  }

  kernel::Cell* new_event(int list, const kernel::Ray<T>& ray, T weight) {
    return recorder->new_event(list, ray.stream.source, weight);
  }

  void note_turn(const kernel::State<T>& state) const {
    if (!recorder->on_turn) return;
    recorder->on_turn(batch->stream_of(cursor).lineage, state.position.template as<double>(), state.time);
  }

  kernel::Cell cell(int index) const { return batch->cells_of(cursor)[index]; }
  void set_cell(int index, kernel::Cell value) { batch->cells_of(cursor)[index] = value; }

  template <class R>
  void apply_field(kernel::Ray<R>& ray) const {
    if (field_marks != nullptr) apply_field_to<T>(*this, ray);
  }

 private:
  T uservar_of(int ray, kernel::UserCell variable) const {
    const kernel::Cell cell = batch->cells_of(ray)[variable.cell];
    return variable.is_integer ? static_cast<T>(cell.integer) : static_cast<T>(cell.real);
  }
};

template <class T, class Trace>
PSIM_FN void trace_each_ray(Batch<T>& batch, Context<T>& context, const Trace& trace) {
  RayList<T> living;
  living.add_living(batch);
  for (const int index : living) {
    context.cursor = index;
    kernel::Ray<T> ray = batch.get(context.cursor);
    trace(ray);
    batch.set(context.cursor, ray);
    if (!context.keeps_outputs) continue;
    for (int i = 0; i < kernel::kRayOutputs; ++i) batch.output(context.cursor, i) = ray.outputs[i];
  }
}

template <class Component, class T>
void trace_batch(const std::byte* data, Batch<T>& batch, Context<T>& shared_context) {
  constexpr unsigned kTraits = kernel::kTraitsOf<Component>;
  // These are local copies, which no store to a ray can alias.
  Component component;
  std::memcpy(&component, data, sizeof component);
  Context<T> context = shared_context;
  if constexpr ((kTraits & kernel::kMasked) == 0) {
    trace_each_ray(batch, context, [&](kernel::Ray<T>& ray) { kernel::trace(component, ray, context); });
  } else if constexpr ((kTraits & kernel::kBounces) != 0) {
    if (context.has_gravity) return trace_bounces<true>(component, batch, context);
    trace_bounces<false>(component, batch, context);
  } else {
    for (int pack = 0, end = batch.packs_in_use(); pack < end; ++pack) {
      context.cursor = pack * kLanes<T>;
      if (any(batch.packs[pack].alive())) kernel::trace(component, batch.packs[pack], context);
    }
  }
}

template <class Field, class T>
void act_on_ray(const std::byte* data, kernel::Ray<T>& ray, const kernel::FlightMark<T>& last,
                const Context<T>& context) {
  Field field;
  std::memcpy(&field, data, sizeof field);
  field.act(ray, last, context);
}

}  // namespace psim::cpu
