// This is the scattering law of a powder, an amorphous solid, a liquid or a gas, or of any mixture of them.
#pragma once

#include "kernels/diffraction/powder.hpp"
#include "kernels/materials/free_gas.hpp"
#include "kernels/materials/sab_table.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// All scattering but Bragg's is divided into channels: first those of `displacements`, then those of `gases`,
// and then the tables of S(alpha, beta). A value-initialised material must not be used.
template <class T>
struct IsotropicMaterial {
  DebyeLines<T> lines;
  T absorption_rate;  // 1/s
  // These points are logarithms of speeds in m/s. Each has the channels' total rate in 1/s, and a row of
  // running sums of their rates.
  Points<T> log_speeds;
  Pooled<T> totals, running_sums;
  // Incoherent elastic scattering goes as exp(-x speed^2 sin^2 theta), for each of these x in (s/m)^2.
  Pooled<T> displacements;
  Pooled<FreeGas<T>> gases;
  Pooled<SabSpeeds<T>> table_speeds;
  // Each table has four of these: its offset in the pool of numbers, its columns, its rows and its levels.
  PooledIntegers table_layouts;

  template <class Context>
  PSIM_FN Rates<T> rates(const Ray<T>& ray, const Context& context) const {
    const T speed = length(ray.velocity);
    const T bragg = bragg_rate(lines.count_open(speed, context), speed, context);
    return {bragg + total_at(log_speeds.locate(log(speed), context), context), absorption_rate};
  }

  // The spin is left as it is.
  template <class Context>
  PSIM_FN T scatter(Ray<T>& ray, Context& context, const Array<T, 3>& uniforms) const {
    const T speed = length(ray.velocity);
    const Deflection<T> deflection = deflect(speed, ray, context, uniforms[0], uniforms[1]);
    ray.lose(!deflection.found, kLoopLimit);
    ConeFocus<T>{}.turn(ray.velocity, speed, deflection.sin_theta, uniforms[2]);
    ray.velocity = ray.velocity * (deflection.speed / speed);
    return 1;
  }

  template <class Context>
  PSIM_FN T bragg_rate(T open, T speed, const Context& context) const {
    return open > 0 ? lines.strength_of(open, context) / speed : T(0);
  }

  template <class Context>
  PSIM_FN T total_at(const typename Points<T>::Interval& at, const Context& context) const {
    const T* pair = totals.in(context) + at.index;
    return between(pair[0], pair[1], at.fraction);
  }

  template <class Context>
  PSIM_FN Deflection<T> deflect(T speed, Ray<T>& ray, Context& context, T choice, T uniform) const {
    const T open = lines.count_open(speed, context);
    const T bragg = bragg_rate(open, speed, context);
    const auto at = log_speeds.locate(log(speed), context);
    const T others = total_at(at, context);
    const T drawn = choice * (others + bragg);
    if (!(drawn < others)) {
      if (open == 0) return {speed, 0};
      return {speed, min(lines.edges.in(context)[int(lines.pick(open, uniform, context))] / speed, T(1))};
    }
    const int channels = displacements.size + gases.size + table_speeds.size;
    const T* sums = running_sums.in(context) + at.index * channels;
    int channel = count_leading(
        channels - 1, [&](int i) { return between(sums[i], sums[channels + i], at.fraction) <= drawn; });
    if (channel < displacements.size) {
      const T exponent = max(displacements.in(context)[channel] * square(speed), T(1e-10));
      return deflection_by(speed, -log1p(uniform * expm1(-exponent)) / exponent);
    }
    channel -= displacements.size;
    if (channel < gases.size) return gases.in(context)[channel].deflect(speed, ray, context);
    channel -= gases.size;
    const int* layout = table_layouts.in(context) + 4 * channel;
    return SabTable<T>::over(context.numbers + layout[0], table_speeds.in(context)[channel], layout[1],
                             layout[2], layout[3])
        .deflect(speed, ray, context);
  }
};

}  // namespace psim::kernel
