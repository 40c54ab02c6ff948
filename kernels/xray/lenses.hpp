// Matter refracts X-rays less than a vacuum does, so a lens that focuses them is concave.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/opening.hpp"
#include "kernels/xray/optical_constants.hpp"

namespace psim::kernel {

// Gives the chosen rays a direction that differs so little from their own that the field need not turn.
template <class R>
PSIM_FN void bend_photon(State<R>& ray, const Mask<R>& chosen, const Vec3<R>& direction) {
  ray.velocity = blend(
      chosen, direction * R(inverse_sqrt(dot(direction, direction)) * Scalar<R>(kLightSpeed)), ray.velocity);
  ray.start_flight(chosen);
}

// Adds the phase of so many metres in a material, beyond that in a vacuum, and attenuates the ray.
template <class R>
PSIM_FN void cross_material(State<R>& ray, const OpticalRow<R>& material, const R& length) {
  ray.phase_shift -= material.refraction / ray.wavenumber * length * Scalar<R>(kAngstromsPerMetre / 2);
  ray.weight *= exp(-material.attenuation * length);
}

// This lens at z = 0 has no thickness, and absorbs the rays beside it.
template <class T>
struct ThinLens {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Opening<T> aperture;
  OpticalConstants<T> material;
  T power;  // This is 1/f in 1/m or, with a material, what multiplies 2 delta to give that.
  T transmission;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    ray.absorb(!aperture.contains(ray.position.x, ray.position.y));
    ray.scatter(Mask<R>(true));
    R strength(power);
    if (material.exists())
      strength *= material.at(photon_energy(ray), context).refraction / square(ray.wavenumber);
    const Vec3<R> across{ray.position.x, ray.position.y, R(0)};
    bend_photon(ray, Mask<R>(true), ray.velocity - across * R(abs(ray.velocity.z) * strength));
    ray.phase_shift -= ray.wavenumber * dot(across, across) * strength * T(kAngstromsPerMetre / 2);
    ray.weight *= transmission;
  }
};

// A compound refractive lens is a row of lenses with parabolic faces. The first lens has its front apex at z
// = 0. A ray that comes to a lens outside its aperture passes beside it.
template <class T>
struct ParabolicLenses {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  Opening<T> aperture;
  OpticalConstants<T> material;
  T curvature_x, curvature_y;  // 1/m, at the apex
  T web, pitch;  // These are the distances between the apexes of one lens, and from lens to lens.
  int count;
  T slope_error;  // The faces' slopes have this standard deviation.

  // Returns how far a line has to go to the face z = apex + side (curvature_x x^2 + curvature_y y^2) / 2, in
  // units of its direction.
  template <class R>
  PSIM_FN R way_to_face(const Vec3<R>& r, const Vec3<R>& d, T apex, T side) const {
    const T cx = curvature_x * side, cy = curvature_y * side;
    const R a = d.x * d.x * cx + d.y * d.y * cy, b = d.z - r.x * d.x * cx - r.y * d.y * cy;
    const R c = r.x * r.x * cx + r.y * r.y * cy + (apex - r.z) * T(2);
    return quotient<R>(c, b + copysign(sqrt(b * b - a * c), b));
  }

  template <class R, class Context>
  PSIM_FN Vec3<R> normal_at(const Vec3<R>& r, T side, Ray<R>& ray, const Mask<R>& chosen,
                            const Context& context) const {
    Vec3<R> normal{r.x * (-curvature_x * side), r.y * (-curvature_y * side), R(1)};
    if (slope_error == 0) return normal;
    const Array<R, 4> u = ray.uniforms(context, chosen);
    const Array<R, 2> errors = normals(u[0], u[1]);
    return normal + Vec3<R>{errors[0], errors[1], R(0)} * R(slope_error);
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const OpticalRow<R> constants = material.at(photon_energy(ray), context);
    const R step = constants.refraction / square(ray.wavenumber);
    const R index = sqrt(max(R(T(1) - step), R(0)));
    // `direction` is times the refractive index, so the ways along it add up to the time in the material too.
    Vec3<R> place = ray.position, direction = photon_direction(ray);
    R least = earliest_time(ray) * T(kLightSpeed) - T(kEntranceTolerance), flown(0), inside(0);
    Mask<R> is_refracted(false);
    for (int lens = 0; lens < count; ++lens) {
      const T apex = pitch * T(lens);
      const R to_front = way_to_face(place, direction, apex, -1);
      const Vec3<R> front = place + direction * to_front;
      const Mask<R> enters =
          ray.alive() && to_front > least && direction.z > R(0) && aperture.contains(front.x, front.y);
      if (!any(enters)) continue;
      const Vec3<R> within =
          refracted(ray, enters, direction, normal_at(front, -1, ray, enters, context), R(-step));
      R to_back = way_to_face(front, within, apex + web, 1);
      // A steep ray misses the back face, and ends in the lens's frame.
      ray.absorb(enters && !(to_back > R(-kEntranceTolerance)));
      to_back = only_if(to_back > R(0), to_back);
      const Vec3<R> back = front + within * to_back;
      direction = blend(
          enters, refracted(ray, enters, within, normal_at(back, 1, ray, enters, context), step), direction);
      place = blend(enters, back, place);
      const R crossed = only_if(enters, R(to_back * index));
      flown += only_if(enters, to_front) + crossed;
      inside += crossed;
      least = select(enters, R(-kEntranceTolerance), least);
      is_refracted = is_refracted || enters;
      ray.scatter(enters);
    }
    ray.time += flown * T(1 / kLightSpeed);
    ray.position = place;
    bend_photon(ray, is_refracted, direction);
    cross_material(ray, constants, inside);
  }
};

}  // namespace psim::kernel
