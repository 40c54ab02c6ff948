// The structure factor of an isotropic material is held as tables to draw from. A neutron of wavenumber k
// sees the cross-section sigma I(k) / (2 k^2), where I is the integral of q S(q, w) over the transfers that
// it can make (Farhi et al., J. Comput. Phys. 228 (2009) 5251). Wavenumbers are in 1/angstrom.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

template <class T>
struct SqwDeflection {
  T loss;     // The loss of energy is given as the fall in k^2.
  T versine;  // This is 1 - cos of the scattering angle.
};

// Holds S(q) at no energy transfer. Powder lines are steps in its integral.
template <class T>
struct ElasticStructure {
  Curve<T> integral;  // This is the integral of q S(q) from 0, against q^2.
  Curve<T> inverse;

  template <class Context>
  PSIM_FN T reach(T k, const Context& context) const {
    return integral.at(4 * k * k, context);
  }

  template <class Context>
  PSIM_FN SqwDeflection<T> draw(T k, T uniform, const Context& context) const {
    return {0, min(inverse.at(uniform * reach(k, context), context) / (2 * k * k), T(2))};
  }
};

// A window is a part of one row of S(q, w), given by the row's running sum at its two ends.
template <class T>
struct LossWindow {
  T low, high;
};

// S(q, w) is constant within each cell of a grid that has a row for each q. A neutron can make the transfers
// with |q^2 + loss| < 2 k q, a region that grows with k. For each of a ladder of wavenumbers the table has a
// window in each row, and these just cover that region. A draw from the next rung up is seldom out of reach.
template <class T>
struct InelasticStructure {
  Curve<T> integral_per_k;  // This is I(k) / k against sqrt(k), and its points are the rungs.
  Pooled<T> q2_edges, loss_edges;
  Pooled<T> sums;                 // Each row has its running sum at each of loss_edges.
  Pooled<LossWindow<T>> windows;  // The rungs from the second on have windows, as does an unlimited one.
  Pooled<T> window_sums;          // Each of those rungs has the running sum of its windows' contents.

  // Just below a threshold, the interpolated cross-section is above 0 while no transfer is in reach. The
  // neutron then flies on.
  static constexpr int kMostTries = 1000;

  template <class Context>
  PSIM_FN T reach(T k, const Context& context) const {
    return k * integral_per_k.at(sqrt(k), context);
  }

  template <class Context>
  PSIM_FN SqwDeflection<T> draw(T k, Ray<T>& ray, const Context& context) const {
    const int rows = q2_edges.size - 1, columns = loss_edges.size - 1;
    const int first = rows * int(min(sqrt(k) * integral_per_k.x.inverse_step, T(integral_per_k.x.intervals)));
    const T* contents = window_sums.in(context) + first;
    for (int tries = 0; tries < kMostTries; ++tries) {
      const Array<T, 4> u = ray.uniforms(context);
      const int row = count_below(contents, rows - 1, u[0] * contents[rows - 1]);
      const LossWindow<T> window = windows.in(context)[first + row];
      const T place = between(window.low, window.high, u[1]);
      const T* row_sums = sums.in(context) + row * (columns + 1);
      const int column = count_below(row_sums + 1, columns - 1, place);
      const T* losses = loss_edges.in(context) + column;
      const T loss = between(losses[0], losses[1],
                             (place - row_sums[column]) / (row_sums[column + 1] - row_sums[column]));
      const T q2 = between(q2_edges.in(context)[row], q2_edges.in(context)[row + 1], u[2]);
      if (!(loss < k * k)) continue;
      const T final_k = sqrt(k * k - loss);
      const T versine = (q2 - square(loss / (k + final_k))) / (2 * k * final_k);
      if (versine >= 0 && versine <= 2) return {loss, versine};
    }
    return {0, 0};
  }
};

// Holds the coherent or the incoherent scattering. With neither table it is elastic and isotropic.
template <class T>
struct ScatteringPart {
  T strength;  // This is the cross-section in 1/m where S is 1.
  T top_k;     // Faster neutrons are beyond the table, and keep the cross-section that it gives here.
  ElasticStructure<T> elastic;
  InelasticStructure<T> inelastic;

  PSIM_FN bool is_isotropic() const {
    return !elastic.integral.exists() && !inelastic.integral_per_k.exists();
  }

  // Returns the cross-section in 1/m.
  template <class Context>
  PSIM_FN T cross_section(T k, const Context& context) const {
    if (is_isotropic()) return strength;
    k = min(k, top_k);
    return strength * (elastic.integral.exists() ? elastic.reach(k, context) : inelastic.reach(k, context)) /
           (2 * k * k);
  }
};

}  // namespace psim::kernel
