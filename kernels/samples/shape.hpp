// The body of a sample, and the stretches of a straight path that lie in its material.
#pragma once

#include "kernels/geometry/solids.hpp"

namespace psim::kernel {

// In seconds along a ray: from `start`, the near wall, the cavity and the far wall. Without a cavity on the
// way, all the material is `near`.
template <class T>
struct Passage {
  T start, near, cavity, far;

  PSIM_FN T in_material() const { return near + far; }
  PSIM_FN T end() const { return start + near + cavity + far; }
  // When the ray has spent so long in the material.
  PSIM_FN T time_at(T spent) const { return start + spent + (spent > near ? cavity : T(0)); }
};

enum class SampleForm : int { kBox, kCylinder, kSphere };

// A solid about the origin, perhaps with a closed cavity of the same kind. A cylinder stands along y.
template <class T>
struct Shape {
  SampleForm solid;
  bool hollow;
  // Other components stand in the cavity. A ray from outside stops on reaching it, and a second copy of the
  // sample, after those components, takes the ray out.
  bool concentric;
  Vec3<T> outer, inner;  // half sizes; a radius is x

  PSIM_FN Span<T> span_in(const Vec3<T>& half_size, const Vec3<T>& position, const Vec3<T>& velocity) const {
    if (solid == SampleForm::kBox) return span_in_box(position, velocity, half_size);
    if (solid == SampleForm::kSphere) return span_in_sphere(position, velocity, half_size.x);
    return span_in_cylinder(position, velocity, half_size.x, half_size.y);
  }

  // What lies ahead from the time `earliest` on, given the span in the outer solid. It may be nothing.
  PSIM_FN Passage<T> passage(const Vec3<T>& position, const Vec3<T>& velocity, const Span<T>& whole,
                             T earliest, bool stop_at_cavity) const {
    const T start = max(whole.enter, earliest);
    if (!(start < whole.leave)) return {0, 0, 0, 0};
    if (hollow) {
      const Span<T> cavity = overlap(span_in(inner, position, velocity), {start, whole.leave});
      if (cavity.hit()) {
        if (stop_at_cavity) return {start, cavity.enter - start, 0, 0};
        return {start, cavity.enter - start, cavity.leave - cavity.enter, whole.leave - cavity.leave};
      }
    }
    return {start, whole.leave - start, 0, 0};
  }
};

}  // namespace psim::kernel
