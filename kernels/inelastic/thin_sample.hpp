// A thin sample scatters every ray once, anywhere along its path with equal probability.
#pragma once

#include "kernels/geometry/approach.hpp"
#include "kernels/samples/shape.hpp"

namespace psim::kernel {

// Holds the time in seconds of the whole path through the sample, and of the part before the scattering.
template <class T>
struct ThinSamplePath {
  T whole, before;
};

// Flies to the point of scattering. The path is empty if the ray misses, or is lost for not coming from
// outside.
template <class T, class Context>
PSIM_FN ThinSamplePath<T> fly_into_thin_sample(const Shape<T>& shape, Ray<T>& ray, T uniform,
                                               const Context& context) {
  const Span<T> span = span_in_flight<T>(ray, context, [&](const Vec3<T>& position, const Vec3<T>& velocity) {
    return shape.span_in(shape.outer, position, velocity);
  });
  if (!span.hit()) return {0, 0};
  if (!is_within_flight<T>(ray, span.enter)) {
    ray.lose(true, kPastEntrance);
    return {0, 0};
  }
  const T whole = span.leave - span.enter;
  fly(ray, span.enter + uniform * whole, context);
  ray.start_flight();
  return {whole, uniform * whole};
}

}  // namespace psim::kernel
