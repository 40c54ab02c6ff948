#pragma once

#include "kernels/core/flight.hpp"

namespace psim::kernel {

// Flies to the plane z = depth. A ray that will not get there is absorbed.
template <class R, class Context>
PSIM_FN void fly_to_depth(Ray<R>& ray, Scalar<R> depth, const Context& context) {
  ray.position.z -= depth;
  fly_to_entrance(ray, context);
  ray.position.z = R(depth);
}

}  // namespace psim::kernel
