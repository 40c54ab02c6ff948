#pragma once

#include "kernels/core/random.hpp"
#include "kernels/core/vector.hpp"

namespace psim::kernel {

// A fate is what has become of a ray. Those from kPastEntrance on are faults, which every run reports.
enum Fate : int { kAlive = 0, kAbsorbed, kPastEntrance, kLoopLimit, kNotANumber, kFates };

// The state is what a restore puts back. It is in SI units, in the frame of the current component.
template <class R>
struct State {
  Vec3<R> position, velocity, spin;
  R time;
  R weight;  // The weight is per second, before the division by ncount.
  // The ray has flown freely for this long, since it was last emitted, reflected or scattered. A component
  // that the ray has already passed takes it back along that flight.
  R free_time;
  R wavenumber, phase_shift;  // Only a photon has these, in 1/angstrom and radians: see photon.hpp.

  // Every component that turns a ray, or puts it somewhere else, calls this.
  PSIM_FN void start_flight(const Mask<R>& starts = Mask<R>(true)) {
    free_time = only_if(!starts, free_time);
  }
};

// Calls `visit` with the matching numbers of one or more states. The engines store, gather and restore rays
// through this list alone, so a new field of State needs no other edit there. Without the spin, it gives all
// that an unpolarised neutron has.
template <class Visit, class... States>
PSIM_FN constexpr void for_each_field(bool with_spin, const Visit& visit, States&... states) {
  const auto visit_vector = [&](auto&... vectors) PSIM_INLINE {
    visit(vectors.x...);
    visit(vectors.y...);
    visit(vectors.z...);
  };
  visit_vector(states.position...);
  visit_vector(states.velocity...);
  if (with_spin) {
    visit_vector(states.spin...);
    visit(states.wavenumber...);
    visit(states.phase_shift...);
  }
  visit(states.time...);
  visit(states.weight...);
  visit(states.free_time...);
}

inline constexpr int kStateFields = [] {
  int count = 0;
  State<double> state{};
  for_each_field(
      true, [&](double) { ++count; }, state);
  return count;
}();
static_assert(sizeof(State<double>) == kStateFields * sizeof(double),
              "for_each_field lacks a field of State");

// Records where and when, in the current component's frame, an external field last acted on a ray.
template <class T>
struct FlightMark {
  Vec3<T> position;
  T time;
};

inline constexpr int kRayOutputs = 6;

template <class R>
struct Ray : State<R> {
  Count<R> fate;
  Count<R> scattered;  // This counts interactions in the current component, and is a script's SCATTERED.
  Mask<R> restoring;   // The current component wants its changes undone, once `extend` has run.
  Stream<R> stream;
  Array<R, kRayOutputs> outputs;  // `extend` reads these by their names in the component's catalogue entry.

  PSIM_FN Mask<R> alive() const { return fate == Count<R>(kAlive); }
  PSIM_FN void lose(const Mask<R>& lost, Fate cause) { fate += only_if(lost && alive(), Count<R>(cause)); }
  PSIM_FN void absorb(const Mask<R>& absorbed) { lose(absorbed, kAbsorbed); }
  PSIM_FN void scatter(const Mask<R>& hit) { scattered += only_if(hit && alive(), Count<R>(1)); }
  PSIM_FN void restore(const Mask<R>& undone) { restoring = restoring || undone; }

  // Returns four uniform numbers in (0, 1). Only live rays for which `wanted` holds use them up.
  template <class Context>
  PSIM_FN Array<R, 4> uniforms(const Context& context, const Mask<R>& wanted = Mask<R>(true)) {
    return stream.uniforms(context.key, wanted && alive());
  }

  PSIM_FN Mask<R> is_sound() const {
    const Vec3<R> sum = this->position + this->velocity;
    return is_finite(sum.x + sum.y + sum.z + this->time + this->weight);
  }
};

// A cell holds one of a ray's user variables, or one element of a script's memory.
union Cell {
  double real;
  I64 integer;
};

// Every trace function is told at least this much. The engines' contexts add the tallies.
template <class T>
struct Surroundings {
  AimedKey key;
  bool has_gravity;
  Vec3<T> gravity;  // Gravity is in m/s^2, in the component's frame.
  // These are the pools of kernels/tables/pooled.hpp.
  const T* numbers;
  const int* integers;
};

}  // namespace psim::kernel
