#pragma once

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
};

}  // namespace psim
