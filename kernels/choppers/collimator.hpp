#pragma once

#include "kernels/choppers/depth.hpp"
#include "kernels/core/component.hpp"
#include "kernels/geometry/opening.hpp"

namespace psim::kernel {

// Models a stack of thin absorbing blades, averaged over where a ray enters between two of them: the share
// that gets through falls in a straight line with the ray's slope.
template <class T>
struct SollerBlades {
  T aspect;  // The aspect is the length over the spacing, or 0 if there are no blades.
  T transmission;

  template <class R>
  PSIM_FN void attenuate(Ray<R>& ray, const R& slope) const {
    if (aspect == 0) return;
    const R share = T(1) - abs(slope) * aspect;
    ray.absorb(share < R(0));
    ray.weight *= share * transmission;
    ray.scatter(Mask<R>(true));
  }
};

// Models a straight channel from z = 0 to z = length, with blades against horizontal and vertical divergence.
template <class T>
struct LinearCollimator {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Rectangle<T> window;
  T length;
  SollerBlades<T> horizontal, vertical;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    ray.absorb(!window.contains(ray.position.x, ray.position.y));
    const Vec3<R> entering = ray.velocity;
    fly_to_depth(ray, length, context);
    ray.absorb(!window.contains(ray.position.x, ray.position.y));

    // Under gravity it is the chord of the parabola that has to fit between the blades.
    const Vec3<R> chord = entering + ray.velocity;
    const R per_run = T(1) / chord.z;
    horizontal.attenuate(ray, chord.x * per_run);
    vertical.attenuate(ray, chord.y * per_run);
  }
};

}  // namespace psim::kernel
