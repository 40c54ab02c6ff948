// Draws from a table of S(alpha, beta), where alpha = (hbar Q)^2 / 2 m kT for the neutron's mass m, and beta
// is the neutron's gain of energy over kT. With k^2 = E / kT, the cross-section is the bound one over 4 k^2,
// times the integral of S over beta > -k^2 and (k - k')^2 < alpha < (k + k')^2.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/materials/deflection.hpp"
#include "kernels/tables/search.hpp"

namespace psim::kernel {

// A node is one value of alpha in the row of one beta.
template <class T>
struct SabNode {
  T below;   // This is the integral of S over all lower alpha.
  T growth;  // The logarithm of S rises by this much up to the next node. It is never 0.
};

// The envelope has this many levels for each factor of e in speed.
inline constexpr int kSabLevelsPerFold = 16;

template <class T>
struct SabSpeeds {
  T thermal;  // A neutron of this speed has the energy kT.
  // These are the speeds of the envelope's last and first level. Beyond the first, the table gives only the
  // transfers that are possible there.
  T lowest, highest;
};

// S is exponential between the nodes of a row, linear between rows, and 0 outside. So it is a sum over the
// rows, each with a triangular weight in beta.
template <class T>
struct SabTable {
  SabSpeeds<T> speeds;
  int columns, rows, levels;
  const T* alphas;
  const T* betas;
  const SabNode<T>* nodes;  // The nodes are stored row after row.
  // Each level has running sums over the rows. A row adds the area of its triangle, times the most that
  // alpha's range holds of it for any beta in the triangle and any speed up to the level's.
  const T* envelope;

  // The four arrays lie one after the other in `numbers`.
  PSIM_FN static SabTable over(const T* numbers, const SabSpeeds<T>& speeds, int columns, int rows, int levels) {
    const T* nodes = numbers + (columns + rows);
    return {speeds,  columns,           rows,
            levels,  numbers,           numbers + columns,
            reinterpret_cast<const SabNode<T>*>(nodes), nodes + 2 * (I64(columns) * rows)};
  }

  struct Place {
    int column;
    T fraction;  // This is the share of the way to the next column.
  };

  struct Range {
    T low, width;  // These describe the possible values of alpha.
    Place first, last;
  };

  PSIM_FN Place locate(T alpha) const {
    const int column = count_up_to(alphas + 1, columns - 2, alpha);
    if (alpha >= alphas[column + 1]) return {column, 1};
    if (!(alpha > alphas[column])) return {column, 0};
    return {column, (alpha - alphas[column]) / (alphas[column + 1] - alphas[column])};
  }

  // Beta must be above -k^2.
  PSIM_FN Range range_of(T k, T beta) const {
    const T after = sqrt(k * k + beta);
    const T low = square(beta / (k + after));
    const T width = 4 * k * after;
    return {low, width, locate(low), locate(low + width)};
  }

  PSIM_FN T integral_below(int row, const Place& place) const {
    const SabNode<T>* node = nodes + (row * columns + place.column);
    const T share = expm1(place.fraction * node->growth) / expm1(node->growth);
    return node->below + (node[1].below - node->below) * share;
  }

  // Returns the alpha within the range at which integral_below has that value.
  PSIM_FN T alpha_at(int row, const Range& range, T integral) const {
    const SabNode<T>* first = nodes + (row * columns + range.first.column);
    const int passed = count_leading(range.last.column - range.first.column,
                                     [&](int i) { return first[i + 1].below <= integral; });
    const SabNode<T>* node = first + passed;
    const T in_cell = node[1].below - node->below;
    const T share = in_cell > 0 ? min(max((integral - node->below) / in_cell, T(0)), T(1)) : T(0.5);
    const T fraction = min(log1p(share * expm1(node->growth)) / node->growth, T(1));
    const T* edge = alphas + (range.first.column + passed);
    return edge[0] + (edge[1] - edge[0]) * fraction;
  }

  // Draws a row and a beta from the envelope, and accepts them by what the row holds in alpha's true range.
  template <class Context>
  PSIM_FN Deflection<T> deflect(T speed, Ray<T>& ray, Context& context) const {
    // Below the lowest level, the outcome no longer depends on the speed.
    const T tabulated = min(max(speed, speeds.lowest), speeds.highest);
    const int level = int(log(speeds.highest / tabulated) * T(kSabLevelsPerFold));
    const T* sums = envelope + (level < levels ? level : levels - 1) * rows;
    const T k = tabulated / speeds.thermal;
    const T true_k = speed / speeds.thermal;
    for (int trial = 0; trial < kMostTrials; ++trial) {
      const Array<T, 4> u = ray.uniforms(context);
      const int row = count_below(sums, rows - 1, u[0] * sums[rows - 1]);
      const T down = row > 0 ? betas[row] - betas[row - 1] : T(0);
      const T up = row + 1 < rows ? betas[row + 1] - betas[row] : T(0);
      const T along = u[1] * (down + up);
      const T beta = betas[row] + (along < down ? sqrt(along * down) - down : up - sqrt((along - down) * up));
      if (!(square(min(k, true_k)) + beta > 0)) continue;
      const Range range = range_of(k, beta);
      const T from = integral_below(row, range.first);
      const T within = integral_below(row, range.last) - from;
      const T bound = sums[row] - (row > 0 ? sums[row - 1] : T(0));
      if (!(2 * u[2] * bound < within * (down + up))) continue;
      const T alpha = alpha_at(row, range, from + u[3] * within);
      const T after = sqrt(square(true_k) + beta);
      const T sin2_theta = true_k > k ? (alpha - square(beta / (true_k + after))) / (4 * true_k * after)
                                      : (alpha - range.low) / range.width;
      return deflection_by(after * speeds.thermal, sin2_theta);
    }
    return {speed, 0, false};
  }
};

}  // namespace psim::kernel
