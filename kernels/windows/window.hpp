#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/modest_exp.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/opening.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// Takes a ray from the face of a plate to its back, and gives the time that this takes. A ray that comes from
// behind has crossed the plate already.
template <class R, class Context>
PSIM_FN R cross_plate(Ray<R>& ray, Scalar<R> thickness, const Context& context) {
  const R duration = one_over(ray.velocity.z) * thickness;
  fly(ray, max(duration, R(0)), context);
  return abs(duration);
}

// The attenuation, in 1/m, is a straight line in the wavelength.
template <class T>
struct AttenuationPiece {
  T constant, slope;
};

// A window is an endless sheet of a cubic polycrystal. Its Bragg edges lie at whole values of (2 a /
// lambda)^2, which goes as the square of the speed, so that number is the index of the attenuation's piece.
template <class T>
struct Window {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  T thickness;
  T index_per_speed2;
  Pooled<AttenuationPiece<T>> pieces;  // The last piece also serves all faster neutrons.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const R speed2 = dot(ray.velocity, ray.velocity);
    const R place = speed2 * index_per_speed2, last(T(pieces.size - 1));
    const R index = select(place < last, place, last);
    const AttenuationPiece<T>* table = pieces.in(context);
    const R per_second =
        look_up(table, index, &AttenuationPiece<T>::constant) * speed2 * inverse_sqrt(speed2) +
        look_up(table, index, &AttenuationPiece<T>::slope) * T(kSpeedTimesWavelength);
    ray.weight *= modest_exp<R>(-per_second * cross_plate(ray, thickness, context));
  }
};

// This block stands in an absorbing frame, and its transmission does not depend on the direction.
template <class T>
struct BlockFilter {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Rectangle<T> area;
  T thickness;
  Curve<T> attenuation;  // This is in 1/m, against the wavelength.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    ray.absorb(!area.contains(ray.position.x, ray.position.y));
    ray.weight *= exp(attenuation.at(wavelength(ray.velocity), context) * -thickness);
    cross_plate(ray, thickness, context);
    ray.absorb(!area.contains(ray.position.x, ray.position.y));
    ray.scatter(Mask<R>(true));
  }
};

enum class FilterVariable : int { kNone, kWavenumber, kEnergy, kWavelength };
enum class FilterAction : int { kMultiply, kSet, kAdd };

// This thin sheet stands in an absorbing frame, and changes weights by a table.
template <class T>
struct TableFilter {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Rectangle<T> area;
  FilterVariable variable;  // Without a variable, the filter has neither sheet nor frame.
  FilterAction action;
  Curve<T> table;  // The table is never negative, and counts as 1 if it is absent.
  T exponent;
  T unit_weight;  // A script's p = 1 is this weight.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    if (variable == FilterVariable::kNone) return;
    ray.absorb(!area.contains(ray.position.x, ray.position.y));
    R value(1);
    if (table.exists()) value = table.at(variable_of(ray.velocity), context);
    if (exponent != 1) value = select(value > R(0), exp(log(value) * exponent), R(0));
    if (action == FilterAction::kMultiply) {
      ray.weight *= value;
    } else {
      ray.weight = value * unit_weight + (action == FilterAction::kAdd ? ray.weight : R(0));
    }
    ray.scatter(Mask<R>(true));
  }

  template <class R>
  PSIM_FN R variable_of(const Vec3<R>& velocity) const {
    if (variable == FilterVariable::kEnergy) return energy(velocity);
    if (variable == FilterVariable::kWavelength) return wavelength(velocity);
    return length(velocity) * T(kWavenumberPerSpeed);
  }
};

}  // namespace psim::kernel
