// A powder that scatters once: into Debye-Scherrer cones, or incoherently.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/samples/transport.hpp"
#include "kernels/tables/search.hpp"

namespace psim::kernel {

// By rising q. A line's macroscopic cross-section is its strength over the square of the speed (Squires,
// "Introduction to the theory of thermal neutron scattering", 3.103).
template <class T>
struct DebyeLines {
  Pooled<T> edges;  // m/s: the speed that the line scatters straight back
  Cumulative<T> strengths;
  Pooled<T> widths;  // standard deviations of delta d / d; empty if all are 0
};

// The part of a cone into which rays are sent: arcs about the plane of the ray and `towards`.
template <class T>
struct ConeFocus {
  T sin_half_height;  // of the angle that the arcs reach from that plane; 0 for the whole cone
  int side;           // 1 for only the arc on the side of `towards`, -1 for only the other, 0 for both
  bool flipped;       // turns the arcs by a quarter
  Vec3<T> towards;    // a unit vector; or 0 for x, and z for a ray nearer to x than to z

  // Returns the share of the cone that the arcs cover.
  PSIM_FN T turn(Vec3<T>& velocity, T speed, T sin_theta, T uniform) const {
    const T sine = 2 * sin_theta * sqrt((1 - sin_theta) * (1 + sin_theta));
    T turns = uniform;
    T share = 1;
    if (sin_half_height > 0 && sin_half_height <= sine) {
      const T arc = asin(sin_half_height / sine) * T(1 / kPi);
      const bool far_half = uniform >= T(0.5);
      const bool opposite = side == 0 ? far_half : side < 0;
      turns = arc * (2 * uniform - (far_half ? T(1.5) : T(0.5))) + (opposite ? T(0.5) : T(0)) +
              (flipped ? T(0.25) : T(0));
      share = side == 0 ? 2 * arc : arc;
    }
    const Vec3<T> forward = velocity * (1 / speed);
    Vec3<T> normal = cross(forward, towards);
    if (dot(normal, normal) < T(1e-4)) {
      normal = cross(forward, abs(forward.x) < abs(forward.z) ? Vec3<T>{1, 0, 0} : Vec3<T>{0, 0, 1});
    }
    normal = normalized(normal);
    const SinCos<T> azimuth = sincos_turns(turns);
    velocity = velocity * (1 - 2 * sin_theta * sin_theta) +
               (cross(normal, forward) * azimuth.cos + normal * azimuth.sin) * (sine * speed);
    return share;
  }
};

// How the rays are shared among the three outcomes, whatever the cross-sections. They add up to 1.
template <class T>
struct PowderShares {
  T transmitted, incoherent, coherent;
};

template <class T>
struct PowderLaw {
  DebyeLines<T> lines;
  ConeFocus<T> focus;
  Aim<T> aim;         // of incoherent scattering, from the origin
  T incoherent;       // 1/m
  T absorption_rate;  // 1/s
  bool bragg_attenuates;
  PowderShares<T> shares;
};

template <class T, class Body>
struct Powder {
  enum Output : int { kType, kIType, kNeutronType, kTransfer, kFreePath };

  Transport<T, Body> transport;
  PowderLaw<T> law;

  // The point of scattering is uniform along the path, and the ray is left there with the weight that it
  // will have outside.
  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.outputs = {};
    bool stop_at_cavity = false;
    const auto path = transport.arrive(ray, context, stop_at_cavity);
    if (!(path.in_material() > 0)) return;
    const Shape<T>& shape = transport.shape;
    // Two concentric copies share a path that misses the cavity.
    const bool shared =
        stop_at_cavity && shape.hollow && !shape.span_in(shape.inner, ray.position, ray.velocity).hit();
    const T duration = path.in_material() * (shared ? T(0.5) : T(1));
    const T speed = length(ray.velocity);
    const int open = count_up_to(law.lines.edges.in(context), law.lines.edges.size, speed);
    const T coherent_rate = law.lines.strengths.sum_of_first(open, context) / speed;
    const T incoherent_rate = law.incoherent * speed;
    const Rates<T> rates{incoherent_rate + (law.bragg_attenuates ? coherent_rate : T(0)),
                         law.absorption_rate};
    ray.outputs[kFreePath] = speed / rates.total();

    const Array<T, 4> u = ray.uniforms(context);
    if (u[0] < law.shares.transmitted) {
      report(ray, 't', 3, 1);
      ray.weight *= rates.transmission(duration) / law.shares.transmitted;
      return fly(ray, shared ? path.time_at(duration) : path.end(), context);
    }
    const bool is_coherent = u[0] >= law.shares.transmitted + law.shares.incoherent;
    const T way_in = duration * u[1];
    fly(ray, path.time_at(way_in), context);
    ray.scatter(true);
    T rate = 0;  // of the chosen outcome, over its chance
    if (!is_coherent) {
      report(ray, 'i', 2, 2);
      const Aimed<T> aimed = law.aim.from({0, 0, 0}, u[2], u[3]);
      ray.velocity = aimed.direction * length(ray.velocity);
      rate = incoherent_rate * aimed.solid_angle * T(0.25 / kPi) / law.shares.incoherent;
    } else if (coherent_rate > 0) {
      report(ray, 'c', 1, 3);
      const int line = law.lines.strengths.pick(open, u[2], context);
      rate = coherent_rate * diffract(ray, line, u[3], context) / law.shares.coherent;
    }
    if (!(rate > 0)) return ray.absorb(true);

    const auto way_out = transport.carving.passage(
        shape, ray, shape.span_in(shape.outer, ray.position, ray.velocity), T(0), stop_at_cavity, context);
    ray.weight *= rate * duration * rates.transmission(way_in + way_out.in_material());
    // Left in the wall, the ray would be attenuated again by the second copy.
    if (stop_at_cavity) fly(ray, way_out.end(), context);
  }

  // Returns the share of the cone that was sampled.
  template <class Context>
  PSIM_FN T diffract(Ray<T>& ray, int line, T uniform, Context& context) const {
    T edge = law.lines.edges.in(context)[line];
    ray.outputs[kTransfer] = edge * T(2 * kWavenumberPerSpeed);
    if (law.lines.widths.size > 0) {
      const Array<T, 4> u = ray.uniforms(context);
      edge = abs(edge * (1 + law.lines.widths.in(context)[line] * normals(u[0], u[1])[0]));
    }
    const T speed = length(ray.velocity);
    return edge <= speed ? law.focus.turn(ray.velocity, speed, edge / speed, uniform) : T(0);
  }

  // McStas names the outcome in three ways.
  PSIM_FN static void report(Ray<T>& ray, char type, int itype, int neutron_type) {
    ray.outputs[kType] = T(type);
    ray.outputs[kIType] = T(itype);
    ray.outputs[kNeutronType] = T(neutron_type);
  }
};

}  // namespace psim::kernel
