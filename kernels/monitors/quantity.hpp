#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/core/photon.hpp"
#include "kernels/core/ray.hpp"

namespace psim::kernel {

// Monitors measure these in SI units, angstrom, meV and degrees. Wavevectors are velocities with a factor.
enum class Quantity : unsigned char {
  kX,
  kY,
  kZ,
  kRadius,
  kRadiusXY,  // This has the sign of x, as in McStas.
  kRadiusYZ,
  kRadiusXZ,
  kVx,
  kVy,
  kVz,
  kSpeed,
  kSpeedXY,
  kSpeedYZ,
  kSpeedXZ,
  kSx,
  kSy,
  kSz,
  kTime,
  kWeight,
  kWavelength,
  kEnergy,
  kDivergenceX,
  kDivergenceY,
  kAngle,      // This is the velocity's angle from z, with the sign of x.
  kLongitude,  // This is the position's angle from z towards x.
  kLatitude,
  kPhotonWavelength,
  kPhotonEnergy,  // This is in keV.
  kPhase,         // This runs from 0 to 2 pi.
};

template <class R>
PSIM_FN R hypotenuse(const R& a, const R& b) {
  return sqrt(a * a + b * b);
}

template <class R>
PSIM_FN R angle_in_degrees(const R& opposite, const R& adjacent) {
  return atan2(opposite, adjacent) * Scalar<R>(1 / kDegree);
}

// With a constant quantity, only its own case is compiled.
template <class R>
PSIM_FN R measure(Quantity quantity, const State<R>& ray) {
  const Vec3<R>& r = ray.position;
  const Vec3<R>& v = ray.velocity;
  R opposite(0);
  R adjacent(1);
  switch (quantity) {
    case Quantity::kX: return r.x;
    case Quantity::kY: return r.y;
    case Quantity::kZ: return r.z;
    case Quantity::kRadius: return length(r);
    case Quantity::kRadiusXY: return hypotenuse(r.x, r.y) * select(r.x > R(0), R(1), R(-1));
    case Quantity::kRadiusYZ: return hypotenuse(r.y, r.z);
    case Quantity::kRadiusXZ: return hypotenuse(r.x, r.z);
    case Quantity::kVx: return v.x;
    case Quantity::kVy: return v.y;
    case Quantity::kVz: return v.z;
    case Quantity::kSpeed: return length(v);
    case Quantity::kSpeedXY: return hypotenuse(v.x, v.y);
    case Quantity::kSpeedYZ: return hypotenuse(v.y, v.z);
    case Quantity::kSpeedXZ: return hypotenuse(v.x, v.z);
    case Quantity::kSx: return ray.spin.x;
    case Quantity::kSy: return ray.spin.y;
    case Quantity::kSz: return ray.spin.z;
    case Quantity::kTime: return ray.time;
    case Quantity::kWeight: return ray.weight;
    case Quantity::kWavelength: return wavelength(v);
    case Quantity::kEnergy: return energy(v);
    case Quantity::kPhotonWavelength: return quotient<R>(R(2 * kPi), ray.wavenumber);
    case Quantity::kPhotonEnergy: return photon_energy(ray);
    case Quantity::kPhase: {
      const R turns = photon_phase(ray) * Scalar<R>(0.5 / kPi);
      return (turns - floor(turns)) * Scalar<R>(2 * kPi);
    }
    // The angles share one arctangent, which is most of this function's code.
    case Quantity::kDivergenceX: opposite = v.x, adjacent = v.z; break;
    case Quantity::kDivergenceY: opposite = v.y, adjacent = v.z; break;
    case Quantity::kAngle:
      opposite = hypotenuse(v.x, v.y) * select(r.x > R(0), R(1), R(-1)), adjacent = v.z;
      break;
    case Quantity::kLongitude: opposite = r.x, adjacent = r.z; break;
    case Quantity::kLatitude: opposite = r.y, adjacent = hypotenuse(r.x, r.z); break;
  }
  return angle_in_degrees(opposite, adjacent);
}

}  // namespace psim::kernel
