#include "lib/runner/optimize/method/region.hpp"

#include <algorithm>
#include <cmath>

namespace psim::optimize {
namespace {

bool holds(double margin) { return margin >= 0; }

}  // namespace

Point Region::snapped(const Point& point) const {
  Point inside = point.cwiseMax(0).cwiseMin(1);
  for (Eigen::Index i = 0; i < inside.size(); ++i) {
    if (const double step = landscape_.steps[i]; step > 0)
      inside[i] = std::min(1.0, step * std::round(inside[i] / step));
  }
  return inside;
}

bool Region::allows(const Point& point) const {
  return std::ranges::all_of(landscape_.margins_at(as_place(point)), holds);
}

// The slope is 0 where it would lead out of the cube.
Point Region::slope_of_margin(const Point& point, std::size_t condition, double margin) const {
  constexpr double kProbe = 1e-5;
  Point slope = Point::Zero(point.size());
  for (Eigen::Index i = 0; i < point.size(); ++i) {
    const double probe = std::copysign(std::max(kProbe, landscape_.steps[i]), 0.5 - point[i]);
    Place moved = as_place(point);
    moved[i] += probe;
    const double change = (landscape_.margins_at(moved)[condition] - margin) / probe;
    if (std::isfinite(change) && (change > 0 ? point[i] < 1 : point[i] > 0)) slope[i] = change;
  }
  return slope;
}

// Newton's steps go to the edge of each broken condition in turn. They overshoot more and more, which ends a
// zigzag between two conditions, and carries a whole number to its next value.
std::optional<Point> Region::repaired(const Point& point, const Point& widths) const {
  constexpr int kMostSteps = 12;
  constexpr double kFirstOvershoot = 1e-3;
  Point free = point.cwiseMax(0).cwiseMin(1);
  for (int step = 0; step < kMostSteps; ++step) {
    const Point inside = snapped(free);
    const std::vector<double> margins = landscape_.margins_at(as_place(inside));
    const auto broken = std::ranges::find_if_not(margins, holds);
    if (broken == margins.end()) return inside;
    if (!std::isfinite(*broken)) break;
    const Point slope = slope_of_margin(inside, broken - margins.begin(), *broken);
    const Point direction = slope.cwiseProduct(widths.cwiseAbs2());
    if (slope.dot(direction) <= 0) break;
    const double overshoot = std::ldexp(kFirstOvershoot, step);
    const double length = -*broken / slope.dot(direction) * (1 + overshoot) +
                          overshoot * kFirstOvershoot / std::sqrt(slope.dot(direction));
    free = (free + length * direction).cwiseMax(0).cwiseMin(1);
  }
  return std::nullopt;
}

}  // namespace psim::optimize
