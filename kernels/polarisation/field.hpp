// This file describes magnetic fields, and which of them a ray is in. precession.hpp turns the spin.
#pragma once

#include "kernels/core/vector.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

// This is the neutron's ratio, over 2 pi and in MHz/T (CODATA 2018). It is negative, so a spin turns
// right-handedly about the field.
inline constexpr double kGyromagneticRatio = -29.1646931;

// Says how a field depends on its coordinate u.
enum FieldLaw : int {
  kLinearField,   // The field is base + change u.
  kTurningField,  // The field is base cos(2 pi u) + change sin(2 pi u).
  kShield,        // A shield has no field, and keeps out those entered before it.
};

// A field is in tesla, in the absolute frame. It varies only with u = gradient . position + offset.
template <class T>
struct MagneticField {
  Vec3<T> base, change;
  Vec3<T> gradient;
  T offset;
  T law;  // This is a FieldLaw, held as a number so that the struct can lie in a pool.
};

// The stack holds the fields that a ray has entered and not yet left, by their places in the chain's table.
// It fits one of the ray's cells, and is empty at 0.
struct FieldStack {
  static constexpr int kBits = 10;
  static constexpr int kMostFields = (1 << kBits) - 1;
  static constexpr int kDeepest = 6;

  I64 bits;

  PSIM_FN bool empty() const { return bits == 0; }
  PSIM_FN bool full() const { return bits >> (kBits * (kDeepest - 1)) != 0; }
  PSIM_FN int top() const { return int(bits & kMostFields) - 1; }
  PSIM_FN FieldStack pushed(int field) const { return {bits << kBits | (field + 1)}; }
  PSIM_FN FieldStack popped() const { return {bits >> kBits}; }
};

}  // namespace psim::kernel
