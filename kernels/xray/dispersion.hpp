// An atom scatters X-rays by f0(q) + f'(E) + i f''(E). So a structure factor changes with the photon's
// energy, most of all at an absorption edge, and differs between hkl and its Friedel mate in a polar crystal.
#pragma once

#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

template <class T>
struct ComplexFactor {
  T real, imaginary;
};

// A value-initialised table leaves every reflection as it is.
template <class T>
struct Dispersion {
  using Energy = typename Points<T>::Interval;

  int element_count;
  Points<T> energies;
  Pooled<ComplexFactor<T>> corrections;  // At each energy, each element has its f' + i f''.
  // Each Friedel pair has its structure factor from f0, and then what one more electron on each atom of an
  // element would add. Their unit is the root of the |F|^2 with which the pair is tabulated.
  Pooled<ComplexFactor<T>> amplitudes;

  template <class Context>
  PSIM_FN Energy locate(T energy, const Context& context) const {
    return element_count > 0 ? energies.locate(energy, context) : Energy{};
  }

  // Returns |F|^2 over its tabulated value. `sign` is 1 for hkl, -1 for its mate, and 0 for their mean.
  template <class Context>
  PSIM_FN T factor(int pair, T sign, const Energy& energy, const Context& context) const {
    if (element_count == 0) return 1;
    const ComplexFactor<T>* own = amplitudes.in(context) + pair * (element_count + 1);
    const ComplexFactor<T>* below = corrections.in(context) + energy.index * element_count;
    const ComplexFactor<T>* above = below + element_count;
    // The two structure factors have the moduli of a + i b and a - i b.
    ComplexFactor<T> a = own[0], b{};
    for (int i = 0; i < element_count; ++i) {
      const T first = between(below[i].real, above[i].real, energy.fraction),
              second = between(below[i].imaginary, above[i].imaginary, energy.fraction);
      a = {a.real + own[i + 1].real * first, a.imaginary + own[i + 1].imaginary * first};
      b = {b.real + own[i + 1].real * second, b.imaginary + own[i + 1].imaginary * second};
    }
    return max(square(a.real) + square(a.imaginary) + square(b.real) + square(b.imaginary) +
                   2 * sign * (a.imaginary * b.real - a.real * b.imaginary),
               T(0));
  }
};

// This gives each point of a reciprocal lattice its factor at one energy.
template <class T>
struct LatticeDispersion {
  Dispersion<T> pairs;
  PooledIntegers reflections;  // A point has twice the number of its pair, and 1 more if it is the mate.

  // The point tau takes k to k - tau, which crystallographers call the reflection -tau.
  template <class Context>
  PSIM_FN auto at(T energy, const Context& context) const {
    return [this, &context, place = pairs.locate(energy, context)](int point) {
      const int reflection = pairs.element_count > 0 ? reflections.in(context)[point] : 0;
      return pairs.factor(reflection / 2, T(reflection % 2 == 0 ? -1 : 1), place, context);
    };
  }
};

}  // namespace psim::kernel
