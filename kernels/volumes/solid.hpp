// A solid is a box, cylinder, sphere, cone or mesh at some place, from which volumes are made.
#pragma once

#include "kernels/geometry/mesh.hpp"
#include "kernels/volumes/features.hpp"

namespace psim::kernel {

// Says where one frame stands in another.
template <class T>
struct Pose {
  Vec3<T> origin;
  Rotation<T> rotation;
  bool is_turned;

  PSIM_FN Vec3<T> direction_in(const Vec3<T>& outer) const { return is_turned ? rotation(outer) : outer; }
  PSIM_FN Vec3<T> point_in(const Vec3<T>& outer) const { return direction_in(outer - origin); }
  PSIM_FN Vec3<T> direction_out(const Vec3<T>& inner) const {
    return is_turned ? rotation.inverse()(inner) : inner;
  }
};

// A straight flight shares these reciprocals among all the solids that are not turned.
template <class T>
struct StraightFlight {
  BoxFinder<T> finder;  // Its origin is where the flight starts.
  BoxFinder<float> rough_finder;
  Vec3<T> velocity;
  T level_slowness2;  // This is one over the square of the speed in the x-z plane.

  PSIM_FN static StraightFlight from(const Vec3<T>& position, const Vec3<T>& velocity) {
    const BoxFinder<T> finder = BoxFinder<T>::along(position, velocity);
    return {finder,
            {position.template as<float>(), finder.slowness.template as<float>()},
            velocity,
            one_over(max(velocity.x * velocity.x + velocity.z * velocity.z, T(1e-20)))};
  }
};

// Says whether a straight flight is inside something just after a given time, and until when that holds.
template <class T>
struct Presence {
  bool inside;
  T until;
};

// A cylinder or a cone has the side and the two faces along y. A sphere or a mesh has only the side.
enum Face : int { kPlusX, kMinusX, kPlusY, kMinusY, kPlusZ, kMinusZ, kCut, kFaces, kSide = kPlusX };

template <class T>
struct NearestFace {
  T distance;
  Vec3<T> normal;  // This unit vector may point inwards or outwards.
  int face;
};

enum class SolidForm : int { kBox, kCylinder, kSphere, kTaperedBox, kCone, kMesh };

// The solid is centred on the origin of its pose, unless it is a mesh. Cylinders and cones stand along y.
template <class T>
struct PlacedSolid {
  Pose<T> pose;
  Vec3<T> half;  // These are the half sizes through the centre, with any radius in x.
  // A box's half width and half height grow so fast along z. A cone's radius grows by slope_x along y.
  T slope_x, slope_y;
  SolidForm form;
  bool is_upright;  // A cylinder's axis is then that of y in the outer frame too.
  Pooled<Mesh<T>> mesh;

  template <class Features, class Context>
  PSIM_FN Presence<T> presence(const StraightFlight<T>& flight, T after, const Context& context) const {
    const Vec3<T> offset = flight.finder.origin - pose.origin;
    if (form == SolidForm::kCylinder && is_upright)
      return presence_in(span_if_upright(offset, flight), after);
    if (form == SolidForm::kBox && !pose.is_turned)
      return presence_in(BoxFinder<T>{offset, flight.finder.slowness}.span_in({-half, half}), after);
    const Vec3<T> r = pose.direction_in(offset), v = pose.direction_in(flight.velocity);
    if (has<Features>(kMeshSolids) && form == SolidForm::kMesh) {
      // The line is inside where an odd number of crossings lie ahead.
      Presence<T> found{false, T(kForever)};
      MeshLine<T>(*mesh.in(context), r, v, context).for_each_crossing(after, T(kForever), [&](T time, int) {
        found = {!found.inside, min(found.until, time)};
      });
      return found;
    }
    return presence_in(convex_span<Features>(r, v), after);
  }

  // The velocity serves to find a mesh's triangle.
  template <class Features, class Context>
  PSIM_FN NearestFace<T> nearest_face(const Vec3<T>& position, const Vec3<T>& velocity,
                                      const Context& context) const {
    const Vec3<T> r = pose.point_in(position);
    const NearestFace<T> found = has<Features>(kMeshSolids) && form == SolidForm::kMesh
                                     ? nearest_triangle(r, pose.direction_in(velocity), context)
                                     : outermost_face(r);
    return {abs(found.distance), pose.direction_out(found.normal), found.face};
  }

  // Returns the face of a convex solid beyond which a point lies furthest, with a negative distance inside.
  PSIM_FN NearestFace<T> outermost_face(const Vec3<T>& r) const {
    if (form == SolidForm::kSphere) return {length(r) - half.x, normalized(r), kSide};
    NearestFace<T> found{-T(kForever), {}, kSide};
    const auto consider = [&](T beyond, const Vec3<T>& outward, int face) {
      const T scale = inverse_sqrt(dot(outward, outward));
      if (beyond * scale > found.distance) found = {beyond * scale, outward * scale, face};
    };
    const Vec3<T> sign{copysign(T(1), r.x), copysign(T(1), r.y), copysign(T(1), r.z)};
    if (form == SolidForm::kCylinder || form == SolidForm::kCone) {
      const T aside = max(sqrt(r.x * r.x + r.z * r.z), T(1e-15));
      consider(abs(r.y) - half.y, {0, sign.y, 0}, r.y > 0 ? kPlusY : kMinusY);
      consider(aside - half.x - slope_x * r.y, {aside > T(1e-15) ? r.x / aside : T(1), -slope_x, r.z / aside},
               kSide);
    } else {
      consider(abs(r.x) - half.x - slope_x * r.z, {sign.x, 0, -slope_x}, r.x > 0 ? kPlusX : kMinusX);
      consider(abs(r.y) - half.y - slope_y * r.z, {0, sign.y, -slope_y}, r.y > 0 ? kPlusY : kMinusY);
      consider(abs(r.z) - half.z, {0, 0, sign.z}, r.z > 0 ? kPlusZ : kMinusZ);
    }
    return found;
  }

 private:
  PSIM_FN static Presence<T> presence_in(const Span<T>& span, T after) {
    if (!span.hit() || span.leave <= after) return {false, T(kForever)};
    return {span.enter <= after, span.enter <= after ? span.leave : span.enter};
  }

  PSIM_FN Span<T> span_if_upright(const Vec3<T>& r, const StraightFlight<T>& flight) const {
    const Vec3<T>& v = flight.velocity;
    const T middle = -(r.x * v.x + r.z * v.z) * flight.level_slowness2;
    const T depth2 = square(half.x) - square(r.x + v.x * middle) - square(r.z + v.z * middle);
    if (!(depth2 > 0)) return {0, 0};
    const T reach = sqrt(depth2 * flight.level_slowness2);
    return overlap({middle - reach, middle + reach},
                   BoxFinder<T>::span_between(-half.y - r.y, half.y - r.y, flight.finder.slowness.y));
  }

  template <class Features>
  PSIM_FN Span<T> convex_span(const Vec3<T>& r, const Vec3<T>& v) const {
    if (form == SolidForm::kBox) return span_in_box(r, v, half);
    if constexpr (has<Features>(kTaperedSolids)) {
      if (form == SolidForm::kCone) return overlap(span_in_cone(r, v), span_in_slab(r.y, v.y, half.y));
      if (form == SolidForm::kTaperedBox) {
        const Span<T> across = span_in_wedge(r.x, v.x, half.x + slope_x * r.z, slope_x * v.z);
        const Span<T> up = span_in_wedge(r.y, v.y, half.y + slope_y * r.z, slope_y * v.z);
        return overlap(overlap(across, up), span_in_slab(r.z, v.z, half.z));
      }
    }
    // A cylinder's side is a sphere's with y left out.
    const T along = form == SolidForm::kSphere ? 1 : 0;
    const Span<T> round = span_in_sphere<T>({r.x, r.y * along, r.z}, {v.x, v.y * along, v.z}, half.x);
    return form == SolidForm::kSphere || !round.hit() ? round
                                                      : overlap(round, span_in_slab(r.y, v.y, half.y));
  }

  // Returns when |place + speed t| is below half + growth t.
  PSIM_FN static Span<T> span_in_wedge(T place, T speed, T half, T growth) {
    const auto while_positive = [](T value, T change) {
      const T time = -value * one_over(change);
      return unless_parallel<T>(change == 0, value > 0,
                                change > 0 ? Span<T>{time, T(kForever)} : Span<T>{T(-kForever), time});
    };
    return overlap(while_positive(half - place, growth - speed),
                   while_positive(half + place, growth + speed));
  }

  // The cone is endless here. Working from the point nearest to its centre keeps it sharp from far away.
  PSIM_FN Span<T> span_in_cone(const Vec3<T>& position, const Vec3<T>& v) const {
    const T nearest = -dot(position, v) * one_over(dot(v, v));
    const Vec3<T> r = position + v * nearest;
    const T radius = half.x + slope_x * r.y, growth = slope_x * v.y;
    const T a = v.x * v.x + v.z * v.z - growth * growth;
    const T b = r.x * v.x + r.z * v.z - radius * growth;
    const T c = r.x * r.x + r.z * r.z - radius * radius;
    const T discriminant = b * b - a * c;
    if (a > 0 && discriminant <= 0) return {0, 0};
    const T q = -(b + copysign(sqrt(max(discriminant, T(0))), b));
    // A line along the cone's surface meets it once, and the other root lies at infinity.
    const T one = a != 0 ? q / a : -copysign(T(kForever), q), other = q != 0 ? c / q : one;
    const Span<T> roots{nearest + min(one, other), nearest + max(one, other)};
    if (a > 0) return roots;
    // A steep line also passes through the mirror image of the cone, beyond its tip.
    return growth > 0 ? Span<T>{roots.leave, T(kForever)} : Span<T>{T(-kForever), roots.enter};
  }

  template <class Context>
  PSIM_FN NearestFace<T> nearest_triangle(const Vec3<T>& r, const Vec3<T>& v, const Context& context) const {
    const Mesh<T>& surface = *mesh.in(context);
    constexpr T kReach = T(1e-3);  // m
    const T reach = kReach * inverse_sqrt(dot(v, v));
    NearestFace<T> found{T(kForever), {}, kSide};
    MeshLine<T>(surface, r, v, context).for_each_crossing(-reach, reach, [&](T time, int index) {
      const Triangle<T>& triangle = surface.triangles.in(context)[index];
      const Vec3<T> normal = normalized(cross(triangle.b - triangle.a, triangle.c - triangle.a));
      const T distance = abs(time * dot(v, normal));
      if (distance < found.distance) found = {distance, normal, kSide};
    });
    return found;
  }
};

}  // namespace psim::kernel
