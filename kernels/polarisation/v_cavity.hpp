#pragma once

#include "kernels/geometry/solids.hpp"
#include "kernels/polarisation/reflectors.hpp"

namespace psim::kernel {

// This straight guide has a row of Vs across its width, with their tips at the entrance. Their arms are
// wafers coated on both faces, and lie on two families of evenly spaced, parallel planes. So a ray is always
// between two of each family, as it is between two walls. The ray is left at its last encounter.
template <class T>
struct VCavity {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kPolarises;

  Vec3<T> half_size;
  T pitch;         // This is the width of one V.
  T sine, cosine;  // These give the arms' angle to the axis.
  MirrorFace<T> wall, up, down;
  bool may_start_inside;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (!may_start_inside || ray.position.z < max(ray.free_time * ray.velocity.z, T(0)))
      fly_to_entrance(ray, context);
    ray.absorb(!(abs(ray.position.x) < half_size.x && abs(ray.position.y) < half_size.y));
    Slab left = between_arms({cosine, 0, -sine}, ray.position);
    Slab right = between_arms({cosine, 0, sine}, ray.position);
    for (int encounters = 0; ray.alive(); ++encounters) {
      if (encounters == kMaxBounces) return ray.lose(true, kLoopLimit);
      Encounter next = Slab{{0, 0, 1}, half_size.z, half_size.z}.exit(kEnd, ray, context);
      next = next.or_earlier(Slab{{1, 0, 0}, 0, half_size.x}.exit(kWall, ray, context));
      next = next.or_earlier(Slab{{0, 1, 0}, 0, half_size.y}.exit(kWall, ray, context));
      next = next.or_earlier(left.exit(kLeftArm, ray, context));
      next = next.or_earlier(right.exit(kRightArm, ray, context));
      if (next.surface == kEnd) return;
      fly(ray, next.time, context);
      context.apply_field(ray);
      ray.scatter(true);
      const T normal_speed = dot(ray.velocity, next.normal);
      if (next.surface == kWall) {
        const T reflectivity = wall.reflectivity(normal_speed, context);
        ray.weight *= reflectivity;
        ray.absorb(reflectivity == 0);
      } else if (!wafer_reflects(normal_speed, ray, context)) {
        ray.scatter(true);
        if (next.surface == kLeftArm) left.centre += next.side * 2 * left.half;
        if (next.surface == kRightArm) right.centre += next.side * 2 * right.half;
        continue;
      }
      ray.velocity = ray.velocity - next.normal * (2 * normal_speed);
      ray.start_flight();
    }
  }

 private:
  enum Surface : int { kEnd, kWall, kLeftArm, kRightArm };

  struct Encounter {
    T time;
    Surface surface;
    Vec3<T> normal;
    T side;  // The side is +1 for the plane that the normal points to, and otherwise -1.

    PSIM_FN Encounter or_earlier(const Encounter& other) const { return other.time < time ? other : *this; }
  };

  // A slab lies between two parallel planes. A ray that rounding has left outside counts as on the plane.
  struct Slab {
    Vec3<T> normal;
    T centre, half;

    template <class Context>
    PSIM_FN Encounter exit(Surface surface, const State<T>& ray, const Context& context) const {
      const T place = dot(ray.position, normal) - centre;
      const T speed = dot(ray.velocity, normal);
      const T side = copysign(T(1), speed);
      const T gap = max(half - side * place, T(0));
      if (!context.has_gravity) return {speed == 0 ? T(kForever) : gap / abs(speed), surface, normal, side};
      const T pull = side * dot(context.gravity, normal);
      const T arriving2 = speed * speed + 2 * pull * gap;
      if (arriving2 > 0) return {2 * gap / (abs(speed) + sqrt(arriving2)), surface, normal, side};
      if (pull >= 0) return {T(kForever), surface, normal, side};
      // The ray turns round, and falls on the plane behind it.
      const T behind = max(half + side * place, T(0));
      return {(abs(speed) + sqrt(speed * speed - 2 * pull * behind)) / -pull, surface, normal, -side};
    }
  };

  PSIM_FN Slab between_arms(const Vec3<T>& normal, const Vec3<T>& position) const {
    const T spacing = pitch * cosine;
    const T first = (pitch / 2 - half_size.x) * cosine;
    const T index = floor((dot(position, normal) - first) / spacing);
    return {normal, first + (index + T(0.5)) * spacing, spacing / 2};
  }

  // Decides whether the wafer reflects, and sets the spin. A neutron passes only if it passes both coatings.
  template <class Context>
  PSIM_FN bool wafer_reflects(T normal_speed, Ray<T>& ray, const Context& context) const {
    const SpinFilter<T> passage{square(1 - up.reflectivity(normal_speed, context)),
                                square(1 - down.reflectivity(normal_speed, context))};
    const bool reflects = ray.uniforms(context)[0] >= passage.share_of(ray.spin);
    ray.spin = (reflects ? passage.rest() : passage).spin_after(ray.spin);
    return reflects;
  }
};

}  // namespace psim::kernel
