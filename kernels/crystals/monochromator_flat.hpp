#pragma once

#include "kernels/crystals/mosaic.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// Models a mosaic crystal of no thickness in the plane x = 0. Both faces reflect. A ray that is not reflected
// stays where it was, so that it can still meet a crystal that stands before this one.
template <class T>
struct MonochromatorFlat {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  Rectangle<T> face;  // The face's two coordinates are z and y.
  Mosaic<T> mosaic;
  T peak_reflectivity;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const R duration = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    State<R> arrived = flown<R>(ray, duration, context);
    const Mask<R> hits = ray.alive() && duration >= earliest_time<R>(ray) &&
                         face.contains(arrived.position.z, arrived.position.y);
    if (!any(hits)) return;
    const BraggMatch<R> match = mosaic.match(arrived.velocity);
    ray.outputs[0] = only_if(hits, match.order);
    const Mask<R> may_reflect = hits && match.order > R(0);
    const Array<R, 4> uniforms = ray.uniforms(context, may_reflect);
    const Mask<R> reflects = may_reflect && uniforms[3] < mosaic.rocking_curve(match) * peak_reflectivity;
    if (!any(reflects)) return;
    arrived.position.x = R(0);
    arrived.velocity = mosaic.reflected(ray, reflects, arrived.velocity, match, uniforms, context);
    arrived.start_flight();
    take_motion(ray, reflects, arrived);
  }
};

}  // namespace psim::kernel
