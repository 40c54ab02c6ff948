// These are the sources in a storage ring, whose orbit lies in the x-z plane. The formulas are Kim's
// ("Characteristics of synchrotron radiation", AIP Conference Proceedings 184, 565).
//
// Emission::flux is alpha gamma^2 I / e, times the band's width in keV.
#pragma once

#include "kernels/xray/reflectivity.hpp"
#include "kernels/xray/sources.hpp"

namespace psim::kernel {

// Draws the slope of a ray within `reach` of `centre`, and returns the range from which it was drawn. Unless
// the window is 0, the ray must also pass it.
template <class R>
PSIM_FN R draw_slope(const R& uniform, const R& centre, const R& reach, const R& place, Scalar<R> window,
                     const R& distance, R& slope) {
  R low = centre - reach, high = centre + reach;
  if (window > 0) {
    low = max(low, R((-place - window / 2) / distance));
    high = min(high, R((-place + window / 2) / distance));
  }
  slope = low + (high - low) * uniform;
  return max(R(high - low), R(0));
}

// This is a bending magnet, or a wiggler whose poles add without interference.
template <class T>
struct MagnetSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight | kCostly;

  Emission<T> emission;
  SourceWindow<T> window;
  T size_x, size_y;
  T per_gamma;
  T critical_energy;  // keV, in the strongest field
  T half_fan;         // The electrons' direction sweeps this angle to either side.
  T orbit_radius;     // m, in the strongest field
  T length;           // Only a wiggler has a length.
  // These give 2 log(xi K(xi)) + 2 xi against log(xi), for the Bessel functions of the orders 2/3 and 1/3.
  Curve<T> sigma_bessel, pi_bessel;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context), v = ray.uniforms(context);
    emission.start(ray, u[0], u[1], context);
    const Array<R, 2> offset = normals(v[0], v[1]);
    Vec3<R> place{offset[0] * size_x, offset[1] * size_y, (v[2] - T(0.5)) * length}, way{R(0), R(0), R(1)};
    const R to_window = window.distance - place.z;
    const R fan = draw_slope(u[2], R(0), R(half_fan), place.x, window.width, to_window, way.x);
    // A wiggler's electron points that way where the field is this share of the strongest.
    const R field = length > 0 ? sqrt(max(R(T(1) - square(way.x / half_fan)), R(1e-12))) : R(1);
    const R energy = photon_energy(ray), relative = energy / (field * critical_energy);

    // Beyond this reach, the intensity is below 1e-6 of that in the plane.
    const R reach = sqrt(exp(log(T(1) + T(16) / relative) * T(2.0 / 3)) - T(1)) * per_gamma;
    const R height = draw_slope(u[3], R(0), reach, place.y, window.height, to_window, way.y);
    const R out_of_plane = square(way.y / per_gamma), lag = T(1) + out_of_plane;
    const R xi = relative * lag * sqrt(lag) * T(0.5), log_xi = log(xi);
    const R sigma = exp(sigma_bessel.at(log_xi, context) - xi * T(2));
    const R pi = exp(pi_bessel.at(log_xi, context) - xi * T(2)) * out_of_plane / lag;
    ray.weight *= (sigma + pi) / (lag * energy) * fan * height * T(3 / (kPi * kPi));
    ray.absorb(!(ray.weight > R(0)));

    // Out of the plane the light is elliptical. To optics that deflect in either plane, that is this mixture.
    const Mask<R> is_sigma = v[3] * (sigma + pi) < sigma;
    if (length > 0) {
      // Alternate poles bend the orbit to opposite sides. The lowest digits of a number choose one.
      const R digits = v[2] * T(4096);
      place.x += copysign(field, R(digits - floor(digits) - T(0.5))) * (half_fan * half_fan * orbit_radius);
    } else {
      // The ray leaves the arc as its tangent, and starts where that crosses z = 0.
      place.x -= way.x * way.x * (orbit_radius / 2);
      place.y -= way.x * way.y * orbit_radius;
    }
    launch_photon(ray, place, way);
    ray.spin = blend(is_sigma, Vec3<R>{R(1), R(0), -way.x}, Vec3<R>{R(0), R(1), -way.y});
  }
};

// This is the far field of a plane undulator.
template <class T>
struct UndulatorSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight | kCostly;

  Emission<T> emission;
  SourceWindow<T> window;
  T size_x, size_y, divergence_x, divergence_y, energy_spread;
  T gamma, deflection, periods;
  T period;   // angstrom
  int steps;  // Half a period is integrated in so many steps.

  // Returns the amplitudes along x and y that one period gives to a harmonic, in the direction gamma theta.
  // The integrand is periodic, so the midpoint rule converges faster than any power.
  template <class R>
  PSIM_FN Array<R, 2> amplitudes(const R& harmonic, const R& x, const R& y, const R& lag) const {
    const R first = harmonic * x / lag * (deflection * T(1 / kPi));
    const R second = harmonic / lag * (deflection * deflection * T(0.25 / kPi));
    const SinCos<T> turn = sincos_turns(T(0.5) / T(steps));
    SinCos<T> orbit = sincos_turns(T(0.25) / T(steps));
    R plain(0), weighted(0);
    for (int i = 0; i < steps; ++i) {
      const R turns = harmonic * ((T(i) + T(0.5)) / T(2 * steps)) + (second * orbit.cos - first) * orbit.sin;
      const R wave = sincos_turns(turns).cos;
      plain += wave;
      weighted += wave * orbit.cos;
      orbit = {orbit.sin * turn.cos + orbit.cos * turn.sin, orbit.cos * turn.cos - orbit.sin * turn.sin};
    }
    const T step = 2 / T(steps);
    return {{(x * plain - weighted * deflection) * step, y * plain * step}};
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context), v = ray.uniforms(context);
    emission.start(ray, u[0], u[1], context);
    // One electron's light has the size and divergence of a diffraction-limited beam.
    const R wavelength = T(2 * kPi) / ray.wavenumber, cone = sqrt(wavelength / (2 * periods * period));
    const R waist2 = square(wavelength / cone * T(0.25 / kPi / kAngstromsPerMetre));
    const Array<R, 2> offset = normals(v[0], v[1]), tilt = normals(v[2], v[3]);
    const Vec3<R> place{offset[0] * sqrt(waist2 + size_x * size_x),
                        offset[1] * sqrt(waist2 + size_y * size_y), R(0)};
    const R electron_x = tilt[0] * divergence_x, electron_y = tilt[1] * divergence_y;
    // Without a window, rays fill the central cone, whose first zero is at twice its divergence.
    Vec3<R> way{R(0), R(0), R(1)};
    const R distance(window.distance), reach = cone * T(2);
    const R solid_angle = draw_slope(u[2], electron_x, window.width > 0 ? R(1) : reach, place.x, window.width,
                                     distance, way.x) *
                          draw_slope(u[3], electron_y, window.height > 0 ? R(1) : reach, place.y,
                                     window.height, distance, way.y);

    R relative_energy(1);
    if (energy_spread > 0) {
      const Array<R, 4> more = ray.uniforms(context);
      relative_energy += normals(more[0], more[1])[0] * energy_spread;
    }
    const R own_gamma = relative_energy * gamma, x = (way.x - electron_x) * own_gamma,
            y = (way.y - electron_y) * own_gamma;
    const R lag = x * x + y * y + (1 + deflection * deflection / 2);
    const R order = lag * (period / 2) / (wavelength * own_gamma * own_gamma);
    const R harmonic = max(R(floor(order + T(0.5))), R(1));
    const Array<R, 2> field = amplitudes(harmonic, x, y, lag);
    const R intensity = field[0] * field[0] + field[1] * field[1];
    ray.weight *= intensity * square(relative_energy * harmonic / lag) * interference_of(periods, order) *
                  solid_angle / photon_energy(ray);
    ray.absorb(!(ray.weight > R(0) && order > R(0.5)));
    launch_photon(ray, place, way);
    ray.spin = Vec3<R>{field[0], field[1], -field[0] * way.x - field[1] * way.y} * inverse_sqrt(intensity);
  }
};

}  // namespace psim::kernel
