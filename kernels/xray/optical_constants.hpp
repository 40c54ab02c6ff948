// This table says how a material refracts and attenuates X-rays. lib/components/xray/material.hpp makes it.
#pragma once

#include "kernels/core/photon.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// The refractive index follows from n^2 = 1 - (refraction - i absorption) / k^2. Those two terms are 4 pi r_e
// times the sums of f1 and of f2 over a unit of volume, in 1/angstrom^2.
template <class R>
struct OpticalRow {
  R energy;  // keV
  R refraction, absorption;
  R attenuation;  // 1/m, by absorption and scattering together
};

// The constants are straight between the rows, and beyond the first or last row they keep its values. A
// value-initialised table is a vacuum.
template <class T>
struct OpticalConstants {
  Pooled<OpticalRow<T>> rows;
  // The rows crowd at the absorption edges. A search starts from the row that this index gives for each equal
  // step of log E.
  PooledIntegers first_rows;
  T log_lowest, steps_per_log;

  PSIM_FN bool exists() const { return rows.size > 0; }

  template <class R, class Context>
  PSIM_FN OpticalRow<R> at(const R& energy, const Context& context) const {
    if (!exists()) return {energy, R(0), R(0), R(0)};
    const OpticalRow<T>* table = rows.in(context);
    const auto row_below = [&](T one, T step) {
      int row = first_rows.in(context)[step > 0 ? int(min(step, T(first_rows.size - 1))) : 0];
      while (row + 2 < rows.size && table[row + 1].energy <= one) ++row;
      return T(row);
    };
    const R row = lane_by_lane(row_below, energy, R((log(energy) - log_lowest) * steps_per_log));
    const R low = look_up(table, row, &OpticalRow<T>::energy),
            high = look_up(table + 1, row, &OpticalRow<T>::energy);
    const R fraction = select(energy >= high, R(1), only_if(energy > low, R((energy - low) / (high - low))));
    const auto column = [&](T OpticalRow<T>::*member) PSIM_INLINE {
      const R first = look_up(table, row, member);
      return R(first + (look_up(table + 1, row, member) - first) * fraction);
    };
    return {energy, column(&OpticalRow<T>::refraction), column(&OpticalRow<T>::absorption),
            column(&OpticalRow<T>::attenuation)};
  }
};

// Takes a direction through a surface by Snell's law. `direction` is times the refractive index, `step` is
// the change in n^2, and the normal may have any length. In this form a step of 1e-6 survives single
// precision. A chosen ray that the surface would reflect totally is absorbed, as is any below the plasma
// frequency.
template <class R>
PSIM_FN Vec3<R> refracted(Ray<R>& ray, const Mask<R>& chosen, const Vec3<R>& direction, const Vec3<R>& normal,
                          const R& step) {
  const R along = dot(direction, normal), norm = dot(normal, normal);
  const Mask<R> passes = along * along + step * norm > R(0);
  ray.absorb(chosen && !passes);
  const R change = only_if(passes, R(step * norm));
  return direction + normal * R(change / (norm * (along + copysign(sqrt(along * along + change), along))));
}

}  // namespace psim::kernel
