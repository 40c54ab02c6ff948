// Between two volumes a ray may be reflected by the mirrors on their faces, and reflected or refracted by the
// step in the materials' potential.
#pragma once

#include "kernels/guides/coating.hpp"
#include "kernels/volumes/regions.hpp"

namespace psim::kernel {

// A mirror passes what it does not reflect.
template <class T>
struct SurfaceMirror {
  Curve<T> table;
  Coating<T> formula;  // This serves where there is no table.

  template <class Context>
  PSIM_FN T reflectivity(T q, const Context& context) const {
    return min(max(table.exists() ? table.at(q, context) : formula.reflectivity(q), T(0)), T(1));
  }
};

// This says what a ray meets on one side of an interface.
template <class T>
struct Skin {
  Array<Pooled<SurfaceMirror<T>>, kFaces> mirrors;
  bool has_mirrors;
  bool refracts;      // This holds for a vacuum too.
  T critical_speed2;  // This is the material's.
};

enum class Crossing : int { kStraight, kRefracted, kReflected };

template <class T>
struct Interfaces {
  Pooled<Skin<T>> skins;    // Each region has one.
  bool reflects, refracts;  // These say what a step in the potential does.

  // A ray that is turned is also moved off the face, so that it does not meet it again at once.
  template <class Features, class Context>
  PSIM_FN Crossing cross(const Regions<T>& regions, int from, int to, Vec3<T>& position, Vec3<T>& velocity,
                         Ray<T>& ray, const Context& context) const {
    const Skin<T>&behind = skins.in(context)[from], &ahead = skins.in(context)[to];
    const T step = behind.refracts && ahead.refracts ? ahead.critical_speed2 - behind.critical_speed2 : T(0);
    if (step == 0 && !behind.has_mirrors && !ahead.has_mirrors) return Crossing::kStraight;
    Array<NearestFace<T>, 2> faces;
    for (int side = 0; side < 2; ++side)
      faces[side] =
          regions.template nearest_face<Features>(side == 0 ? from : to, position, velocity, context);
    const NearestFace<T> nearest = faces[0].distance < faces[1].distance ? faces[0] : faces[1];
    const Vec3<T> normal = nearest.normal * copysign(T(1), dot(nearest.normal, velocity));
    const T speed = dot(normal, velocity);

    // A ray may go to and fro between the mirrors. Since none absorbs, their odds of reflecting add up.
    T odds = 0;
    for (int side = 0; side < 2; ++side) {
      const int face =
          faces[side].distance <= nearest.distance + kFaceTolerance<T> ? faces[side].face : int(kCut);
      const Pooled<SurfaceMirror<T>> mirrors = (side == 0 ? behind : ahead).mirrors[face];
      for (int i = 0; i < mirrors.size; ++i) {
        const T reflectivity = mirrors.in(context)[i].reflectivity(specular_q(speed), context);
        odds += reflectivity / max(1 - reflectivity, T(1e-20));
      }
    }
    // The step changes only the normal speed, and reflects by Fresnel's law.
    const T beyond = sqrt(max(speed * speed - step, T(0)));
    const Array<T, 4> u = ray.uniforms(context);
    const bool is_reflected =
        u[0] * (1 + odds) < odds || (reflects && u[1] * square(speed + beyond) < square(speed - beyond));
    if (!is_reflected && !(refracts && step != 0 && beyond > 0)) return Crossing::kStraight;
    velocity = velocity + normal * ((is_reflected ? -speed : beyond) - speed);
    position = position + normal * (is_reflected ? -kFaceTolerance<T> : kFaceTolerance<T>);
    return is_reflected ? Crossing::kReflected : Crossing::kRefracted;
  }
};

}  // namespace psim::kernel
