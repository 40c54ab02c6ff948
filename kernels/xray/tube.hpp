// An X-ray tube's thick anode gives bremsstrahlung and characteristic lines. Both arise evenly down to twice
// their mean depth, and are absorbed on their way out (Ebel, X-Ray Spectrometry 28, 255).
#pragma once

#include "kernels/tables/search.hpp"
#include "kernels/xray/sources.hpp"

namespace psim::kernel {

template <class T>
struct TubeLine {
  T energy, half_width;  // keV
  T first_turn,
      turns;  // The part of a Lorentzian that is within the band spans these turns of its arctangent.
  T opacity;  // This is the attenuation coefficient times twice the mean depth.
};

template <class T>
struct XrayTube {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kSetsWeight | kCostly;

  SourceWindow<T> window;
  T spot_width, spot_length;
  SinCos<T> take_off;
  T shift;                      // The anode lies so far before the origin.
  T lowest, highest;            // keV
  T continuum_share;            // This share of the rays is bremsstrahlung.
  Curve<T> continuum, opacity;  // The first is in photons per second, steradian and keV.
  Pooled<TubeLine<T>> lines;
  Cumulative<T> strengths;  // The lines have these photons per second and steradian.
  bool is_lorentzian;

  template <class Context>
  PSIM_FN T draw_energy(const TubeLine<T>& line, T uniform, Ray<T>& ray, const Context& context) const {
    if (!is_lorentzian)
      return line.energy +
             line.half_width * T(2 / kFwhmPerSigma) * normals(uniform, ray.uniforms(context)[0])[0];
    const SinCos<T> angle = sincos_turns(line.first_turn + line.turns * uniform);
    return line.energy + line.half_width * angle.sin / angle.cos;
  }

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const Array<T, 4> u = ray.uniforms(context), v = ray.uniforms(context);
    const T along = (u[1] - T(0.5)) * spot_length;
    Vec3<T> place{(u[0] - T(0.5)) * spot_width, -along * take_off.sin, along * take_off.cos};
    const Vec3<T> way = window.point(u[2], u[3]) - place;
    place.z -= shift;
    launch_photon(ray, place, way);

    T energy = between(lowest, highest, v[1]), depth = 0;
    if (v[0] < continuum_share) {
      ray.weight = continuum.at(energy, context) * (highest - lowest) / continuum_share;
      depth = opacity.at(energy, context);
    } else {
      const TubeLine<T> line = lines.in(context)[strengths.pick(lines.size, v[2], context)];
      energy = draw_energy(line, v[1], ray, context);
      ray.weight = strengths.sum_of_first(lines.size, context) / (1 - continuum_share);
      depth = line.opacity;
    }
    const T rise = (ray.velocity.y * take_off.cos + ray.velocity.z * take_off.sin) * T(1 / kLightSpeed);
    ray.absorb(!(rise > 0) || energy < lowest || energy > highest);
    if (depth > 0 && rise > 0) ray.weight *= -expm1(-depth / rise) * rise / depth;
    ray.weight *= window.solid_angle(way);
    ray.wavenumber = energy * T(kWavenumberPerEnergy);
    ray.spin = {};
    set_photon_phase<T>(ray, v[3] * T(2 * kPi));
    ray.scatter(true);
  }
};

}  // namespace psim::kernel
