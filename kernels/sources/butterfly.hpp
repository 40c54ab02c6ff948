// The ESS's long-pulse source has a cold and a thermal moderator side by side.
#pragma once

#include "kernels/sources/steady.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// A profile is a function of a fraction from 0 to 1, for each moderator.
template <class T>
struct ButterflyProfile {
  static constexpr int kPoints = 2048;

  Curve<T> both;  // The x axis numbers the thermal moderator's points, and then the cold one's.

  template <class R, class Context>
  PSIM_FN R at(const Mask<R>& is_cold, const R& fraction, const Context& context) const {
    return both.at(min(fraction, R(1)) * T(kPoints - 1) + select(is_cold, R(kPoints), R(0)), context);
  }
};

// A wing is an upright rectangle, given by its horizontal middle line.
template <class T>
struct ButterflyWing {
  Vec3<T> start, span;
  T cosine;  // This is the cosine between the beamline and the wing's normal.

  template <class R>
  PSIM_FN Vec3<R> point(const R& fraction) const {
    return start.template as<R>() + span.template as<R>() * fraction;
  }
};

// The protons come evenly for `duration`, and each neutron then leaves after an exponential delay.
template <class T>
struct LongPulse {
  // This share of the rays is spread evenly over all times, so that the far tail has some.
  static constexpr double kEvenShare = 0.1;

  T duration, end, period;  // These are in s. Nothing is emitted after `end`.
  T pulses;
  T window_distance, window_time, window_width;  // Time focusing uses these (m, s, s) if the width is not 0.

  // Sets the ray's time from two uniform numbers, and weights it by the share of the pulse that it stands
  // for.
  template <class R>
  PSIM_FN void emit(Ray<R>& ray, const R& lifetime, const R& u, const R& v) const {
    if (window_width == 0) {
      const T useful = min(duration, end);
      const R by_pulse = (u - T(kEvenShare)) * (useful * T(1 / (1 - kEvenShare))) - log(v) * lifetime;
      ray.time = select(u < R(kEvenShare), v * end, by_pulse);
      const R height = height_at(ray.time, lifetime);
      ray.weight *=
          height / (height * (T(1 - kEvenShare) * duration / useful) + T(kEvenShare) * duration / end);
    } else {
      ray.time = window_time - window_distance / ray.velocity.z + (u - T(0.5)) * window_width;
      ray.weight *= height_at(ray.time, lifetime) * (window_width / duration);
    }
    ray.absorb(ray.time < R(0) || ray.time > R(end));
  }

  // Returns the height of the pulse, relative to that of an endless one.
  template <class R>
  PSIM_FN R height_at(const R& time, const R& lifetime) const {
    const R rate = T(-1) / lifetime;
    return -expm1(max(min(time, R(duration)), R(0)) * rate) * exp(max(time - duration, R(0)) * rate);
  }
};

// The brightness is a product of profiles. Places and wavelengths are drawn evenly, and weighted by them.
template <class T>
struct Butterfly {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  ButterflyWing<T> cold, thermal;
  T height;
  T cold_share;     // The cold moderator emits this share of the rays.
  T around_corner;  // This fraction of the thermal wing lies before the point where the two wings meet.
  RectangleFocus<T> focus;     // The focus gives only the direction. The spectrum includes the solid angle.
  T shortest, relative_range;  // Wavelengths run from shortest (angstrom) to 1 + relative_range times that.
  T per_logarithmic_range;
  ButterflyProfile<T> across, up;
  ButterflyProfile<T> spectrum, lifetime;  // These are in n/s and s, against the logarithm of the wavelength.
  LongPulse<T> pulse;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Array<R, 4> where = ray.uniforms(context);
    const Array<R, 4> when = ray.uniforms(context);
    const Mask<R> is_cold = when[0] < R(cold_share);
    ray.position = blend(is_cold, cold.point(where[0]), thermal.point(where[0]));
    ray.position.y = (where[1] - T(0.5)) * height;

    const R excess = when[1] * relative_range;
    const R lambda = shortest + excess * shortest;
    const R in_range = log1p(excess) * per_logarithmic_range;
    ray.velocity =
        focus.heading(ray.position, where[2], where[3]).direction * (T(kSpeedTimesWavelength) / lambda);
    ray.weight = spectrum.at(is_cold, in_range, context) * across.at(is_cold, where[0], context) *
                 up.at(is_cold, where[1], context);

    pulse.emit(ray, lifetime.at(is_cold, in_range, context), when[2], when[3]);
    if (pulse.pulses > 1) {
      // What is left of the number that chose the moderator is uniform again.
      const R rest = select(is_cold, when[0] / cold_share, (when[0] - cold_share) / (1 - cold_share));
      ray.time += min(floor(rest * pulse.pulses), R(pulse.pulses - 1)) * pulse.period;
    }

    ray.scattered += Count<R>(2);
    ray.outputs[0] = select(is_cold, R(1), R(0));
    ray.outputs[1] = select(is_cold || where[0] < R(around_corner), R(-1), R(1));
    ray.outputs[2] = lambda;
    ray.outputs[3] = R(cold.cosine);
    ray.outputs[4] = R(thermal.cosine);
  }
};

}  // namespace psim::kernel
