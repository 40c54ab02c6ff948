#pragma once

#include <Eigen/Core>
#include <optional>

#include "lib/runner/optimize/method/landscape.hpp"

namespace psim::optimize {

using Point = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

inline Point as_point(const Place& place) { return Point::Map(place.data(), std::ssize(place)); }
inline Place as_place(const Point& point) { return {point.begin(), point.end()}; }

// The region is the part of the unit cube that the conditions on the parameters allow.
class Region {
 public:
  explicit Region(const Landscape& landscape) : landscape_(landscape) {}

  // Returns the nearest point of the cube at which the whole numbers are whole.
  Point snapped(const Point& point) const;
  // The point must be snapped.
  bool allows(const Point& point) const;
  // Returns an allowed point nearby, where distances count in units of the `widths`. It may find none.
  std::optional<Point> repaired(const Point& point, const Point& widths) const;

 private:
  Point slope_of_margin(const Point& point, std::size_t condition, double margin) const;

  const Landscape& landscape_;
};

}  // namespace psim::optimize
