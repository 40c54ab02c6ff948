#pragma once

#include "kernels/core/ray.hpp"

namespace psim::kernel {

// Takes a ray from one component's frame to another's. Most changes are a cheaper shift or turn about y.
template <class T>
struct FrameChange {
  enum Kind : int { kNone, kShift, kYaw, kGeneral };

  int kind;
  Vec3<T> origin;  // This is the new frame's origin, in the old frame.
  Rotation<T> rotation;

  template <class R>
  PSIM_FN Vec3<R> yaw(const Vec3<R>& v) const {
    return {v.x * rotation.x.x + v.z * rotation.x.z, v.y, v.z * rotation.x.x - v.x * rotation.x.z};
  }

  template <class R>
  PSIM_FN void apply(State<R>& ray, bool has_spin) const {
    if (kind == kNone) return;
    ray.position = ray.position - origin.template as<R>();
    if (kind == kYaw) {
      ray.position = yaw(ray.position);
      ray.velocity = yaw(ray.velocity);
      if (has_spin) ray.spin = yaw(ray.spin);
    } else if (kind == kGeneral) {
      ray.position = rotation(ray.position);
      ray.velocity = rotation(ray.velocity);
      if (has_spin) ray.spin = rotation(ray.spin);
    }
  }
};

}  // namespace psim::kernel
