#include "lib/components/drawing/drawing.hpp"

#include <algorithm>
#include <cmath>

namespace psim::draw {

double Channel::WallPair::wall(int slot, double side, double z) const {
  const double outer = half(z), pitch = (2 * outer + blade) / slots;
  return slot * pitch - outer + (side > 0 ? pitch - blade : 0);
}

Vector Channel::place(const Vector& straightened) const {
  if (!looks_bent) return straightened;
  const double angle = curvature * straightened.z, radius = 1 / curvature - straightened.x;
  return {1 / curvature - radius * std::cos(angle), straightened.y, radius * std::sin(angle)};
}

std::vector<double> Channel::cross_sections() const {
  constexpr double kLeast = 16, kMost = 400;
  const auto pieces =
      static_cast<int>(looks_bent || has_curved_walls ? std::clamp(length / kChord, kLeast, kMost) : 1);
  std::vector<double> all;
  for (int i = 0; i <= pieces; ++i) all.push_back(length * i / pieces);
  return all;
}

Gate Gate::at(const Vector& place) const {
  const double upright = hub_y > 0 ? -1 : 1;
  const double turns = std::atan2(place.x * upright, (place.y - hub_y) * upright) / (2 * kernel::kPi);
  Gate there = *this;
  for (Opening& opening : there.openings) opening.centre += turns * turn;
  return there;
}

double Gate::time_off(double time) const {
  double least = period;
  for (const Opening& opening : openings)
    least = std::min(least, std::abs(std::remainder(time - opening.centre, period)) - opening.width / 2);
  return std::max(least, 0.0);
}

}  // namespace psim::draw
