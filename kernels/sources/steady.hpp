// Each continuous source is put together from a face, a choice of heading and a spectrum.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/sources/face.hpp"
#include "kernels/sources/heading.hpp"
#include "kernels/sources/spectrum.hpp"

namespace psim::kernel {

// Replaces the ray's position, velocity and weight, whatever they were. Time and spin stay. Returns a
// uniform number that it had no use for.
template <class Face, class Focus, class Spectrum, class R, class Context>
PSIM_FN R emit(const Face& face, const Focus& focus, const Spectrum& spectrum, Ray<R>& ray,
               const Context& context) {
  const Array<R, 4> first = ray.uniforms(context);
  const Array<R, 4> second = ray.uniforms(context);
  ray.position = face.point(first[0], first[1], second[2]);
  const Aimed<R> heading = focus.heading(ray.position, first[2], first[3]);
  const SpectralLine<R> line = spectrum.draw(second[0], second[1]);
  ray.velocity = heading.direction * line.speed;
  ray.weight = heading.solid_angle * line.intensity;
  ray.absorb(line.speed == R(0));
  return second[3];
}

// This source's rays start at t = 0. `Parts` names the types of its focus and its spectrum.
template <class T, class Parts>
struct SteadySource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  EmittingFace<T> face;
  typename Parts::template Focus<T> focus;
  typename Parts::template Spectrum<T> spectrum;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    emit(face, focus, spectrum, ray, context);
    ray.time = R(0);
  }
};

struct FocusedBand {
  template <class T>
  using Focus = RectangleFocus<T>;
  template <class T>
  using Spectrum = BandSpectrum<T>;
};

struct DivergentBand {
  template <class T>
  using Focus = DivergentBeam<T>;
  template <class T>
  using Spectrum = BandSpectrum<T>;
};

struct FocusedThermal {
  template <class T>
  using Focus = RectangleFocus<T>;
  template <class T>
  using Spectrum = ThermalSpectrum<T>;
};

// Source_gen has either kind of focus, can be switched off, leaves the clock alone, and counts as a
// scattering.
template <class T>
struct GeneralSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  EmittingFace<T> face;
  RectangleFocus<T> rectangle;
  AngularFocus<T> angles;
  ThermalSpectrum<T> spectrum;
  bool is_on, is_angular;

  template <class R>
  PSIM_FN Aimed<R> heading(const Vec3<R>& start, const R& u, const R& v) const {
    return is_angular ? angles.heading(start, u, v) : rectangle.heading(start, u, v);
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    if (!is_on) return;
    emit(face, *this, spectrum, ray, context);
    ray.scatter(Mask<R>(true));
  }
};

}  // namespace psim::kernel
