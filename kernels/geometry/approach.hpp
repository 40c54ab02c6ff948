// This file finds where a ray that may be falling meets a solid about the origin. Across a solid of size s, a
// parabola leaves its tangent by only g (s/v)^2 / 2, so the tangent near the solid decides whether it is hit,
// however far the ray has fallen on the way.
#pragma once

#include "kernels/core/flight.hpp"
#include "kernels/geometry/solids.hpp"

namespace psim::kernel {

template <class R, class Context>
PSIM_FN State<R> flown(State<R> ray, const R& duration, const Context& context) {
  fly(ray, duration, context);
  return ray;
}

// Returns when the ray is nearest to the origin on its present flight, which may be in the past.
template <class R, class Context>
PSIM_FN R time_to_approach(const State<R>& ray, const Context& context) {
  const R earliest = earliest_time(ray);
  const auto improved = [&](const State<R>& then, const R& time) {
    const R better = time - dot(then.position, then.velocity) / dot(then.velocity, then.velocity);
    return select(better > earliest, better, earliest);
  };
  R time = improved(ray, R(0));
  if (context.has_gravity) {
    for (int step = 0; step < 3; ++step) time = improved(flown(ray, time, context), time);
  }
  return time;
}

// Returns when the ray's true path enters and leaves a solid. `span_of(position, velocity)` gives the Span of
// a straight line in it, by solids.hpp. Under gravity each end is found by Newton's method.
template <class R, class Context, class SpanOf>
PSIM_FN Span<R> span_in_flight(const State<R>& ray, const Context& context, const SpanOf& span_of) {
  if (!context.has_gravity) return span_of(ray.position, ray.velocity);
  const auto tangent_span = [&](const R& time) {
    const State<R> then = flown(ray, time, context);
    const Span<R> span = span_of(then.position, then.velocity);
    return Span<R>{time + span.enter, time + span.leave};
  };
  Span<R> span = tangent_span(time_to_approach(ray, context));
  const Mask<R> hit = span.hit();
  for (int step = 0; step < 2 && any(hit); ++step) {
    const Span<R> first = tangent_span(span.enter);
    const Span<R> last = tangent_span(span.leave);
    span = {select(hit && first.hit(), first.enter, span.enter),
            select(hit && last.hit(), last.leave, span.leave)};
  }
  return span;
}

}  // namespace psim::kernel
