// These plates in the plane x = 0 reflect the two spin states differently, from both faces.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/guides/coating.hpp"
#include "kernels/polarisation/spin_filter.hpp"

namespace psim::kernel {

// Gives a reflectivity from a table or, without one, from the formula.
template <class T>
struct MirrorFace {
  Coating<T> formula;
  Curve<T> table;

  template <class Context>
  PSIM_FN T reflectivity(T normal_speed, const Context& context) const {
    const T q = specular_q(normal_speed);
    return min(max(table.exists() ? table.at(q, context) : formula.reflectivity(q), T(0)), T(1));
  }
};

template <class T>
struct Plate {
  T half_width, half_height;  // These are measured along z and y.

  // Takes the ray to the plane, and says whether it is on the plate. One that never gets there is absorbed,
  // as in McStas. With two faces and no entrance, that is no sign of an overlap.
  template <class Context>
  PSIM_FN bool meet(Ray<T>& ray, Context& context) const {
    const T duration = time_to_zero(ray.position.x, ray.velocity.x, context.gravity.x, context);
    ray.absorb(!meets_plane<T>(ray, ray.position.x, duration));
    if (!ray.alive()) return false;
    fly(ray, duration, context);
    ray.position.x = 0;
    context.apply_field(ray);
    return abs(ray.position.z) < half_width && abs(ray.position.y) < half_height;
  }
};

// SCATTERED is 1 for a reflected ray and 2 for a transmitted one. A ray that passes beside it is restored.
template <class T>
struct PolarisingMirror {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kPolarises | kRestores;

  Plate<T> plate;
  MirrorFace<T> up, down;
  T forced;  // This share of the rays is reflected, and weighted to match. The natural share has it negative.

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (!plate.meet(ray, context)) return ray.restore(ray.alive());
    SpinFilter<T> taken{up.reflectivity(ray.velocity.x, context), down.reflectivity(ray.velocity.x, context)};
    const bool polarises = taken.up != taken.down;
    const bool reflects = ray.uniforms(context)[0] < (forced < 0 ? taken.share_of(ray.spin) : forced);
    if (reflects) {
      ray.velocity.x = -ray.velocity.x;
      ray.start_flight();
    } else {
      taken = taken.rest();
    }
    if (forced >= 0) ray.weight *= taken.share_of(ray.spin) / (reflects ? forced : 1 - forced);
    if (polarises) ray.spin = taken.spin_after(ray.spin);
    ray.scattered = reflects ? 1 : 2;
  }
};

// This crystal reflects specularly, in first order. The mosaic and the spread of spacings make its response a
// Gaussian in the wavelength's distance from Bragg's law.
template <class T>
struct PolarisingCrystal {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kPolarises;

  Plate<T> plate;
  SpinFilter<T> peak;
  T longest;  // The longest wavelength that is reflected is twice the spacing, in angstrom.
  T mosaic_variance, spacing_variance;  // These are of the angle in radians, and the relative spacing.
  T threshold;                          // A ray with a greater chance is always reflected, and weighted.

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (!plate.meet(ray, context)) return;
    const T sine = abs(ray.velocity.x) * inverse_sqrt(dot(ray.velocity, ray.velocity));
    const T mismatch = wavelength(ray.velocity) / longest - sine;
    const T variance = sine * sine * spacing_variance + max(1 - sine * sine, T(0)) * mosaic_variance;
    const T response = variance > 0 ? exp(-mismatch * mismatch / (2 * variance)) : T(0);
    const SpinFilter<T> reflection{peak.up * response, peak.down * response};
    const T chance = reflection.share_of(ray.spin);
    if (chance > threshold) {
      ray.weight *= chance;
    } else if (ray.uniforms(context)[0] >= chance) {
      ray.spin = reflection.rest().spin_after(ray.spin);
      return;
    }
    ray.velocity.x = -ray.velocity.x;
    ray.start_flight();
    ray.spin = peak.spin_after(ray.spin);
    ray.scatter(true);
  }
};

}  // namespace psim::kernel
