#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/mesh.hpp"
#include "kernels/monitors/surface.hpp"

namespace psim::kernel {

// A mesh, open or closed, counts a ray at the first polygon that it meets. It cannot take packs. An
// instrument parameter may leave the mesh out, and then one of the other surfaces stands in.
template <class T>
struct MeshSurface {
  Mesh<T> mesh;
  bool numbers_pixels;  // Each polygon is a pixel.
  bool is_solid;
  SolidSurface<T> solid;
  FlatSurface<T> flat;

  // Takes the ray to the first polygon ahead or, if there is none, to the first on the flight behind it.
  template <class R, class Context>
  PSIM_FN SurfaceHit<T> meet(Ray<T>& ray, const Context& context) const {
    if (!mesh.exists())
      return is_solid ? solid.template meet<T>(ray, context) : flat.template meet<T>(ray, context);
    const Span<T> near = time_nearby(ray, context);
    Span<T> searched = overlap(near, {0, T(kForever)});
    for (bool looks_back = false;; looks_back = true) {
      const SurfaceHit<T> meeting = meet_during(searched, ray, context);
      if (meeting.hit || looks_back) return meeting;
      searched = overlap(near, {earliest_time<T>(ray), 0});
    }
  }

  template <class Context>
  PSIM_FN SurfaceHit<T> meet_during(const Span<T>& times, State<T>& ray, const Context& context) const {
    // A falling ray is followed in chords, which stay within g t^2 / 8 = 1 micron of its parabola.
    constexpr T kChordTime = T(0.9e-3);
    const T slack = T(kEntranceTolerance) * inverse_sqrt(dot(ray.velocity, ray.velocity));
    T start = times.enter;
    for (int chord = 0; chord < kMaxBounces && start < times.leave; ++chord) {
      const T duration = context.has_gravity ? kChordTime : T(kForever);
      const Vec3<T> from = flown<T>(ray, start, context).position;
      const Vec3<T> velocity =
          context.has_gravity ? flown<T>(ray, start + duration / 2, context).velocity : ray.velocity;
      T first = duration;
      int triangle = -1;
      MeshLine<T>(mesh, from, velocity, context).for_each_crossing(-slack, first, [&](T time, int crossed) {
        first = time;
        triangle = crossed;
      });
      if (triangle >= 0) {
        fly<T>(ray, start + first, context);
        return {true, 1, 1, numbers_pixels ? mesh.polygons.in(context)[triangle] : kNoPolygon};
      }
      start += duration;
    }
    return {false, 1, 1};
  }

  // Returns when the ray is within a sphere that holds the mesh with room to spare.
  template <class Context>
  PSIM_FN Span<T> time_nearby(State<T> ray, const Context& context) const {
    ray.position = ray.position - mesh.centre;
    const T radius = T(1.25) * length(mesh.half_size);
    return span_in_flight<T>(ray, context, [&](const Vec3<T>& position, const Vec3<T>& velocity) {
      return span_in_sphere(position, velocity, radius);
    });
  }
};

}  // namespace psim::kernel
