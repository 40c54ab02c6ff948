// MeshLine finds where a line crosses a surface of triangles. lib/data/hierarchy.hpp makes the mesh.
#pragma once

#include "kernels/geometry/solids.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

template <class T>
struct Triangle {
  Vec3<T> a, b, c;
};

template <class T>
struct Bounds {
  Vec3<T> low, high;
};

// Finds where a line is inside boxes whose sides lie along the axes.
template <class T>
struct BoxFinder {
  Vec3<T> origin, slowness;

  PSIM_FN static BoxFinder along(const Vec3<T>& origin, const Vec3<T>& velocity) {
    return {origin, {inverse_of(velocity.x), inverse_of(velocity.y), inverse_of(velocity.z)}};
  }

  PSIM_FN Span<T> span_in(const Bounds<T>& box) const {
    const Vec3<T> low = box.low - origin, high = box.high - origin;
    return overlap(overlap(span_between(low.x, high.x, slowness.x), span_between(low.y, high.y, slowness.y)),
                   span_between(low.z, high.z, slowness.z));
  }

  PSIM_FN static T inverse_of(T speed) {
    constexpr T kSlowest = T(1e-20);
    return one_over(abs(speed) > kSlowest ? speed : kSlowest);
  }

  PSIM_FN static Span<T> span_between(T low, T high, T slowness) {
    return {min(low * slowness, high * slowness), max(low * slowness, high * slowness)};
  }
};

// A mesh is a hierarchy of bounding boxes, listed depth first. A line that meets a box goes on to the next,
// and one that misses it skips all those inside, so a search needs no stack and ends after one pass at most.
template <class T>
struct Mesh {
  Pooled<Bounds<T>> boxes;
  PooledIntegers skips;  // For each box, this gives the next box that is not inside it.
  // A box's triangles end where the next entry's begin, so there is an extra entry. Only leaves have any.
  PooledIntegers first_triangles;
  Pooled<Triangle<T>> triangles;
  PooledIntegers polygons;  // This gives the number of each triangle's polygon in the file.
  Vec3<T> centre, half_size;

  PSIM_FN bool exists() const { return triangles.size > 0; }
};

// Intersects a line with a mesh. The line crosses a closed mesh an even number of times, even through an edge
// or a corner, whichever way the triangles face.
template <class T>
class MeshLine {
 public:
  MeshLine() = default;

  template <class Context>
  PSIM_FN MeshLine(const Mesh<T>& mesh, const Vec3<T>& position, const Vec3<T>& velocity,
                   const Context& context)
      : boxes_(mesh.boxes.in(context)),
        skips_(mesh.skips.in(context)),
        first_triangles_(mesh.first_triangles.in(context)),
        triangles_(mesh.triangles.in(context)),
        box_count_(mesh.boxes.size) {
    // The line starts at its point nearest to the mesh, so rounding scales with the mesh and not the flight.
    along_ = velocity * (1 / dot(velocity, velocity));
    start_ = dot(mesh.centre - position, along_);
    finder_ = BoxFinder<T>::along(position + velocity * start_, velocity);
    const Vec3<T> direction = normalized(velocity);
    across_ = cross(direction, abs(direction.x) < T(0.5) ? Vec3<T>{1, 0, 0} : Vec3<T>{0, 1, 0});
    up_ = cross(direction, across_);
  }

  // Calls visit(time, triangle) for each crossing after `from` and up to `until`, in no order. `visit` may
  // lower `until`.
  template <class Visit>
  PSIM_FN void for_each_crossing(T from, const T& until, const Visit& visit) const {
    for (int box = 0; box < box_count_;) {
      const Span<T> span = finder_.span_in(boxes_[box]);
      if (!(span.enter <= span.leave && start_ + span.leave >= from && start_ + span.enter <= until)) {
        box = skips_[box];
        continue;
      }
      for (int i = first_triangles_[box]; i < first_triangles_[box + 1]; ++i) {
        const T time = time_at(triangles_[i]);
        if (time > from && time <= until) visit(time, i);
      }
      ++box;
    }
  }

 private:
  // Returns a corner as seen along the line, with the time for z. The roundings are spelt out, so that a
  // corner comes out the same in all the triangles that share it.
  PSIM_FN Vec3<T> seen(const Vec3<T>& corner) const {
    const Vec3<T> offset = corner - finder_.origin;
    const auto on = [&](const Vec3<T>& axis) {
      return fma(offset.x, axis.x, fma(offset.y, axis.y, offset.z * axis.z));
    };
    return {on(across_), on(up_), on(along_)};
  }

  // Returns twice the area between an edge and the line. Kahan's difference of products has the exact sign.
  PSIM_FN static T area_under(const Vec3<T>& from, const Vec3<T>& to) {
    const T product = from.y * to.x;
    return fma(from.x, to.y, -product) + fma(-from.y, to.x, product);
  }

  // Returns on which side of an edge the line passes. A line that meets the edge counts as just beside it.
  PSIM_FN static int side_of(const Vec3<T>& from, const Vec3<T>& to, T area) {
    const T lean = area != 0 ? area : from.y != to.y ? from.y - to.y : to.x - from.x;
    return (lean > 0 ? 1 : 0) - (lean < 0 ? 1 : 0);
  }

  // Returns -kForever if the line misses the triangle.
  PSIM_FN T time_at(const Triangle<T>& triangle) const {
    const Vec3<T> a = seen(triangle.a), b = seen(triangle.b), c = seen(triangle.c);
    const T of_a = area_under(b, c), of_b = area_under(c, a), of_c = area_under(a, b);
    const int sides = side_of(b, c, of_a) + side_of(c, a, of_b) + side_of(a, b, of_c);
    if (sides != 3 && sides != -3) return T(-kForever);
    return start_ + fma(of_a, a.z, fma(of_b, b.z, of_c * c.z)) / (of_a + of_b + of_c);
  }

  const Bounds<T>* boxes_;
  const int *skips_, *first_triangles_;
  const Triangle<T>* triangles_;
  int box_count_;
  T start_;  // The line is at the finder's origin at this time.
  BoxFinder<T> finder_;
  Vec3<T> across_, up_, along_;
};

}  // namespace psim::kernel
