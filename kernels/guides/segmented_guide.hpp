// This guide has many short segments of equal length, each with four flat mirrors.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/guides/clearance.hpp"
#include "kernels/guides/reflection.hpp"

namespace psim::kernel {

// Holds one pair of opposite walls, along all segments.
template <class T>
struct SegmentedWalls {
  Pooled<T> entrances, exits;  // These are each segment's half-widths.
  Conic<T> free_space;         // This space lies inside all segments.
  Coating<T> coating;
  T grading;       // Unless this is 0, m is the coating's m times this over the half-width.
  SinCos<T> kink;  // The velocity turns by this angle after each segment, from z towards x or y.

  template <class R, class Context>
  PSIM_FN Walls<R> of(const R& segment, T inverse_length, const Context& context) const {
    const R entrance = lane_by_lane([&](T index) { return entrances.in(context)[int(index)]; }, segment);
    const R exit = lane_by_lane([&](T index) { return exits.in(context)[int(index)]; }, segment);
    return {entrance, (exit - entrance) * inverse_length, exit};
  }

  template <class R>
  PSIM_FN void turn(R& across, R& along, const Mask<R>& turns) const {
    const R turned = across * kink.cos + along * kink.sin;
    along = select(turns, along * kink.cos - across * kink.sin, along);
    across = select(turns, turned, across);
  }
};

// A ray crosses the free space in one step, and looks at single segments only where it is near a wall.
template <class T>
struct SegmentedGuide {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  SegmentedWalls<T> sides, lids;
  T segment_length, inverse_length;
  int segments;
  bool is_kinked;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const R last(T(segments - 1));
    R segment(0);
    Mask<R> going = ray.alive();
    Mask<R> entering = going;
    for (int steps = 0; steps < kMaxBounces + segments && any(going); ++steps) {
      if (!is_kinked) {
        const Mask<R> moved = cross_free_space(ray, segment, going, context);
        entering = entering && !moved;
      }
      const Duct<R> duct{sides.of(segment, inverse_length, context),
                         lids.of(segment, inverse_length, context), R(segment_length)};
      // Single precision may leave a ray just behind a wall at a joint.
      const R slack = select(segment > R(0), R(T(sizeof(T) == sizeof(float) ? 1e-6 : 0)), R(0));
      ray.absorb(entering && !(abs(ray.position.x) < duct.sides.half + slack &&
                               abs(ray.position.y) < duct.lids.half + slack));
      going = going && ray.alive() && ray.velocity.z > R(0);

      auto motions = motions_of(ray, context);
      motions[2].place -= segment * segment_length;
      const Impact<R> impact = duct.next_impact(motions, context, going);
      // Like Guide, this one leaves a ray short of its exit, unless it has to turn it there.
      entering = going && !impact.happens && (segment < last || Mask<R>(is_kinked));
      const R to_end = duct.time_to_exit(motions[2].place, motions[2].speed, context);
      if (context.has_gravity) ray.absorb(entering && !is_finite(to_end));  // The ray cannot climb there.
      fly(ray, select(entering && ray.alive(), to_end, impact.time), context);
      if (any(impact.happens)) reflect(ray, duct, impact);
      if (is_kinked) {
        sides.turn(ray.velocity.x, ray.velocity.z, entering);
        lids.turn(ray.velocity.y, ray.velocity.z, entering);
      }
      entering = entering && segment < last;
      segment += select(entering, R(1), R(0));
      going = (entering || impact.happens) && ray.alive();
    }
    ray.lose(going, kLoopLimit);
  }

  // Goes at most as far as the last segment, and says which rays have moved.
  template <class R, class Context>
  PSIM_FN Mask<R> cross_free_space(Ray<R>& ray, R& segment, const Mask<R>& going,
                                   const Context& context) const {
    const auto motions = motions_of(ray, context);
    const Clearance<R> x = sides.free_space.clearance(motions[0], motions[2]);
    const Clearance<R> y = lids.free_space.clearance(motions[1], motions[2]);
    const T last = T(segments - 1);
    const R to_last =
        time_to_zero(ray.position.z - last * segment_length, ray.velocity.z, context.gravity.z, context);
    const Mask<R> moves = going && segment < R(last) && ray.velocity.z > R(0) && x.value > R(0) &&
                          y.value > R(0) && to_last > R(0);
    if (!any(moves)) return moves;
    const R time = y.step(x.step(to_last, context.has_gravity).time, context.has_gravity).time;
    fly(ray, select(moves, time, R(0)), context);
    segment = select(moves, min(max(floor(ray.position.z * inverse_length), segment), R(last)), segment);
    return moves;
  }

  template <class R>
  PSIM_FN void reflect(Ray<R>& ray, const Duct<R>& duct, const Impact<R>& impact) const {
    const R slope = select(impact.upright, duct.sides.slope, duct.lids.slope) * impact.side;
    const R q = specular_q(reflect_from_wall(ray.velocity, impact, slope));
    Coating<R> coating = either_coating<R>(impact.upright, sides.coating, lids.coating);
    const R grading = select(impact.upright, R(sides.grading), R(lids.grading));
    coating.cut_off *=
        select(grading > R(0), grading / select(impact.upright, duct.sides.half, duct.lids.half), R(1));
    coating.critical = min(coating.critical, coating.cut_off);
    weigh_by_reflectivity(ray, impact.happens, coating.reflectivity(q), ray.velocity.z <= R(0));
  }
};

}  // namespace psim::kernel
