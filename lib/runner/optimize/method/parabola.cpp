#include "lib/runner/optimize/method/parabola.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "lib/runner/optimize/method/evolution.hpp"

namespace psim::optimize {
namespace {

// Returns what the parabola's coefficients multiply, and after those the cost.
Point row_of(const Point& z, double cost) {
  Point row(coefficients_in(z.size()) + 1);
  row.head(z.size()) = z;
  Eigen::Index next = z.size();
  for (Eigen::Index i = 0; i < z.size(); ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) row[next++] = z[i] * z[j] / (i == j ? 2 : 1);
  }
  row[next] = cost;
  return row;
}

}  // namespace

// The curvature is raised, as in the method of Levenberg and Marquardt, until the step is short enough.
Point Parabola::step_to_bottom() const {
  const double reach = 2 * std::sqrt(static_cast<double>(slope.size())) + 1;
  if (slope.isZero(0)) return slope;
  for (double least = 1e-3 * slope.norm() / reach;; least *= 2) {
    Point step =
        with_eigenvalues(curvature, [&](double value) { return -1 / std::max(value, least); }) * slope;
    if (!(step.norm() > reach)) return step;
  }
}

std::optional<Parabola> fit_parabola(std::span<const Sample> samples, const Point& centre,
                                     const Matrix& shape) {
  const Eigen::Index dimensions = centre.size(), count = coefficients_in(dimensions);
  const Matrix whitening = with_eigenvalues(shape, [](double value) { return 1 / value; });
  Matrix rows(count + 1, samples.size());
  Point weights(samples.size());
  Eigen::Index filled = 0, groups = 0;
  for (auto sample = samples.begin(); sample != samples.end();) {
    const Eigen::Index first = filled;
    for (const Sampling sampling = sample->sampling; sample != samples.end() && sample->sampling == sampling;
         ++sample) {
      if (sample->has_failed()) continue;
      rows.col(filled) = row_of(whitening * (sample->point - centre), sample->cost());
      weights[filled++] = sample->weight;
    }
    if (filled == first) continue;
    const Point own = weights.segment(first, filled - first);
    const Point mean = Matrix(rows.middleCols(first, own.size())) * own / own.sum();
    for (Eigen::Index i = first; i < filled; ++i) rows.col(i) = std::sqrt(weights[i]) * (rows.col(i) - mean);
    ++groups;
  }
  if (filled <= count + groups) return std::nullopt;
  rows.conservativeResize(Eigen::NoChange, filled);
  const Matrix products = rows * rows.transpose();
  // A small ridge makes the parabola flat along what the samples do not vary, as at a bound.
  constexpr double kRidge = 1e-9;
  Matrix normal = products.topLeftCorner(count, count);
  normal.diagonal().array() += kRidge * weights.head(filled).sum();
  const Point coefficients = normal.llt().solve(Point(products.col(count).head(count)));
  if (!coefficients.allFinite()) return std::nullopt;

  Parabola parabola{coefficients.head(dimensions), Matrix(dimensions, dimensions)};
  Eigen::Index next = dimensions;
  for (Eigen::Index i = 0; i < dimensions; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j)
      parabola.curvature(i, j) = parabola.curvature(j, i) = coefficients[next++];
  }
  return parabola;
}

}  // namespace psim::optimize
