// This ideal sample for resolution studies gives every ray one of a few fixed momentum transfers.
#pragma once

#include "kernels/inelastic/thin_sample.hpp"

namespace psim::kernel {

template <class T>
struct SpotSample {
  static constexpr const char* kHeader = __FILE__;

  Shape<T> shape;
  T sideways, along;  // The velocity changes by this much, in m/s.
  int spots;          // The spots are evenly spaced about z, with the first towards x.

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (spots == 0) return;
    const Array<T, 4> u = ray.uniforms(context);
    if (fly_into_thin_sample(shape, ray, u[0], context).whole == 0) return;
    const SinCos<T> azimuth = sincos_turns(floor(u[1] * T(spots)) / T(spots));
    ray.velocity = ray.velocity + Vec3<T>{sideways * azimuth.cos, sideways * azimuth.sin, along};
    ray.scatter(true);
  }
};

}  // namespace psim::kernel
