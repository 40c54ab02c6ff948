#pragma once

#include "lib/runner/optimize/method/standing.hpp"

namespace psim::optimize {

// At the point `centre + shape * z`, a parabola's cost is a constant + slope . z + z . curvature z / 2.
struct Parabola {
  Point slope;
  Matrix curvature;

  // Returns Newton's step to the least cost, as a z that stays where there were samples.
  Point step_to_bottom() const;
};

// Returns the number of a parabola's coefficients.
inline Eigen::Index coefficients_in(Eigen::Index dimensions) { return dimensions * (dimensions + 3) / 2; }

// Fits a parabola by least squares, if there are enough samples. Those with the same rays must stand
// together. They get a constant of their own, which takes up the noise that they share.
std::optional<Parabola> fit_parabola(std::span<const Sample> samples, const Point& centre,
                                     const Matrix& shape);

}  // namespace psim::optimize
