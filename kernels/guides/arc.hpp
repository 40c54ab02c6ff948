// This file gives the path of a straight-flying ray between two concentric cylinders, in closed form.
// Reflections keep the distance at which its line passes their centre, so that it repeats one cycle: in from
// the outer wall to the inner, or to its closest approach if it is a garland, and out again.
#pragma once

#include "kernels/core/vector.hpp"

namespace psim::kernel {

// Describes a ray in the plane of the bend.
template <class R>
struct OnArc {
  R depth;               // The depth is measured from the outer wall.
  R outwards, forwards;  // These are the components of the ray's velocity.
};

template <class R>
struct ArcPassage {
  OnArc<R> exit;
  R duration;
  R since_reflection;  // This exceeds the duration if there was no reflection.
  R outer_reflections, inner_reflections;
  R outer_speed, inner_speed;  // The ray meets those walls with these normal speeds.
};

// `radius` is the outer wall's, and `angle` that of the whole bend. Lengths along the ray's line count from
// its closest approach to the centre. No two radii are subtracted: they are kilometres, and differ by
// microns.
template <class R, class T>
PSIM_FN ArcPassage<R> pass_arc(const OnArc<R>& ray, const R& radius, T width, T angle) {
  const R speed = sqrt(square(ray.outwards) + square(ray.forwards));
  const R slowness = R(1) / speed;
  const R closest = (radius - ray.depth) * ray.forwards * slowness;
  const R to_start = (radius - ray.depth) * abs(ray.outwards) * slowness;
  const R to_outer2 = ray.depth * (radius * T(2) - ray.depth) + square(to_start);
  const R ring = (radius * T(2) - width) * width;
  const Mask<R> zigzags = to_outer2 > ring;
  const R to_outer = sqrt(to_outer2);
  const R to_inner = sqrt(max(to_outer2 - ring, R(0)));

  // Paths, and angles about the centre, count from the middle of a cycle.
  const R half_path = min(ring, to_outer2) / (to_outer + to_inner);
  const R first_path = min((width - ray.depth) * (radius * T(2) - width - ray.depth), square(to_start)) /
                       max(to_start + to_inner, R(1e-20));
  const R half_angle = atan2(half_path * closest, square(closest) + to_outer * to_inner);
  const R first_angle = atan2(first_path * closest, square(closest) + to_start * to_inner);
  const R first_sign = select(ray.outwards < R(0), R(-1), R(1));
  const R unfolded = first_sign * first_angle + angle;
  const R cycles = floor(unfolded / (half_angle * T(2)) + T(0.5));
  const R last_angle = unfolded - cycles * half_angle * T(2);
  const R last_sign = select(last_angle < R(0), R(-1), R(1));
  const SinCos<R> last = sin_cos(abs(last_angle));
  const R last_path =
      min(last.sin * (square(closest) + square(to_inner)) / (closest * last.cos - to_inner * last.sin),
          half_path);

  const R to_end = to_inner + last_path;
  const R end_radius = sqrt(square(closest) + square(to_end));
  const R turning = speed / end_radius;
  const R since_wall = select(zigzags && last_sign > R(0), R(0), half_path) + last_sign * last_path;
  return {{(half_path - last_path) * (to_outer + to_end) / (radius + end_radius),
           last_sign * to_end * turning, closest * turning},
          (cycles * half_path * T(2) + last_sign * last_path - first_sign * first_path) * slowness,
          since_wall * slowness,
          cycles,
          select(zigzags, cycles + (last_sign - first_sign) * T(0.5), R(0)),
          speed * to_outer / radius,
          speed * to_inner / (radius - width)};
}

}  // namespace psim::kernel
