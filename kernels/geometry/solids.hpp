// These functions find where a straight line is inside a convex solid centred on the origin.
#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// A span is a pair of times along the whole line, so either may be negative. It is empty if the line misses.
template <class R>
struct Span {
  R enter, leave;

  PSIM_FN Mask<R> hit() const { return enter < leave; }
};

inline constexpr double kForever = 1e30;

template <class R>
PSIM_FN Span<R> overlap(const Span<R>& a, const Span<R>& b) {
  return {max(a.enter, b.enter), min(a.leave, b.leave)};
}

// Gives a line that runs parallel to a solid's surface either all of time or none.
template <class R>
PSIM_FN Span<R> unless_parallel(const Mask<R>& parallel, const Mask<R>& inside, const Span<R>& otherwise) {
  const R end = select(inside, R(kForever), R(-kForever));
  return {select(parallel, -end, otherwise.enter), select(parallel, end, otherwise.leave)};
}

// The slab lies between the planes at -half and +half of one coordinate.
template <class R>
PSIM_FN Span<R> span_in_slab(const R& place, const R& speed, const R& half) {
  const R slowness = one_over(speed);
  const R middle = -place * slowness;
  const R reach = half * abs(slowness);
  return unless_parallel<R>(speed == R(0), abs(place) < half, {middle - reach, middle + reach});
}

// Works from the point of closest approach, which keeps a small sphere sharp from far away.
template <class R>
PSIM_FN Span<R> span_in_sphere(const Vec3<R>& position, const Vec3<R>& velocity, const R& radius) {
  const R speed2 = dot(velocity, velocity);
  const R slowness2 = one_over(speed2);
  const R middle = -dot(position, velocity) * slowness2;
  const Vec3<R> closest = position + velocity * middle;
  const R reach = sqrt(max(radius * radius - dot(closest, closest), R(0)) * slowness2);
  return unless_parallel<R>(speed2 == R(0), dot(position, position) < radius * radius,
                            {middle - reach, middle + reach});
}

// The tube is an endless cylinder along y.
template <class R>
PSIM_FN Span<R> span_in_tube(const Vec3<R>& position, const Vec3<R>& velocity, const R& radius) {
  return span_in_sphere<R>({position.x, R(0), position.z}, {velocity.x, R(0), velocity.z}, radius);
}

template <class R>
PSIM_FN Span<R> span_in_cylinder(const Vec3<R>& position, const Vec3<R>& velocity, const R& radius,
                                 const R& half_height) {
  return overlap(span_in_tube(position, velocity, radius), span_in_slab(position.y, velocity.y, half_height));
}

template <class R>
PSIM_FN Span<R> span_in_box(const Vec3<R>& position, const Vec3<R>& velocity, const Vec3<R>& half_size) {
  return overlap(overlap(span_in_slab(position.x, velocity.x, half_size.x),
                         span_in_slab(position.y, velocity.y, half_size.y)),
                 span_in_slab(position.z, velocity.z, half_size.z));
}

}  // namespace psim::kernel
