#pragma once

#include "kernels/crystals/mosaic.hpp"
#include "kernels/crystals/slab_array.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

// An array of thin mosaic crystals. A ray can meet only the slab in whose cell it crosses x = 0, and is left
// in that slab's plane.
template <class T>
struct MonochromatorCurved {
  static constexpr unsigned kTraits = kRestores;

  SlabArray<T> slabs;
  Mosaic<T> mosaic;
  CrystalEfficiency<T> reflectivity, transmission;
  T only_order;  // 0 for all

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const T to_array = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    if (!(to_array >= 0 && is_finite(to_array)) || reflectivity.factor == 0) return;
    const Vec3<T> crossing = flown<T>(ray, to_array, context).position;
    if (!slabs.spans(crossing)) return ray.restore(true);

    const TiltedSlab<T> slab = slabs.slab_at(crossing);
    const Vec3<T> centre{0, slab.y, slab.z};
    const Vec3<T>& normal = slab.axes.x;
    const T distance = dot(normal, ray.position - centre);
    const T duration =
        time_to_zero(distance, dot(normal, ray.velocity), dot(normal, context.gravity), context);
    if (!reaches_plane(distance, duration)) return ray.lose(true, kPastEntrance);
    fly(ray, duration, context);

    const Vec3<T> place = slab.to_slab(ray.position - centre);
    // As in McStas, a ray in a gap counts as scattered.
    if (!slabs.on_slab(place.y, place.z)) return ray.scatter(true);
    if (reflect(ray, slab, context)) return;
    const T passing = transmission.at(ray.velocity, context);
    ray.weight *= passing;
    ray.absorb(passing == 0);
  }

  // Says whether it did.
  template <class Context>
  PSIM_FN bool reflect(Ray<T>& ray, const TiltedSlab<T>& slab, Context& context) const {
    constexpr T kLeastUniform = T(0x1p-33);
    const Vec3<T> velocity = slab.to_slab(ray.velocity);
    const BraggMatch<T> match = mosaic.match(velocity);
    if (match.order == 0 || (only_order != 0 && match.order != only_order)) return false;
    const T rocking = mosaic.rocking_curve(match);
    if (rocking < kLeastUniform) return false;
    const Array<T, 4> uniforms = ray.uniforms(context);
    if (uniforms[3] >= rocking * reflectivity.at(velocity, context)) return false;
    ray.velocity = velocity;
    mosaic.reflect(ray, match, uniforms, context);
    ray.velocity = slab.from_slab(ray.velocity);
    return true;
  }
};

}  // namespace psim::kernel
