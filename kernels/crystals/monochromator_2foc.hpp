#pragma once

#include "kernels/core/modest_exp.hpp"
#include "kernels/crystals/mosaic.hpp"
#include "kernels/crystals/slab_array.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

// This is a simpler model of an array of thin crystals, for a horizontal scattering plane and the first
// order. Every ray near the Bragg angle is reflected at x = 0, with the rocking curve as its weight. Other
// rays stay as they were.
template <class T>
struct Monochromator2Foc {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;
  static constexpr T kReach = T(4.70964);  // This is two FWHM, in standard deviations.

  SlabArray<T> slabs;
  Mosaic<T> mosaic;
  CrystalEfficiency<T> reflectivity;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const R duration = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    const State<R> arrived = flown<R>(ray, duration, context);
    const TiltedSlab<R> slab = slabs.slab_at(arrived.position);
    const Vec3<R> velocity = slab.to_slab(arrived.velocity);
    const R mismatch = mismatch_of(velocity) * (1 / mosaic.spread_z);
    const Mask<R> hit = duration >= earliest_time<R>(ray) && slabs.spans(arrived.position) &&
                        slabs.on_slab(arrived.position.y - slab.y, arrived.position.z - slab.z) &&
                        abs(mismatch) < R(kReach);
    if (!any(hit)) return;

    const Array<R, 4> uniforms = ray.uniforms(context, hit);
    const R tilt = normals(uniforms[0], uniforms[1])[0] * mosaic.spread_y;
    const R share = reflectivity.at(velocity, context) * modest_exp<R>(mismatch * mismatch * T(-0.5));
    ray.position = blend(hit, Vec3<R>{R(0), arrived.position.y, arrived.position.z}, ray.position);
    ray.velocity = blend(hit, slab.from_slab(reflected(velocity, tilt)), ray.velocity);
    ray.time = select(hit, arrived.time, ray.time);
    ray.start_flight(hit);
    ray.weight *= select(hit, share, R(1));
    ray.absorb(hit && share == R(0));
    ray.scatter(hit);
  }

  // Returns the glancing angle less the Bragg angle, while that is small, or NaN if there is no Bragg angle.
  template <class R>
  PSIM_FN R mismatch_of(const Vec3<R>& v) const {
    const R speed2 = dot(v, v);
    const R sine = (abs(v.x) * sqrt(speed2 - square(mosaic.bragg_speed)) -
                    sqrt(v.y * v.y + v.z * v.z) * mosaic.bragg_speed) /
                   speed2;
    return sine + sine * sine * sine * T(1.0 / 6);
  }

  // Turns the ray about y, by the angle that gives the lattice's momentum transfer. A crystallite that leans
  // by `tilt` then turns it about x, by 2 tilt sin(Bragg angle).
  template <class R>
  PSIM_FN Vec3<R> reflected(const Vec3<R>& v, const R& tilt) const {
    const R speed = length(v);
    const R sin_half2 = min(square(mosaic.bragg_speed) / (v.x * v.x + v.z * v.z), R(1));
    const R cosine = T(1) - sin_half2 * T(2);
    const R sine = copysign(sqrt(sin_half2 * (T(1) - sin_half2)) * T(2), v.x * v.z);
    const R along = cosine * v.z + sine * v.x;
    const R lift = along * tilt * (2 * mosaic.bragg_speed) / speed;
    return normalized(Vec3<R>{cosine * v.x - sine * v.z, v.y + lift, along}) * speed;
  }
};

}  // namespace psim::kernel
