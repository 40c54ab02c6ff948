#pragma once

#include "kernels/guides/guide.hpp"

namespace psim::kernel {

// The centre line of a ray's channel is at offset + slope z.
template <class R>
struct Channel {
  R offset, slope;

  PSIM_FN Motion<R> within(const Motion<R>& across, const Motion<R>& along) const {
    return {across.place - offset - slope * along.place, across.speed - slope * along.speed,
            across.acceleration - slope * along.acceleration};
  }
};

// Divides one direction into equal channels.
template <class T>
struct Channels {
  T count;
  T pitch, pitch_slope;  // These are the distance between channel centres, and its change with z.
  T half, half_slope;    // These are the half-width of the whole guide, and its change with z.
  T chamfer;             // The chamfer runs along each edge of the mirrors that span this direction.

  template <class R>
  PSIM_FN R half_at(const R& z) const {
    return z * half_slope + half;
  }

  template <class R>
  PSIM_FN R number_at(const R& place, const R& z) const {
    return count == 1 ? R(0) : floor(place / (z * pitch_slope + pitch) + count / 2) - (count - 1) / 2;
  }

  // Numbers count from the middle.
  template <class R>
  PSIM_FN Channel<R> numbered(const R& number) const {
    return {number * pitch, number * pitch_slope};
  }

  template <class R>
  PSIM_FN Mask<R> on_chamfer(const R& place, const R& z) const {
    return abs(place) > half_at(z) - chamfer && Mask<R>(chamfer > 0);
  }
};

// This guide may have channels, wavy mirrors, chamfered joints, a gravity of its own, and a rotation that
// makes it a straight Fermi chopper.
template <class T, class Lining>
struct ChannelledGuide {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kBounces | kCostly;
  enum Note : int { kColumn, kRow, kSine, kCosine };

  Duct<T> duct;  // The duct is one channel, about its centre line.
  Channels<T> columns, rows;
  typename Lining::template Coatings<T> coatings;
  T element_length, joint_chamfer;
  T pitch_waviness, side_roll_waviness,
      lid_roll_waviness;  // These are standard deviations of the mirrors' tilt, in radians.
  T frequency, phase;     // Both count in turns.
  GuideVariant manner;
  bool has_own_gravity;
  Vec3<T> own_gravity;

  template <class R, class Context>
  PSIM_FN Mask<R> enter(Ray<R>& ray, Context& context) const {
    if (manner == kNoGuide) return Mask<R>(false);
    const Surroundings<T> here = inside_for(context);
    if (is_turned()) {
      // The package is taken to stand still at its angle when the ray passes its centre. Either end may lead.
      const R turns = frequency * (ray.time + (duct.length / 2 - ray.position.z) / ray.velocity.z) + phase;
      const SinCos<R> angle = sincos_turns(turns - floor(turns * T(2) + T(0.5)) * T(0.5));
      ray.outputs[kSine] = angle.sin;
      ray.outputs[kCosine] = angle.cos;
      turn(ray, angle.sin, angle.cos);
      stop_if_past_entrance(ray);
    }
    fly_into_duct(ray, duct, manner, here);
    const R z = ray.position.z;
    const Mask<R> inside = abs(ray.position.x) < columns.half_at(z) && abs(ray.position.y) < rows.half_at(z);
    ray.scatter(inside || Mask<R>(manner == kStopsAtLastWall));
    ray.absorb(!inside);
    ray.outputs[kColumn] = columns.number_at(ray.position.x, z);
    ray.outputs[kRow] = rows.number_at(ray.position.y, z);
    const auto motions = motions_in_channel(ray, here);
    ray.absorb(abs(motions[0].place) > duct.sides.half_at(z) || abs(motions[1].place) > duct.lids.half_at(z));
    return ray.alive() && ray.velocity.z > R(0) && duct.meets_wall(motions, here);
  }

  template <class R, class Context>
  PSIM_FN Mask<R> bounce(Ray<R>& ray, Context& context, const Mask<R>& going) const {
    const Surroundings<T> here = inside_for(context);
    Impact<R> impact = duct.next_impact(motions_in_channel(ray, here), here, going);
    fly(ray, impact.time, here);
    if (joint_chamfer > 0 || columns.chamfer > 0 || rows.chamfer > 0) {
      ray.absorb(impact.happens && on_chamfer(ray.position, impact.upright));
      impact.happens = impact.happens && ray.alive();
    }
    const R lean =
        select(impact.upright, duct.sides.slope + impact.side * columns.numbered(ray.outputs[kColumn]).slope,
               duct.lids.slope + impact.side * rows.numbered(ray.outputs[kRow]).slope);
    return reflect(ray, here, impact, lean) && duct.meets_wall(motions_in_channel(ray, here), here);
  }

  template <class R, class Context>
  PSIM_FN void leave(Ray<R>& ray, Context& context) const {
    if (manner == kGoesToExit) fly_to_exit(ray, duct, inside_for(context));
    if (manner != kNoGuide && is_turned()) turn(ray, -ray.outputs[kSine], ray.outputs[kCosine]);
  }

  PSIM_FN bool is_turned() const { return frequency != 0 || phase != 0; }

  template <class Context>
  PSIM_FN Surroundings<T> inside_for(const Context& context) const {
    return {context.key, context.has_gravity || has_own_gravity,
            context.has_gravity ? context.gravity : own_gravity, context.numbers, context.integers};
  }

  template <class R>
  PSIM_FN Array<Motion<R>, 3> motions_in_channel(const Ray<R>& ray, const Surroundings<T>& here) const {
    auto motions = motions_of(ray, here);
    if (columns.count > 1) motions[0] = columns.numbered(ray.outputs[kColumn]).within(motions[0], motions[2]);
    if (rows.count > 1) motions[1] = rows.numbered(ray.outputs[kRow]).within(motions[1], motions[2]);
    return motions;
  }

  template <class R>
  PSIM_FN void turn(Ray<R>& ray, const R& sine, const R& cosine) const {
    const auto turned = [&](const Vec3<R>& v) {
      return Vec3<R>{cosine * v.x + sine * v.z, v.y, cosine * v.z - sine * v.x};
    };
    const Vec3<R> centre{R(0), R(0), R(duct.length / 2)};
    ray.position = turned(ray.position - centre) + centre;
    ray.velocity = turned(ray.velocity);
  }

  // A package that stands across the beam has rays beyond the plane of its entrance, by no fault of the
  // instrument's. Only those whose line leads back through the entrance show an overlap.
  template <class R>
  PSIM_FN void stop_if_past_entrance(Ray<R>& ray) const {
    const R z = ray.position.z;
    const Mask<R> came_in =
        abs(ray.position.x * ray.velocity.z - z * ray.velocity.x) < ray.velocity.z * columns.half;
    ray.absorb(z > R(0) && !came_in);
    ray.lose(z > max(ray.free_time * ray.velocity.z, R(0)) + T(kEntranceTolerance), kPastEntrance);
  }

  template <class R>
  PSIM_FN Mask<R> on_chamfer(const Vec3<R>& place, const Mask<R>& upright) const {
    const R along = place.z - floor(place.z / element_length) * element_length;
    const Mask<R> on_joint = abs(along - element_length / 2) > R(element_length / 2 - joint_chamfer);
    return (on_joint && Mask<R>(joint_chamfer > 0)) || (upright && rows.on_chamfer(place.y, place.z)) ||
           (!upright && columns.on_chamfer(place.x, place.z));
  }

  // `lean` is how fast the wall moves outwards with z. Directions are written as (outwards, along the wall's
  // width, z) until the end. Says which rays go on.
  template <class R>
  PSIM_FN Mask<R> reflect(Ray<R>& ray, const Surroundings<T>& here, const Impact<R>& impact,
                          const R& lean) const {
    const Vec3<R> flat{R(1), R(0), -lean};
    Vec3<R> normal = flat;
    if (pitch_waviness > 0 || side_roll_waviness > 0 || lid_roll_waviness > 0) {
      const auto uniform = ray.uniforms(here, impact.happens);
      const auto tilt = normals(uniform[0], uniform[1]);
      const R roll = tilt[1] * select(impact.upright, R(side_roll_waviness), R(lid_roll_waviness));
      const R pitch = tilt[0] * pitch_waviness;  // Both angles are so small that they equal their tangents.
      normal = {T(1) + lean * pitch, roll, pitch - lean};
    }
    normal = normalized(normal);
    const auto placed = [&](const Vec3<R>& v) {
      return Vec3<R>{select(impact.upright, v.x * impact.side, v.y),
                     select(impact.upright, v.y, v.x * impact.side), v.z};
    };
    const R normal_speed = only_if(impact.happens, dot(ray.velocity, placed(normal)));
    ray.velocity = blend(impact.happens, ray.velocity - placed(normal) * (normal_speed * T(2)), ray.velocity);
    // A steep facet may send the ray on into the wall.
    const Mask<R> astray = dot(ray.velocity, placed(flat)) > R(0) || ray.velocity.z <= R(0);
    return weigh_reflection(ray, coatings, impact, normal_speed, astray, here);
  }
};

}  // namespace psim::kernel
