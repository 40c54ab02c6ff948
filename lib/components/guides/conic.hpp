// These functions give the outlines of focusing guides.
#pragma once

#include <cmath>

#include "kernels/guides/clearance.hpp"

namespace psim {

// Returns hypot(along, across) - along, without cancellation.
inline double slant_excess(double along, double across) {
  const double slant = std::hypot(along, across);
  return along > 0 ? across * across / (slant + along) : slant - along;
}

// `major` and `minor` are the semi-axes, and `centre` is the z of the centre.
inline kernel::Conic<double> ellipse_by_axes(double major, double minor, double centre) {
  const double ratio = kernel::square(minor / major);
  return {ratio * (major - centre) * (major + centre), 2 * ratio * centre, -ratio};
}

// The foci lie at `first` and `second`, and the half-width at `z` is `half`.
inline kernel::Conic<double> ellipse_by_foci(double first, double second, double z, double half) {
  const double focal = (second - first) / 2;
  const double beyond_focus = (slant_excess(z - first, half) + slant_excess(second - z, half)) / 2;
  return ellipse_by_axes(focal + beyond_focus, std::sqrt(beyond_focus * (2 * focal + beyond_focus)),
                         first + focal);
}

// `focus` is the z of the focus, and `half` the half-width at z = 0. `opening` is +1 if the parabola widens
// with z, and otherwise -1.
inline kernel::Conic<double> parabola_by_focus(double focus, double opening, double half) {
  return {half * half, 2 * opening * slant_excess(-opening * focus, half), 0};
}

}  // namespace psim
