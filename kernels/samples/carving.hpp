// A carving keeps either all of a sample's Shape, or what lies inside a mesh. Both kinds have `passage`,
// which gives a Passage or a type with the same functions.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/geometry/mesh.hpp"
#include "kernels/samples/shape.hpp"

namespace psim::kernel {

template <class T>
struct NoCarving {
  // The arguments are those of Shape::passage.
  template <class R, class Context>
  PSIM_FN Passage<R> passage(const Shape<T>& shape, const State<R>& ray, const Span<R>& whole,
                             const R& earliest, const Mask<R>& stop_at_cavity,
                             const Context& /*context*/) const {
    return shape.passage(ray.position, ray.velocity, whole, earliest, stop_at_cavity);
  }
};

// Holds the next two stretches of a line that lie inside a closed mesh.
template <class T>
struct Stretches {
  Passage<T> passage;
  T end;
  bool more_follow;
};

// The line is inside where an odd number of crossings lie ahead.
template <class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a copy leaves the caller's in registers
PSIM_OUTLINED Stretches<T> stretches_after(MeshLine<T> line, T from) {
  constexpr int kEnds = 4;
  T times[kEnds] = {T(kForever), T(kForever), T(kForever), T(kForever)};
  int count = 0;
  const auto sort_in = [&](T time, int /*triangle*/) {
    for (T& kept : times) {
      const T later = max(kept, time);
      kept = min(kept, time);
      time = later;
    }
    ++count;
  };
  line.for_each_crossing(from, T(kForever), sort_in);
  if (count % 2 == 1) sort_in(from, 0);
  if (count == 0) return {{0, 0, 0, 0}, from, false};
  if (count == 2) return {{times[0], times[1] - times[0], 0, 0}, times[1], false};
  return {{times[0], times[1] - times[0], times[2] - times[1], times[3] - times[2]}, times[3], count > kEnds};
}

// A path through a mesh may have any number of stretches. Most have two at most, and only those are kept.
template <class T>
struct MeshPassage {
  Stretches<T> first;
  T material, finish;
  MeshLine<T> line;

  PSIM_FN T in_material() const { return material; }
  PSIM_FN T end() const { return finish; }
  PSIM_FN MeshPassage kept_if(bool kept) const { return kept ? *this : MeshPassage{}; }

  PSIM_FN T time_at(T spent) const {
    Stretches<T> next = first;
    while (next.more_follow && spent > next.passage.in_material()) {
      spent -= next.passage.in_material();
      next = stretches_after(line, next.end);
    }
    return next.passage.time_at(min(spent, next.passage.in_material()));
  }
};

// The shape is the mesh's bounding box. An instrument parameter may leave the mesh out.
template <class T>
struct MeshCarving {
  Mesh<T> mesh;

  template <class Context>
  PSIM_FN MeshPassage<T> passage(const Shape<T>& shape, const State<T>& ray, const Span<T>& whole, T earliest,
                                 bool stop_at_cavity, const Context& context) const {
    const Passage<T> plain = shape.passage(ray.position, ray.velocity, whole, earliest, stop_at_cavity);
    if (!mesh.exists() || plain.in_material() == 0)
      return {{plain, plain.end(), false}, plain.in_material(), plain.end(), {}};
    const MeshLine<T> line(mesh, ray.position, ray.velocity, context);
    Stretches<T> next = stretches_after(line, plain.start);
    MeshPassage<T> path{next, next.passage.in_material(), next.end, line};
    // Each round leaves crossings behind, of which there are no more than triangles.
    while (next.more_follow) {
      next = stretches_after(line, next.end);
      path.material += next.passage.in_material();
      path.finish = next.end;
    }
    return path;
  }
};

// These tags choose the carving of a Transport.
struct PlainBody {
  static constexpr bool kInPacks = true;
  template <class T>
  using Carving = NoCarving<T>;
};
struct MeshBody {
  static constexpr bool kInPacks = false;
  template <class T>
  using Carving = MeshCarving<T>;
};

}  // namespace psim::kernel
