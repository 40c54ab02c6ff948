// These sources of X-rays are given by their sizes, angles and fluxes. They are unpolarised.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/photon.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/sources/face.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// Every source of X-rays has a band of energies or wavelengths, and a phase.
template <class T>
struct Emission {
  T flux;  // This multiplies each ray's weight.
  // The band is flat within `spread` of its centre, or has that standard deviation. They are in keV or
  // angstrom.
  T centre, spread;
  bool is_normal, in_wavelength;
  Curve<T> spectrum;  // If this exists, it multiplies the weight.
  T phase, phase_range;

  // Gives the ray its wavenumber and phase, and the weight and polarisation that it starts with.
  template <class R, class Context>
  PSIM_FN void start(Ray<R>& ray, const R& for_band, const R& for_phase, const Context& context) const {
    const R value =
        (is_normal ? normals(for_band, ray.uniforms(context)[0])[0] : R(for_band * T(2) - T(1))) * spread +
        centre;
    ray.absorb(!(value > R(0)));
    ray.wavenumber = in_wavelength ? R(T(2 * kPi) / value) : R(value * T(kWavenumberPerEnergy));
    ray.weight = spectrum.exists() ? R(spectrum.at(value, context) * flux) : R(flux);
    ray.spin = {R(0), R(0), R(0)};
    set_photon_phase<R>(ray, for_phase * phase_range + phase);
  }
};

// The way may have any length.
template <class R>
PSIM_FN void launch_photon(State<R>& ray, const Vec3<R>& place, const Vec3<R>& way) {
  ray.position = place;
  ray.velocity = way * R(inverse_sqrt(dot(way, way)) * Scalar<R>(kLightSpeed));
}

// The flux is per steradian.
template <class T>
struct PointSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  Emission<T> emission;
  Aim<T> aim;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context);
    emission.start(ray, u[0], u[1], context);
    const Vec3<R> origin{R(0), R(0), R(0)};
    const Aimed<R> aimed = aim_at_band(aim.target.template as<R>(), aim.vertical.template as<R>(),
                                       R(aim.width), R(aim.height), u[2], u[3]);
    launch_photon(ray, origin, aimed.direction);
    ray.weight *= aimed.solid_angle;
  }
};

// A rectangle at z = distance takes the rays of a source.
template <class T>
struct SourceWindow {
  T width, height, distance;

  template <class R>
  PSIM_FN Vec3<R> point(const R& u, const R& v) const {
    return {(u - T(0.5)) * width, (v - T(0.5)) * height, R(distance)};
  }

  // Returns the solid angle for which a ray along that way stands.
  template <class R>
  PSIM_FN R solid_angle(const Vec3<R>& way) const {
    const R per_length = inverse_sqrt(dot(way, way));
    return way.z * per_length * per_length * per_length * (width * height);
  }
};

// The face shines by Lambert's law, and the flux is per steradian along z.
template <class T>
struct FlatSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  Emission<T> emission;
  EmittingFace<T> face;
  T centre_x;
  SourceWindow<T> window;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context), more = ray.uniforms(context);
    emission.start(ray, more[0], more[1], context);
    Vec3<R> place = face.point(u[0], u[1], R(0));
    place.x += centre_x;
    const Vec3<R> way = window.point(u[2], u[3]) - place;
    launch_photon(ray, place, way);
    ray.weight *= window.solid_angle(way) * ray.velocity.z * T(1 / kLightSpeed);
  }
};

// The angles are full ranges or standard deviations, in radians. A round beam has only `width`.
template <class T>
struct DivergentSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  Emission<T> emission;
  EmittingFace<T> face;
  T width, height;
  bool is_normal, is_round;

  template <class R>
  PSIM_FN Vec3<R> way(const R& u, const R& v, const R& w) const {
    if (is_round) {
      const R half_sine =
          is_normal ? sin_cos(R(normals(u, w)[0] * (width / 2))).sin : R(sqrt(u) * sin_cos(width / 4).sin);
      return direction_in_cap(R(half_sine * half_sine * T(2)), R(1), v);
    }
    if (is_normal) {
      const Array<R, 2> angles = normals(u, v);
      const SinCos<R> level = sin_cos(R(angles[0] * width)), upright = sin_cos(R(angles[1] * height));
      return {level.sin * upright.cos, upright.sin * level.cos, level.cos * upright.cos};
    }
    const SinCos<R> level = sin_cos(R((u - T(0.5)) * width));
    const R rise = (v * T(2) - T(1)) * sin_cos(height / 2).sin, run = sqrt(T(1) - rise * rise);
    return {level.sin * run, rise * level.cos, level.cos * run};
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context), more = ray.uniforms(context);
    emission.start(ray, more[0], more[1], context);
    launch_photon(ray, face.point(u[0], u[1], R(0)), way(u[2], u[3], more[2]));
  }
};

// In one plane, a ray's place and its slope are independent and normal.
template <class T>
struct GaussianPlane {
  T size, divergence;
  T window;  // Unless this is 0, only the rays within this width at the distance are emitted.

  // Draws where the ray arrives, and then where it has started. Returns the factor for its weight.
  template <class R>
  PSIM_FN R draw(const R& u, const R& v, const R& w, T distance, R& place, R& slope) const {
    const Array<R, 2> normal = normals(u, v);
    const T spread = divergence * distance, width = sqrt(size * size + spread * spread);
    const bool is_narrow = window > 0 && window < 5 * width;
    const R arrival =
        is_narrow ? R((w - T(0.5)) * (window / width)) : normal[0];  // This is in units of the width.
    place = (arrival * size + normal[1] * spread) * (size / width);
    slope = (arrival * spread - normal[1] * size) * (divergence / width);
    if (is_narrow) return exp(arrival * arrival * T(-0.5)) * (window / width * T(0.39894228040143268));
    return window > 0 ? only_if(abs(arrival) < R(window / (2 * width)), R(1)) : R(1);
  }
};

template <class T>
struct GaussianSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  Emission<T> emission;
  GaussianPlane<T> level, upright;
  T distance;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> u = ray.uniforms(context), v = ray.uniforms(context);
    emission.start(ray, u[3], v[3], context);
    Vec3<R> place{R(0), R(0), R(0)}, way{R(0), R(0), R(1)};
    const R share = level.draw(u[0], u[1], u[2], distance, place.x, way.x) *
                    upright.draw(v[0], v[1], v[2], distance, place.y, way.y);
    launch_photon(ray, place, way);
    ray.weight *= share;
    ray.absorb(share == R(0));
  }
};

}  // namespace psim::kernel
