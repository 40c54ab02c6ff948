// This file models small-angle scattering by a dilute solution of equal, uniform spheres.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/samples/transport.hpp"

namespace psim::kernel {

// Wavenumbers are in 1/angstrom.
template <class T>
struct DiluteSpheres {
  T radius;   // angstrom
  T forward;  // This is the cross-section at q = 0, in 1/(m sr).

  // The result is in 1/(m sr). The closed forms here cancel at small q R, where their series take over.
  PSIM_FN T differential(T q) const {
    const T x = q * radius;
    const T x2 = x * x;
    if (x < T(0.3))
      return forward * square(1 - x2 * (T(1.0 / 10) - x2 * (T(1.0 / 280) - x2 * T(1.0 / 15120))));
    const SinCos<T> phase = sin_cos(x);
    return forward * square(3 * (phase.sin - x * phase.cos) / (x2 * x));
  }

  // Returns the integral over all directions with q up to `most`, for the wavenumber k, in 1/m.
  PSIM_FN T total(T k, T most) const {
    const T x = most * radius;
    const T x2 = x * x;
    const T flat = forward * T(kPi) * square(most / k);
    if (x < T(0.5)) return flat * (1 - x2 * (T(1.0 / 10) - x2 * (T(1.0 / 175) - x2 * T(1.0 / 4725))));
    const SinCos<T> phase = sin_cos(x);
    return flat * T(4.5) / x2 * (1 - (1 - phase.sin * (2 * phase.cos - phase.sin / x) / x) / x2);
  }
};

// Sends every ray evenly at a target.
template <class T>
struct AimedSpheresLaw {
  DiluteSpheres<T> spheres;
  T absorption_rate;  // 1/s
  Aim<T> aim;

  PSIM_FN T cross_section(T speed) const {
    const T k = speed * T(kWavenumberPerSpeed);
    return spheres.total(k, 2 * k);
  }

  PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
    const T speed = length(ray.velocity);
    return {cross_section(speed) * speed, absorption_rate};
  }

  template <class Context>
  PSIM_FN T scatter(Ray<T>& ray, Context& /*context*/, const Array<T, 3>& uniforms) const {
    const Vec3<T> before = ray.velocity;
    const T speed = length(before);
    const Aimed<T> aimed = aim.from(ray.position, uniforms[0], uniforms[1]);
    ray.velocity = aimed.direction * speed;
    const T q = length(ray.velocity - before) * T(kWavenumberPerSpeed);
    return aimed.solid_angle * spheres.differential(q) / cross_section(speed);
  }
};

// Draws q evenly in its logarithm, so that every decade of a curve gets as many rays. Beyond that range only
// the solvent scatters, and below it the neutrons are lost.
template <class T>
struct SolutionLaw {
  DiluteSpheres<T> spheres;
  T incoherent;  // 1/(m sr)
  T least_q, most_q;
  T small_angle_share;  // At least this share of the rays goes into the range of q.

  PSIM_FN T cross_section(T k) const {
    return spheres.total(k, min(most_q, 2 * k)) + T(4 * kPi) * incoherent;
  }

  PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
    const T speed = length(ray.velocity);
    return {cross_section(speed * T(kWavenumberPerSpeed)) * speed, 0};
  }

  template <class Context>
  PSIM_FN T scatter(Ray<T>& ray, Context& /*context*/, const Array<T, 3>& uniforms) const {
    const T speed = length(ray.velocity);
    const T k = speed * T(kWavenumberPerSpeed);
    const T most = min(most_q, 2 * k);
    const T cone = square(most / (2 * k));  // This is the range's share of all directions.
    const T chance = incoherent > 0 ? max(cone, small_angle_share) : T(1);
    T versine = 2 * (cone + (1 - cone) * uniforms[1]);
    T drawn = 0;  // This is the cross-section over the density of this draw.
    if (uniforms[0] < chance) {
      const T folds = max(log(most / least_q), T(0));
      const T q = most * exp(-folds * uniforms[1]);
      versine = square(q / k) / 2;
      drawn = T(4 * kPi) * versine * folds * (spheres.differential(q) + incoherent) / chance;
    } else {
      drawn = T(4 * kPi) * incoherent * (1 - cone) / (1 - chance);
    }
    const Vec3<T> local = direction_in_cap(min(versine, T(2)), T(1), uniforms[2]) * speed;
    ray.velocity = basis_about(ray.velocity * (1 / speed))(local.x, local.y, local.z);
    return drawn / cross_section(k);
  }
};

template <class T>
struct AimedSpheres {
  static constexpr const char* kHeader = __FILE__;

  Transport<T> transport;
  AimedSpheresLaw<T> law;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    transport.trace(law, ray, context);
  }
};

template <class T>
struct SpheresInSolution {
  static constexpr const char* kHeader = __FILE__;

  Transport<T> transport;
  SolutionLaw<T> law;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    transport.trace(law, ray, context);
  }
};

}  // namespace psim::kernel
