#pragma once

#include "kernels/choppers/depth.hpp"
#include "kernels/core/component.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// Models a drum of twisted absorbing blades that turns about an axis below the beam, in a housing with a
// window at each end. It is averaged over the drum's phase: the share that gets through falls in a straight
// line with how far the ray drifts across the channels. Angles are counted in channels.
template <class T>
struct VelocitySelector {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Rectangle<T> window;
  T entrance;   // The first window is at this z, in m.
  T clearance;  // This many metres lie between a window and the drum.
  T length;     // The drum is this many metres long.
  T axis_depth;
  T channels_per_radian;  // This is positive if the top of the drum moves towards +x.
  T blade;                // This is a blade's thickness in m, times channels_per_radian.
  T twist;
  T rate;  // channels/s

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_depth(ray, entrance, context);
    ray.absorb(!window.contains(ray.position.x, ray.position.y));
    if (clearance > 0) fly_to_depth(ray, entrance + clearance, context);
    const Vec3<R> first = from_axis(ray.position);
    const R first_speed = ray.velocity.z;
    fly_to_depth(ray, entrance + clearance + length, context);
    const Vec3<R> last = from_axis(ray.position);
    const R duration = (2 * length) / (first_speed + ray.velocity.z);
    if (clearance > 0) fly_to_depth(ray, entrance + 2 * clearance + length, context);
    ray.absorb(!window.contains(ray.position.x, ray.position.y));

    const R swing = atan2(cross(last, first).z, dot(first, last)) * channels_per_radian;
    const R edges = (2 * blade) / (kernel::length(first) + kernel::length(last));
    const R share = T(1) - edges - abs(swing + twist - duration * rate);
    ray.absorb(share <= R(0));
    ray.weight *= share;
    ray.scatter(Mask<R>(true));
  }

  template <class R>
  PSIM_FN Vec3<R> from_axis(const Vec3<R>& position) const {
    return {position.x, position.y + axis_depth, R(0)};
  }
};

}  // namespace psim::kernel
