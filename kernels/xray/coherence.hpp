// These two components give diffraction patterns by Huygens's principle. In them a ray's weight is an
// amplitude.
#pragma once

#include "kernels/optics/slit.hpp"
#include "kernels/tally/histogram.hpp"
#include "kernels/xray/lenses.hpp"

namespace psim::kernel {

// Each ray that passes starts a new wave, towards a random point of a window at z = distance.
template <class T>
struct DiffractingSlit {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Slit<T> slit;
  Rectangle<T> window;
  T distance;  // A distance of 0 leaves the rays alone.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    slit.trace(ray, context);
    if (distance == 0) return;
    const Array<R, 4> u = ray.uniforms(context);
    const Vec3<R> target{u[0] * (window.xmax - window.xmin) + window.xmin,
                         u[1] * (window.ymax - window.ymin) + window.ymin, R(distance)};
    bend_photon(ray, Mask<R>(true), target - ray.position);
  }
};

// Adds up the rays' weights with their phases, in the pixels of a rectangle at z = 0.
template <class T>
struct CoherentMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kRestores;

  // Each of these is the first of three tallies: the real part, the imaginary part, and their sum.
  Histogram<T> amplitude, phase;
  Rectangle<T> area;
  T reach;       // A ray counts within so many pixels of its pixel's centre.
  bool centres;  // The phase is that of a flight to the pixel's centre.
  bool restores;

  template <class R>
  PSIM_FN static R offset_to_centre(const Axis<T>& axis, const R& place) {
    return (axis.bin_of(place) + T(0.5)) / axis.bins_per_unit + axis.low - place;
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const Vec3<R>& r = ray.position;
    const Vec3<R> offset{offset_to_centre(amplitude.rows, r.x), offset_to_centre(amplitude.columns, r.y),
                         R(0)};
    const Mask<R> hit = area.contains(r.x, r.y) && abs(offset.x) * amplitude.rows.bins_per_unit <= R(reach) &&
                        abs(offset.y) * amplitude.columns.bins_per_unit <= R(reach);
    R angle = photon_phase<R>(ray);
    if (centres) {
      const Vec3<R> flight = ray.velocity * ray.free_time;
      const R sum = length(flight) + length(flight + offset);
      angle += only_if(sum > R(0),
                       R(dot(offset, flight * R(2) + offset) / sum * ray.wavenumber * T(kAngstromsPerMetre)));
    }
    const SinCos<R> wave = sin_cos(angle);
    const R real = ray.weight * wave.cos, imaginary = ray.weight * wave.sin;
    for (int i = 0; i < 6 && any(hit); ++i) {
      Histogram<T> histogram = i < 3 ? amplitude : phase;
      histogram.tally += i % 3;
      histogram.add(ray, context, hit,
                    i % 3 == 0   ? real
                    : i % 3 == 1 ? imaginary
                                 : R(real + imaginary),
                    r.x, r.y);
    }
    ray.scatter(hit);
    ray.restore(Mask<R>(restores));
  }
};

}  // namespace psim::kernel
