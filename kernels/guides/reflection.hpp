#pragma once

#include "kernels/guides/coating.hpp"
#include "kernels/guides/duct.hpp"

namespace psim::kernel {

// Weights a live ray for a reflection, and says whether it goes on. One that the reflection has `turned`
// would leave by the entrance, and is absorbed.
template <class R>
PSIM_FN Mask<R> weigh_by_reflectivity(Ray<R>& ray, const Mask<R>& happens, const R& reflectivity,
                                      const Mask<R>& turned) {
  const Mask<R> reflected = happens && reflectivity > R(0) && !turned;
  ray.fate += only_if(happens && !reflected, Count<R>(kAbsorbed));
  if (shortcut_if(!reflected)) return reflected;
  ray.weight *= select(reflected, reflectivity, R(1));
  ray.start_flight(reflected);
  ray.scattered += only_if(reflected, Count<R>(1));
  return reflected;
}

// Does the same for any number of equal reflections, which may be 0.
template <class R>
PSIM_FN void weigh_reflections(Ray<R>& ray, const R& times, R reflectivity) {
  using T = Scalar<R>;
  const Mask<R> happens = times > R(0);
  ray.absorb(happens && !(reflectivity > R(0)));
  ray.scattered += Count<R>(times);
  ray.weight *= select(happens, reflectivity * select(times > R(1), reflectivity, R(1)), R(1));
  if (!any(times > R(2))) return;
  constexpr T kMostReflections = 1 << 23;  // A float still counts this many exactly.
  ray.lose(times > R(kMostReflections), kLoopLimit);
  for (R left = only_if(ray.alive(), times - T(2)); any(left > R(0)); reflectivity *= reflectivity) {
    // This loop raises the reflectivity to that power, bit by bit.
    const R half = only_if(left > R(0), floor(left * T(0.5)));
    ray.weight *= select(left > half * T(2), reflectivity, R(1));
    left = half;
  }
}

template <class R, class Coatings, class Context>
PSIM_FN Mask<R> weigh_reflection(Ray<R>& ray, const Coatings& coatings, const Impact<R>& impact,
                                 const R& normal_speed, const Mask<R>& turned, const Context& context) {
  const R reflectivity =
      coatings.reflectivity(specular_q(normal_speed), impact.upright, impact.side, context);
  return weigh_by_reflectivity(ray, impact.happens, reflectivity, turned);
}

template <class R>
PSIM_FN void set_across(Vec3<R>& velocity, const Impact<R>& impact, const R& across) {
  velocity.x = select(impact.happens && impact.upright, across, velocity.x);
  velocity.y = select(impact.happens && !impact.upright, across, velocity.y);
}

// The wall's x or y grows with z at this slope, and `cosine` is that of its angle to the axis. Returns the
// speed along its normal.
template <class R>
PSIM_FN R reflect_from_wall(Vec3<R>& velocity, const Impact<R>& impact, const R& slope, const R& cosine) {
  const R across = select(impact.upright, velocity.x, velocity.y);
  const R normal_speed = (across - slope * velocity.z) * cosine;
  const R kick = normal_speed * cosine * Scalar<R>(2);
  set_across(velocity, impact, across - kick);
  velocity.z = select(impact.happens, velocity.z + kick * slope, velocity.z);
  return normal_speed;
}

template <class R>
PSIM_FN R reflect_from_wall(Vec3<R>& velocity, const Impact<R>& impact, const R& slope) {
  return reflect_from_wall(velocity, impact, slope, inverse_sqrt(R(1) + slope * slope));
}

}  // namespace psim::kernel
