// This file says what the engines ask of a component. kernels/optics/slit.hpp is an example.
//
// A component is an aggregate template on the precision T, of at most 16 members: T, integers, enums, bool,
// Array, and such aggregates. It has
//
//   template <class R, class Context> PSIM_FN void trace(Ray<R>& ray, Context& context) const;
//
// and may have `static constexpr unsigned kTraits`. The ray arrives in the component's frame, with outputs of
// 0. Whatever trace computes for a ray that is not alive is thrown away. Besides Surroundings, the context
// has
//
//   score(...)                              for Histogram
//   uservar(ray, UserCell)                  the variable's value, as an R
//   observe(range, mask, value[, weight])   tells a pilot run of a value, for automatic limits or a mean
//   new_event(list, ray, weight)            Cell* to a new row's columns, or null; not for packs
//   cell(index), set_cell(index, Cell)      a cell from Arguments::cells; not for packs
//   note_turn(state)                        shows `psim view` where a ray turns within the component
//   keeps_outputs                           false if nothing will read Ray::outputs
//   apply_field(ray)                        to be called between flying and using the spin
//
// Every component also has `static constexpr const char* kHeader = __FILE__;`, which tells a GPU's kernel
// what to include.
//
// An external field, such as the magnetic one, is a struct of the same kind. In place of trace it has
//
//   template <class Context> PSIM_FN void act(Ray<T>& ray, const FlightMark<T>& last, const Context&) const;
//
// The engines call that after each component that stands in the field, and from apply_field.
#pragma once

#include "kernels/core/flight.hpp"

namespace psim::kernel {

enum Trait : unsigned {
  kMasked = 1U << 0,     // The kernel uses masks, so R may be a pack. No lane's result depends on another's.
  kRestores = 1U << 1,   // The kernel may call Ray::restore.
  kPolarises = 1U << 2,  // The kernel may give spin to a ray that has none.
  // In place of trace, the kernel has `Mask<R> enter(ray, context)` and `Mask<R> bounce(ray, context,
  // going)`, which say which rays bounce next, and `leave(ray, context)`. The CPU gives each bounce its own
  // pass over a batch. `bounce` leaves the spin alone, and can read what `enter` has noted in the first
  // kBounceNotes outputs. The three may use only the context's Surroundings and keeps_outputs.
  kBounces = 1U << 3,
  kInert = 1U << 4,        // The kernel does nothing, so even its frame can be skipped.
  kNeedsNcount = 1U << 5,  // The weights depend on the ncount, so only runs of equal ncount merge.
  kCostly = 1U << 6,       // The kernel is written with masks, but is as much work as a sample.
  kNonlinear = 1U << 7,    // What is recorded is not linear in the weights, so roulette would bias it.
  // The kernel is a source, where the ray's flight starts. It sets the weight rather than scaling it, and so
  // undoes any change that a split or roulette has made to it.
  kSetsWeight = 1U << 8,
  kRepeatsHits = 1U << 9,  // A ray may hit the kernel's tallies several times in one pass.
};

template <class Component>
inline constexpr unsigned kTraitsOf = 0;
template <class Component>
requires requires { Component::kTraits; }
inline constexpr unsigned kTraitsOf<Component> = Component::kTraits;

inline constexpr int kBounceNotes = 2;

// No real ray needs nearly this many bounces, but rounding could hold one at a wall for ever.
inline constexpr int kMaxBounces = 10000;

template <class Component, class R, class Context>
PSIM_FN void trace(const Component& component, Ray<R>& ray, Context& context) {
  if constexpr ((kTraitsOf<Component> & kBounces) != 0) {
    Mask<R> going = component.enter(ray, context);
    if (any(going)) {
      int bounces = 0;
      do {
        going = component.bounce(ray, context, going);
      } while (any(going) && ++bounces < kMaxBounces);
      ray.lose(going, kLoopLimit);
    }
    component.leave(ray, context);
  } else {
    component.trace(ray, context);
    if constexpr ((kTraitsOf<Component> & kSetsWeight) != 0) ray.start_flight();
  }
}

}  // namespace psim::kernel
