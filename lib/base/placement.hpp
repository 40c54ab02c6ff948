#pragma once

#include <array>

#include "kernels/core/vector.hpp"

namespace psim {

using Vector = kernel::Vec3<double>;
using Rotation = kernel::Rotation<double>;

// A Placement says where a frame stands in the absolute frame.
struct Placement {
  Vector origin{0, 0, 0};
  Rotation rotation{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};  // This takes absolute directions to local ones.

  Vector to_local(const Vector& point) const { return rotation(point - origin); }
  Vector to_absolute(const Vector& point) const { return origin + rotation.inverse()(point); }
  // Returns the origin, and then the directions of the frame's x, y and z axes.
  std::array<double, 12> numbers() const {
    const auto& [x, y, z] = rotation;
    return {origin.x, origin.y, origin.z, x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z};
  }
};

}  // namespace psim
