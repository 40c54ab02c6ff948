#include "lib/results/pixels.hpp"

#include <cmath>

#include "kernels/core/neutron.hpp"

namespace psim {

std::size_t Pixels::size() const {
  return surface == Surface::kMesh ? polygons.size() : static_cast<std::size_t>(axes[0].bins) * axes[1].bins;
}

double Pixels::width() const {
  return across().step() * (surface == Surface::kPlane ? 1 : radius * kernel::kDegree);
}

Pixel Pixels::operator[](std::size_t index) const {
  if (surface == Surface::kMesh) return polygons[index];
  const std::size_t fast = index % axes[0].bins, slow = index / axes[0].bins;
  const double column = across().centre(runs_across() ? fast : slow),
               row = upward().centre(runs_across() ? slow : fast);
  // The two arguments count half steps from the pixel's centre.
  const auto point = [&](double right, double up) -> Vector {
    const double u = column + right * across().step() / 2, v = row + up * upward().step() / 2;
    if (surface == Surface::kPlane) return {u, v, 0};
    const bool is_sphere = surface == Surface::kSphere;
    const double reach = is_sphere ? radius * std::cos(v * kernel::kDegree) : radius;
    return {reach * std::sin(u * kernel::kDegree), is_sphere ? radius * std::sin(v * kernel::kDegree) : v,
            reach * std::cos(u * kernel::kDegree)};
  };
  return {point(0, 0), {point(-1, -1), point(-1, 1), point(1, 1), point(1, -1)}};
}

}  // namespace psim
