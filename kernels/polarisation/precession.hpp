// Larmor precession is an external field in the sense of kernels/core/component.hpp.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/polarisation/field.hpp"

namespace psim::kernel {

// Returns a vector after a right-handed rotation. The length of `rotation` is its angle in turns.
template <class T>
PSIM_FN Vec3<T> turned_by(const Vec3<T>& rotation, const Vec3<T>& vector) {
  const T turns = length(rotation);
  if (turns == 0) return vector;
  const Vec3<T> axis = rotation * (1 / turns);
  const Vec3<T> along = axis * dot(axis, vector);
  const SinCos<T> angle = sincos_turns(turns);
  return along + (vector - along) * angle.cos + cross(axis, vector) * angle.sin;
}

// Describes one flight through a ray's fields, in the absolute frame. Its progress runs from 0 to 1.
template <class T>
struct FieldFlight {
  const MagneticField<T>* table;
  FieldStack stack;
  Vec3<T> start, chord, fall;  // The ray is at start + chord s + fall s (s - 1).
  T turns_per_tesla;           // The turns are right-handed about the field.

  // Returns the spin at the end, or a NaN if the field varies so much that the steps run out.
  static PSIM_OUTLINED Vec3<T> carry(FieldFlight flight, Vec3<T> spin) {
    constexpr int kMostSteps = 100000;
    const Variation variation = flight.variation();
    Vec3<T> before = flight.rate_at(0);
    if (variation.rate == 0) return turned_by(before, spin);
    const T longest = T(kStep) / max(variation.radians, T(kStep));
    // Where the field is weak, a step is short enough once the spin hardly turns in it.
    const T shortest = sqrt(T(kStep / (8 * kPi)) / variation.rate);
    T done = 0;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      const T gentle = T(kStep) * length(before) / variation.rate;
      const T next = min(done + min(max(gentle, shortest), longest), T(1));
      const T step = next - done;
      const Vec3<T> middle = flight.rate_at(done + step / 2);
      const Vec3<T> after = flight.rate_at(next);
      spin = gentle > shortest ? rotating_step(before * step, middle * step, after * step, spin)
                               : magnus_step(before * step, middle * step, after * step, spin);
      if (!(next < 1)) return spin;
      done = next;
      before = after;
    }
    return spin * sqrt(T(-1));
  }

 private:
  // In one step the field changes by no more than this share of itself. The spin's error is about its square.
  static constexpr double kStep = 1.0 / 32;

  // Holds upper bounds, for each unit of progress.
  struct Variation {
    T rate;     // This bounds the change of rate_at.
    T radians;  // This bounds the angle through which any one field turns.
  };

  PSIM_FN Variation variation() const {
    Variation sum{0, 0};
    for (FieldStack rest = stack; !rest.empty(); rest = rest.popped()) {
      const MagneticField<T>& field = table[rest.top()];
      if (field.law == T(kShield)) break;
      T sweep = abs(dot(field.gradient, chord)) + abs(dot(field.gradient, fall));
      if (field.law == T(kTurningField)) {
        sweep *= T(2 * kPi);
        sum.radians = max(sum.radians, sweep);
      }
      sum.rate += sweep * length(field.change) * abs(turns_per_tesla);
    }
    return sum;
  }

  // Returns the rotation that the spin would undergo in the whole flight, if the field stayed as it is here.
  PSIM_FN Vec3<T> rate_at(T progress) const {
    const Vec3<T> moved = (chord + fall * (progress - 1)) * progress;
    Vec3<T> sum{};
    for (FieldStack rest = stack; !rest.empty(); rest = rest.popped()) {
      const MagneticField<T>& field = table[rest.top()];
      if (field.law == T(kShield)) break;
      const T u = (dot(field.gradient, start) + field.offset) + dot(field.gradient, moved);
      const SinCos<T> shares = field.law == T(kTurningField) ? sincos_turns(u) : SinCos<T>{u, 1};
      sum = sum + field.base * shares.cos + field.change * shares.sin;
    }
    return sum * turns_per_tesla;
  }

  // Takes a step in the frame that swings with the field, where the field stands still. This is exact for an
  // even swing at constant strength however often the spin turns, so a strong field needs no more steps than
  // a weak one. The strength is Simpson's mean.
  static PSIM_FN Vec3<T> rotating_step(const Vec3<T>& before, const Vec3<T>& middle, const Vec3<T>& after,
                                       const Vec3<T>& spin) {
    const T turns = (length(before) + 4 * length(middle) + length(after)) * T(1.0 / 6);
    const Vec3<T> from = normalized(before);
    const Vec3<T> sine = cross(from, normalized(after));
    const T sine2 = dot(sine, sine);
    const Vec3<T> swing =
        sine * ((1 + sine2 * (T(1.0 / 6) + sine2 * T(3.0 / 40))) * T(0.5 / kPi));  // This is an arcsine.
    return turned_by(swing, turned_by(from * turns - swing, spin));
  }

  // Takes a step by the first two terms of Magnus's series, which need no direction of the field.
  static PSIM_FN Vec3<T> magnus_step(const Vec3<T>& before, const Vec3<T>& middle, const Vec3<T>& after,
                                     const Vec3<T>& spin) {
    return turned_by((before + middle * 4 + after) * T(1.0 / 6) + cross(after, before) * T(kPi / 6), spin);
  }
};

// Holds the magnetic fields of an instrument, as one component sees them.
template <class T>
struct Precession {
  static constexpr const char* kHeader = __FILE__;

  Pooled<MagneticField<T>> fields;
  int stack_cell;  // The ray's FieldStack is in this cell.
  Vec3<T> origin;
  Rotation<T> to_absolute;

  // Turns a live ray's spin for its flight since the mark. The path is taken to be one free flight, which
  // matters only in a field that varies.
  template <class Context>
  PSIM_FN void act(Ray<T>& ray, const FlightMark<T>& last, const Context& context) const {
    const FieldStack stack{context.cell(stack_cell).integer};
    const T duration = ray.time - last.time;
    if (!ray.alive() || stack.empty() || duration == 0 || dot(ray.spin, ray.spin) == 0) return;
    const MagneticField<T>* table = fields.in(context);
    if (table[stack.top()].law == T(kShield)) return;
    const FieldFlight<T> flight{table,
                                stack,
                                origin + to_absolute(last.position),
                                to_absolute(ray.position - last.position),
                                to_absolute(context.gravity) * (duration * duration / 2),
                                duration * T(-1e6 * kGyromagneticRatio)};
    const Vec3<T> spin = FieldFlight<T>::carry(flight, to_absolute(ray.spin));
    if (!is_finite(spin.x)) return ray.lose(true, kLoopLimit);
    ray.spin = to_absolute.inverse()(spin);
  }
};

}  // namespace psim::kernel
