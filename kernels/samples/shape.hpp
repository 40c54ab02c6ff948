#pragma once

#include "kernels/geometry/solids.hpp"

namespace psim::kernel {

// From `start` on, a ray crosses the near wall, the cavity and the far wall, in these times in seconds.
// Without a cavity on the way, all the material is `near`.
template <class R>
struct Passage {
  R start, near, cavity, far;

  PSIM_FN R in_material() const { return near + far; }
  PSIM_FN R end() const { return start + near + cavity + far; }
  // Returns the time at which the ray has spent so long in the material.
  PSIM_FN R time_at(const R& spent) const { return start + spent + only_if(spent > near, cavity); }
  // Returns an empty passage where the mask is not set.
  PSIM_FN Passage kept_if(const Mask<R>& kept) const {
    return {only_if(kept, start), only_if(kept, near), only_if(kept, cavity), only_if(kept, far)};
  }
};

enum class SampleForm : int { kBox, kCylinder, kSphere };

// A shape is a solid about the origin, perhaps with a closed cavity of like form. A cylinder stands along y.
template <class T>
struct Shape {
  SampleForm solid;
  bool hollow;
  // Other components stand in the cavity. A ray from outside stops on reaching it, and a second copy of the
  // sample, after those components, takes the ray out.
  bool concentric;
  Vec3<T> outer, inner;  // These are half sizes, with any radius in x.

  template <class R>
  PSIM_FN Span<R> span_in(const Vec3<T>& half_size, const Vec3<R>& position, const Vec3<R>& velocity) const {
    if (solid == SampleForm::kBox) return span_in_box(position, velocity, half_size.template as<R>());
    if (solid == SampleForm::kSphere) return span_in_sphere(position, velocity, R(half_size.x));
    return span_in_cylinder(position, velocity, R(half_size.x), R(half_size.y));
  }

  // Returns the passage from the time `earliest` on, which may be empty. `whole` is the outer solid's span.
  template <class R>
  PSIM_FN Passage<R> passage(const Vec3<R>& position, const Vec3<R>& velocity, const Span<R>& whole,
                             const R& earliest, const Mask<R>& stop_at_cavity) const {
    const R start = max(whole.enter, earliest);
    const Mask<R> meets = start < whole.leave;
    if (!hollow || !any(meets))
      return {only_if(meets, start), only_if(meets, whole.leave - start), R(0), R(0)};
    const Span<R> cavity = overlap(span_in(inner, position, velocity), {start, whole.leave});
    const Mask<R> crosses = cavity.hit() && !stop_at_cavity;
    return Passage<R>{start, select(cavity.hit(), cavity.enter, whole.leave) - start,
                      only_if(crosses, cavity.leave - cavity.enter),
                      only_if(crosses, whole.leave - cavity.leave)}
        .kept_if(meets);
  }
};

}  // namespace psim::kernel
