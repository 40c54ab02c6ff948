// This powder scatters once, either into Debye-Scherrer cones or incoherently.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/samples/transport.hpp"
#include "kernels/tables/search.hpp"

namespace psim::kernel {

// The lines are sorted by rising q. A line's macroscopic cross-section is its strength over the square of the
// speed (Squires, "Introduction to the theory of thermal neutron scattering", 3.103).
template <class T>
struct DebyeLines {
  Pooled<T> edges;  // Each line scatters this speed straight back, in m/s.
  Cumulative<T> strengths;
  Pooled<T> widths;  // These are the standard deviations of delta d / d. The list is empty if all are 0.

  // Returns how many lines can scatter a ray of that speed.
  template <class R, class Context>
  PSIM_FN R count_open(const R& speed, const Context& context) const {
    // The copies of a split ray lie side by side, and share one search.
    T last_speed = 0;
    T count = 0;
    const auto count_for = [&](T one) {
      if (one != last_speed) count = T(count_up_to(edges.in(context), edges.size, one));
      last_speed = one;
      return count;
    };
    return lane_by_lane(count_for, speed);
  }

  template <class R, class Context>
  PSIM_FN R strength_of(const R& open, const Context& context) const {
    return lane_by_lane([&](T count) { return strengths.sum_of_first(int(count), context); }, open);
  }

  // Picks one of the open lines in proportion to its strength, or the first line if none is open.
  template <class R, class Context>
  PSIM_FN R pick(const R& open, const R& uniform, const Context& context) const {
    return lane_by_lane([&](T count, T u) { return T(strengths.pick(int(count), u, context)); },
                        max(open, R(1)), uniform);
  }

  template <class R, class Context>
  PSIM_FN static R of_line(const Pooled<T>& table, const R& line, const Context& context) {
    return lane_by_lane([&](T index) { return table.in(context)[int(index)]; }, line);
  }

  // Returns the line's edge for one crystallite, whose d is drawn from the line's width.
  template <class R, class Context>
  PSIM_FN R draw_edge(const R& line, Ray<R>& ray, const Mask<R>& chosen, const Context& context) const {
    const R edge = of_line(edges, line, context);
    if (widths.size == 0) return edge;
    const Array<R, 4> u = ray.uniforms(context, chosen);
    return abs(edge * (T(1) + of_line(widths, line, context) * normals(u[0], u[1])[0]));
  }
};

// Rays are sent into only part of a cone: the arcs about the plane of the ray and `towards`.
template <class T>
struct ConeFocus {
  T sin_half_height;  // The arcs reach an angle of this sine from that plane. 0 takes the whole cone.
  int side;           // 1 takes only the arc on the side of `towards`, -1 only the other, and 0 both.
  bool flipped;       // This turns the arcs by a quarter of a turn.
  Vec3<T> towards;    // This is a unit vector, or 0 to use x (z for a ray that is nearer to x than to z).

  // Returns the share of the cone that the arcs cover.
  template <class R>
  PSIM_FN R turn(Vec3<R>& velocity, const R& speed, const R& sin_theta, const R& uniform) const {
    const R sine = sin_theta * T(2) * sqrt((T(1) - sin_theta) * (T(1) + sin_theta));
    R turns = uniform;
    R share(1);
    const Mask<R> has_arcs = sine >= R(sin_half_height);
    if (sin_half_height > 0 && any(has_arcs)) {
      const R arc = asin(sin_half_height / sine) * T(1 / kPi);
      const R half = only_if(uniform >= R(0.5), R(0.5));
      const R middle = (side == 0 ? half : R(side < 0 ? T(0.5) : T(0))) + (flipped ? T(0.25) : T(0));
      turns = select(has_arcs, arc * ((uniform - half) * T(2) - T(0.5)) + middle, uniform);
      share = select(has_arcs, arc * T(side == 0 ? 2 : 1), share);
    }
    const Vec3<R> normal = normal_to(velocity, speed);
    const R scale = sine * inverse_sqrt(dot(normal, normal));
    const SinCos<R> azimuth = sincos_turns(turns);
    velocity = velocity * (T(1) - square(sin_theta) * T(2)) +
               cross(normal, velocity) * (azimuth.cos * scale) + normal * (azimuth.sin * scale * speed);
    return share;
  }

  // Returns a normal, of any length, to the plane of the ray and `towards`.
  template <class R>
  PSIM_FN Vec3<R> normal_to(const Vec3<R>& velocity, const R& speed) const {
    const Vec3<R> normal = cross(velocity, towards.template as<R>());
    const Mask<R> is_along = dot(normal, normal) < square(speed) * T(1e-4);
    if (!any(is_along)) return normal;
    const R x = only_if(abs(velocity.x) < abs(velocity.z), R(1));
    return blend(is_along, cross(velocity, Vec3<R>{x, R(0), T(1) - x}), normal);
  }
};

// The three outcomes get these shares of the rays, whatever the cross-sections. The shares add up to 1.
template <class T>
struct PowderShares {
  T transmitted, incoherent, coherent;
};

template <class T>
struct PowderLaw {
  DebyeLines<T> lines;
  ConeFocus<T> focus;
  Aim<T> aim;         // Incoherent scattering is aimed from the origin.
  T incoherent;       // 1/m
  T absorption_rate;  // 1/s
  bool bragg_attenuates;
  PowderShares<T> shares;
};

template <class T, class Body>
struct Powder {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Body::kInPacks ? kMasked | kCostly : kCostly;
  enum Output : int { kType, kIType, kNeutronType, kTransfer, kFreePath };

  Transport<T, Body> transport;
  PowderLaw<T> law;

  // The point of scattering is uniform along the path, and the ray is left there with the weight that it
  // will have outside.
  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    Mask<R> stop_at_cavity(false);
    const auto path = transport.arrive(ray, context, stop_at_cavity);
    const Mask<R> meets = ray.alive() && path.in_material() > R(0);
    if (!any(meets)) return;
    const Shape<T>& shape = transport.shape;
    // Two concentric copies share a path that misses the cavity.
    Mask<R> shared(false);
    if (shape.hollow && any(stop_at_cavity))
      shared = stop_at_cavity && !shape.span_in(shape.inner, ray.position, ray.velocity).hit();
    const R duration = path.in_material() * select(shared, R(0.5), R(1));
    const R speed = length(ray.velocity);
    const R open = law.lines.count_open(speed, context);
    const R coherent_rate = law.lines.strength_of(open, context) / speed;
    const R incoherent_rate = speed * law.incoherent;
    const Rates<R> rates{law.bragg_attenuates ? incoherent_rate + coherent_rate : incoherent_rate,
                         R(law.absorption_rate)};

    const Array<R, 4> u = ray.uniforms(context, meets);
    const Mask<R> passes = meets && u[0] < R(law.shares.transmitted);
    const Mask<R> scatters = meets && !passes;
    const Mask<R> is_coherent = u[0] >= R(law.shares.transmitted + law.shares.incoherent);
    const Mask<R> diffuses = scatters && !is_coherent;
    const Mask<R> diffracts = scatters && is_coherent && coherent_rate > R(0);
    if (context.keeps_outputs) {
      ray.outputs[kFreePath] = only_if(meets, speed / rates.total());
      report(ray, passes, 't', 3, 1);
      report(ray, diffuses, 'i', 2, 2);
      report(ray, diffracts, 'c', 1, 3);
    }
    R inside = select(passes, duration, duration * u[1]);
    fly(ray, only_if(meets, select(passes && !shared, path.end(), path.time_at(inside))), context);
    ray.scatter(scatters);
    const R speed_there = context.has_gravity ? length(ray.velocity) : speed;
    R rate(0);  // This is the rate of the chosen outcome, divided by its chance.
    if (any(diffuses)) {
      const Aimed<R> aimed = law.aim.from(Vec3<R>{R(0), R(0), R(0)}, u[2], u[3]);
      ray.velocity = blend(diffuses, aimed.direction * speed_there, ray.velocity);
      rate = only_if(diffuses, incoherent_rate * aimed.solid_angle * (T(0.25 / kPi) / law.shares.incoherent));
    }
    if (any(diffracts)) {
      const R share =
          diffract(ray, diffracts, speed_there, law.lines.pick(open, u[2], context), u[3], context);
      rate = select(diffracts, coherent_rate * share * (1 / law.shares.coherent), rate);
    }
    ray.absorb(scatters && !(rate > R(0)));

    const Mask<R> leaves = scatters && ray.alive();
    if (any(leaves)) {
      const auto way_out = transport.path_ahead(ray, stop_at_cavity, context);
      inside += only_if(leaves, way_out.in_material());
      // Left in the wall, the ray would be attenuated again by the second copy.
      if (shape.concentric) fly(ray, only_if(leaves && stop_at_cavity, way_out.end()), context);
    }
    transport.limit_flight(ray, meets, passes, path);
    const R factor = select(passes, R(1 / law.shares.transmitted), rate * duration);
    ray.weight *= select(passes || leaves, factor * rates.transmission(inside), R(1));
  }

  // Returns the share of the cone that was sampled.
  template <class R, class Context>
  PSIM_FN R diffract(Ray<R>& ray, const Mask<R>& chosen, const R& speed, const R& line, const R& uniform,
                     Context& context) const {
    if (context.keeps_outputs) {
      const R mean_edge = law.lines.of_line(law.lines.edges, line, context);
      ray.outputs[kTransfer] = only_if(chosen, mean_edge * T(2 * kWavenumberPerSpeed));
    }
    const R edge = law.lines.draw_edge(line, ray, chosen, context);
    Vec3<R> velocity = ray.velocity;
    const R share = law.focus.turn(velocity, speed, edge / speed, uniform);
    ray.velocity = blend(chosen && edge <= speed, velocity, ray.velocity);
    return only_if(edge <= speed, share);
  }

  // McStas names the outcome in three ways.
  template <class R>
  PSIM_FN static void report(Ray<R>& ray, const Mask<R>& chosen, char type, int itype, int neutron_type) {
    ray.outputs[kType] += only_if(chosen, R(T(type)));
    ray.outputs[kIType] += only_if(chosen, R(T(itype)));
    ray.outputs[kNeutronType] += only_if(chosen, R(T(neutron_type)));
  }
};

}  // namespace psim::kernel
