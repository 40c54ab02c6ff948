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

// S is exponential between the nodes of a row, and 0 outside. The distribution of energy and angle is exact
// at each row's beta, and linear between rows. So it is a sum over the rows, each with a triangle in beta.
template <class T>
struct SabTable {
  SabSpeeds<T> speeds;
  int columns, rows, levels;
  const T* alphas;
  const T* betas;
  const SabNode<T>* nodes;  // The nodes are stored row after row.
  // Each level has running sums of bounds on the rows' weights, for the speeds down to the next level.
  const T* envelope;

  // The four arrays lie one after the other in `numbers`.
  PSIM_FN static SabTable over(const T* numbers, const SabSpeeds<T>& speeds, int columns, int rows,
                               int levels) {
    const T* nodes = numbers + (columns + rows);
    return {speeds,
            columns,
            rows,
            levels,
            numbers,
            numbers + columns,
            reinterpret_cast<const SabNode<T>*>(nodes),
            nodes + 2 * (I64(columns) * rows)};
  }

  struct Place {
    int column;
    T fraction;  // This is the share of the way to the next column.
  };

  // This is what a row offers to a neutron of one energy.
  struct Slice {
    T low, width;  // These describe the possible values of alpha.
    Place first, last;
    T from, within;  // These are the integrals of S below that range and over it.
    T down, up;      // These are the bases of the triangle's two sides.

    PSIM_FN T weight() const { return within * (down + up) / 2; }
  };

  PSIM_FN Place locate(T alpha) const {
    const int column = count_up_to(alphas + 1, columns - 2, alpha);
    if (alpha >= alphas[column + 1]) return {column, 1};
    if (!(alpha > alphas[column])) return {column, 0};
    return {column, (alpha - alphas[column]) / (alphas[column + 1] - alphas[column])};
  }

  PSIM_FN T integral_below(int row, const Place& place) const {
    const SabNode<T>* node = nodes + (row * columns + place.column);
    const T share = expm1(place.fraction * node->growth) / expm1(node->growth);
    return node->below + (node[1].below - node->below) * share;
  }

  // The density falls to 0 at beta = -k^2 as a square root, and so bulges between the rows of energy loss.
  // Returns the base that gives the lower side of a row's triangle that further area. It is longest where the
  // row below opens.
  PSIM_FN T lower_base(int row, T k2) const {
    if (row == 0) return 0;
    if (betas[row - 1] >= 0) return reach_below(row, k2);
    const T ratio = sqrt(max(k2 + betas[row - 1], T(0)) / (k2 + betas[row]));
    return reach_below(row, k2) * (4 + ratio + square(ratio)) / (3 + 3 * ratio);
  }

  PSIM_FN T reach_below(int row, T k2) const { return min(betas[row] - betas[row - 1], k2 + betas[row]); }

  // The row's beta must be above -k^2.
  PSIM_FN Slice slice_of(int row, T k) const {
    const T beta = betas[row];
    const T after = sqrt(k * k + beta);
    const T low = square(beta / (k + after));
    const T width = 4 * k * after;
    const Place first = locate(low);
    const Place last = locate(low + width);
    const T from = integral_below(row, first);
    const T down = lower_base(row, k * k);
    const T up = row + 1 < rows ? betas[row + 1] - beta : T(0);
    return {low, width, first, last, from, max(integral_below(row, last) - from, T(0)), down, up};
  }

  PSIM_FN T draw_beta(int row, T k, const Slice& slice, T uniform) const {
    const T beta = betas[row];
    const T along = uniform * (slice.down + slice.up);
    if (along >= slice.down) return beta + slice.up - sqrt((along - slice.down) * slice.up);
    const T reach = reach_below(row, k * k);
    return beta + reach * expm1(log(along / slice.down) * slice.down / (2 * reach));
  }

  PSIM_FN T draw_alpha(int row, const Slice& slice, T uniform) const {
    const T integral = slice.from + uniform * slice.within;
    const SabNode<T>* first = nodes + (row * columns + slice.first.column);
    const int passed = count_leading(slice.last.column - slice.first.column,
                                     [&](int i) { return first[i + 1].below <= integral; });
    const SabNode<T>* node = first + passed;
    const T in_cell = node[1].below - node->below;
    const T share = in_cell > 0 ? min(max((integral - node->below) / in_cell, T(0)), T(1)) : T(0.5);
    const T fraction = min(log1p(share * expm1(node->growth)) / node->growth, T(1));
    const T* edge = alphas + (slice.first.column + passed);
    return edge[0] + (edge[1] - edge[0]) * fraction;
  }

  // Draws a row by its bound at the next higher level, and accepts it by its weight at the true speed.
  template <class Context>
  PSIM_FN Deflection<T> deflect(T speed, Ray<T>& ray, Context& context) const {
    // Below the lowest level, the outcome no longer depends on the speed.
    const T tabulated = min(max(speeds.lowest, speed), speeds.highest);
    const int level = int(log(speeds.highest / tabulated) * T(kSabLevelsPerFold));
    const T* sums = envelope + (level < levels ? level : levels - 1) * rows;
    const T k = tabulated / speeds.thermal;
    const T true_k = speed / speeds.thermal;
    for (int trial = 0; trial < kMostTrials; ++trial) {
      const Array<T, 4> u = ray.uniforms(context);
      const int row = count_below(sums, rows - 1, u[0] * sums[rows - 1]);
      if (!(k * k + betas[row] > 0)) continue;
      const Slice slice = slice_of(row, k);
      if (!(u[1] * (sums[row] - (row > 0 ? sums[row - 1] : T(0))) < slice.weight())) continue;
      const T beta = draw_beta(row, k, slice, u[2]);
      if (!(square(min(k, true_k)) + beta > 0)) continue;
      const T after = sqrt(square(true_k) + beta);
      T sin2_theta = (draw_alpha(row, slice, u[3]) - slice.low) / slice.width;
      if (true_k > k) {
        const T slower = sqrt(k * k + beta);
        const T alpha = square(beta / (k + slower)) + 4 * k * slower * sin2_theta;
        sin2_theta = (alpha - square(beta / (true_k + after))) / (4 * true_k * after);
      }
      return deflection_by(after * speeds.thermal, sin2_theta);
    }
    return {speed, 0, false};
  }
};

}  // namespace psim::kernel
