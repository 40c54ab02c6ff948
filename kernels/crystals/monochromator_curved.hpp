#pragma once

#include "kernels/crystals/mosaic.hpp"
#include "kernels/crystals/slab_array.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

// Models an array of thin mosaic crystals. A ray can meet only the slab in whose cell it crosses x = 0, and
// is left in that slab's plane.
template <class T>
struct MonochromatorCurved {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly | kRestores;

  SlabArray<T> slabs;
  Mosaic<T> mosaic;
  CrystalEfficiency<T> reflectivity, transmission;
  T only_order;  // A value of 0 allows all orders.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (reflectivity.factor == 0) return;
    const R to_array = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    const Mask<R> crosses = ray.alive() && to_array >= earliest_time<R>(ray) && is_finite(to_array);
    const Vec3<R> crossing = flown<R>(ray, to_array, context).position;
    ray.restore(crosses && !slabs.spans(crossing));
    Mask<R> hits = crosses && slabs.spans(crossing);
    if (!any(hits)) return;

    const TiltedSlab<R> slab = slabs.slab_at(crossing);
    const Vec3<R> centre{R(0), slab.y, slab.z};
    const Vec3<R>& normal = slab.axes.x;
    const R distance = dot(normal, ray.position - centre);
    const R duration = time_to_zero(distance, dot(normal, ray.velocity),
                                    dot(normal, context.gravity.template as<R>()), context);
    ray.lose(hits && !meets_plane<R>(ray, distance, duration), kPastEntrance);
    hits = hits && ray.alive();
    fly(ray, only_if(hits, duration), context);

    const Vec3<R> place = slab.to_slab(ray.position - centre);
    const Mask<R> on_slab = hits && slabs.on_slab(place.y, place.z);
    ray.scatter(hits && !on_slab);  // As in McStas, a ray in a gap counts as scattered.
    if (!any(on_slab)) return;
    const Mask<R> passes = on_slab && !reflect(ray, on_slab, slab, context);
    const R passing = select(passes, transmission.at(ray.velocity, context), R(1));
    ray.weight *= passing;
    ray.absorb(passing == R(0));
  }

  // Returns which rays were reflected.
  template <class R, class Context>
  PSIM_FN Mask<R> reflect(Ray<R>& ray, const Mask<R>& hits, const TiltedSlab<R>& slab,
                          Context& context) const {
    constexpr T kLeastUniform = T(0x1p-33);
    const Vec3<R> velocity = slab.to_slab(ray.velocity);
    const BraggMatch<R> match = mosaic.match(velocity);
    const R rocking = mosaic.rocking_curve(match);
    const Mask<R> may_reflect = hits &&
                                (only_order != 0 ? match.order == R(only_order) : match.order > R(0)) &&
                                rocking >= R(kLeastUniform);
    if (!any(may_reflect)) return may_reflect;
    const Array<R, 4> uniforms = ray.uniforms(context, may_reflect);
    const Mask<R> reflects = may_reflect && uniforms[3] < rocking * reflectivity.at(velocity, context);
    if (any(reflects)) {
      const Vec3<R> turned = mosaic.reflected(ray, reflects, velocity, match, uniforms, context);
      ray.velocity = blend(reflects, slab.from_slab(turned), ray.velocity);
      ray.start_flight(reflects);
    }
    return reflects;
  }
};

}  // namespace psim::kernel
