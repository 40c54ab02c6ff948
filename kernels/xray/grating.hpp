// A plane grating at y = 0 has reflecting strips along x, with absorbing gaps between them.
#pragma once

#include "kernels/xray/mirror.hpp"

namespace psim::kernel {

template <class T>
struct ReflectionGrating {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kCostly;

  enum Output : int { kOrder };

  T half_width, half_length;
  T period;  // angstrom
  T duty;    // The strips take this share of the period.
  T reflectivity;
  // Rays are sent into the orders that lie within `half_range` of `order` or, unless that is 0, of the
  // glancing angle `centre`. The angles are in radians.
  T order, centre, half_range;

  // Draws from (sin(x) / x)^2, by rejection from the smaller of 1 and 1/x^2.
  template <class Context>
  PSIM_FN static T draw_from_line_shape(Ray<T>& ray, const Context& context) {
    for (int tries = 0; tries < 32; ++tries) {
      const Array<T, 4> u = ray.uniforms(context);
      const T size = u[0] < T(0.5) ? u[1] : 1 / u[1];
      if (u[2] * min(size * size, T(1)) < square(sin_cos(size).sin)) return u[3] < T(0.5) ? size : -size;
    }
    return 0;
  }

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (!fly_to_level_face(ray, half_width, half_length, context)) return;
    ray.scatter(true);
    // Order m lowers the cosine of the glancing angle by m steps. Both angles lie in the plane across the
    // strips.
    const Vec3<T> in = photon_direction(ray);
    const T across = sqrt(in.y * in.y + in.z * in.z), cosine = abs(in.z) / across;
    const T step = T(2 * kPi) / (ray.wavenumber * period * across);
    const T middle = centre != 0 ? centre : acos(cosine - order * step);
    const auto order_at = [&](T angle) {
      return (cosine - sin_cos(min(max(angle, T(0)), T(kPi))).cos) / step;
    };
    T first = -floor(-order_at(middle - half_range)), last = floor(order_at(middle + half_range));
    if (centre == 0) first = min(first, floor(order + T(0.5))), last = max(last, floor(order + T(0.5)));
    const T count = last - first + 1;
    ray.absorb(!(count > 0 && is_finite(middle)));
    if (!ray.alive()) return;

    const T chosen = first + min(floor(ray.uniforms(context)[0] * count), count - 1);
    const T strips = 2 * half_length * T(kAngstromsPerMetre) / period;
    const T shift = (chosen + draw_from_line_shape(ray, context) / (strips * T(kPi))) * step * across;
    const T steepness2 = in.y * in.y + shift * (2 * abs(in.z) - shift);
    ray.absorb(!(steepness2 > 0));
    if (!ray.alive()) return;
    const T along = -copysign(T(1), in.z) * shift;
    const Vec3<T> out{in.x, -copysign(sqrt(steepness2), in.y), in.z + along};
    const T amplitude = chosen == 0 ? duty : sincos_turns(chosen * duty / 2).sin / (chosen * T(kPi));
    const T share = reflectivity * amplitude * amplitude * count;
    ray.weight *= deflect_photon<T>(ray, true, in, out, {share, share}, context);
    ray.phase_shift += T(kPi) + along * ray.wavenumber * ray.position.z * T(kAngstromsPerMetre);
    ray.outputs[kOrder] = chosen;
  }
};

}  // namespace psim::kernel
