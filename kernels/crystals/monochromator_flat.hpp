#pragma once

#include "kernels/crystals/mosaic.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// A mosaic crystal of no thickness in the plane x = 0. Both faces reflect. A ray that is not reflected stays
// where it was, so that it can still meet a crystal that stands before this one.
template <class T>
struct MonochromatorFlat {
  Rectangle<T> face;  // in z and y
  Mosaic<T> mosaic;
  T peak_reflectivity;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    T& order = ray.outputs[0];
    order = 0;
    const T duration = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    if (!(duration >= 0)) return;
    const State<T> arrived = flown<T>(ray, duration, context);
    if (!face.contains(arrived.position.z, arrived.position.y)) return;
    const BraggMatch<T> match = mosaic.match(arrived.velocity);
    order = match.order;
    if (order == 0) return;
    const Array<T, 4> uniforms = ray.uniforms(context);
    if (uniforms[3] >= peak_reflectivity * mosaic.rocking_curve(match)) return;
    static_cast<State<T>&>(ray) = arrived;
    ray.position.x = 0;
    mosaic.reflect(ray, match, uniforms, context);
  }
};

}  // namespace psim::kernel
