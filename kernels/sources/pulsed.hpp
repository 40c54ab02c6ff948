// These are the moderators of short-pulse sources. Time counts from the protons' arrival.
#pragma once

#include "kernels/sources/piecewise.hpp"
#include "kernels/sources/steady.hpp"

namespace psim::kernel {

// Holds a spectrum in bands of energy, each with a pulse shape. Rays are drawn as the table has them, except
// that the faintest parts of a pulse get more and lighter rays.
template <class T>
struct EmissionTable {
  Pooled<DensityPiece<T>> energies;  // Each band is one piece, in meV.
  Pooled<DensityPiece<T>> times;     // The pulses follow one another in this list, in s.
  PooledIntegers pulses;  // For each band, this gives its first piece of `times` and how many it has.

  template <class R>
  struct Drawn {
    R energy, time, weight;
  };

  template <class R, class Context>
  PSIM_FN Drawn<R> draw(const Array<R, 4>& uniforms, const Context& context) const {
    const DensityPiece<T>* bands = energies.in(context);
    const R band = pick_piece(bands, R(0), R(T(energies.size)), uniforms[0]);
    const auto of_pulse = [&](int which) {
      return lane_by_lane([&](T one) { return T(pulses.in(context)[2 * int(one) + which]); }, band);
    };
    const R first = of_pulse(0);
    const R piece = first + pick_piece(times.in(context), first, of_pulse(1), uniforms[2]);
    return {value_in_piece(bands, band, uniforms[1]), value_in_piece(times.in(context), piece, uniforms[3]),
            look_up(times.in(context), piece, &DensityPiece<T>::factor)};
  }
};

// Models the moderators of ISIS and the SNS.
template <class T>
struct TabulatedModerator {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  EmittingFace<T> face;
  RectangleFocus<T> focus;  // The focus gives only the direction. The intensity includes the solid angle.
  EmissionTable<T> table;
  T intensity;          // n/s
  T flown;              // The face is this many metres from the moderator, along z.
  bool dims_obliquely;  // The intensity falls as the square of the cosine to z.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> uniforms = ray.uniforms(context);
    ray.position = face.point(uniforms[0], uniforms[1], R(0));
    const Vec3<R> direction = focus.heading(ray.position, uniforms[2], uniforms[3]).direction;
    const auto drawn = table.draw(ray.uniforms(context), context);
    ray.velocity = direction * (sqrt(drawn.energy) * T(kSpeedPerRootEnergy));
    ray.time = flown > 0 ? drawn.time + flown / ray.velocity.z : drawn.time;
    ray.weight = (dims_obliquely ? square(direction.z) * intensity : R(intensity)) * drawn.weight;
  }
};

// This moderator is flat in energy. Its pulse decays exponentially, and faster above a critical energy.
template <class T>
struct DecayingModerator {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  // From kTailStart to kTailEnd lifetimes, times are drawn evenly and weighted, so that the tail has rays.
  static constexpr double kTailStart = 7, kTailEnd = 35;
  static constexpr double kTailHeight = 9.118819655545162e-4;  // This is exp(-kTailStart).
  static constexpr double kArea = 1 - kTailHeight + kTailHeight * (kTailEnd - kTailStart);

  EmittingFace<T> face;
  RectangleFocus<T> focus;
  BandSpectrum<T> spectrum;
  T lifetime;         // This lifetime, in s, holds up to the critical energy.
  T critical_energy;  // meV
  T per_half_width;   // This is one over the further energy at which the lifetime is half, in 1/meV.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const R spare = emit(face, focus, spectrum, ray, context);
    const R excess = max(energy(ray.velocity) - critical_energy, R(0)) * per_half_width;
    const R height = spare * T(kArea) - T(kArea - 1);
    const R into_tail = max(T(1) - height * T(1 / kTailHeight), R(0));
    ray.time = (into_tail - log(max(height, R(kTailHeight)))) * lifetime / (T(1) + excess * excess);
    ray.weight *= exp(-into_tail) * T(kArea);
    ray.scatter(Mask<R>(true));
  }
};

}  // namespace psim::kernel
