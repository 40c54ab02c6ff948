// A mosaic crystal has secondary extinction, incoherent scattering and multiple scattering.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/diffraction/lattice.hpp"
#include "kernels/diffraction/orientation.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/monitors/fixed.hpp"
#include "kernels/samples/transport.hpp"
#include "kernels/xray/dispersion.hpp"
#include "kernels/xray/optical_constants.hpp"
#include "kernels/xray/polarisation.hpp"

namespace psim::kernel {

// In a thick crystal of narrow mosaic a ray can wander between two reflections for very long. From the first
// of these orders on, absorption ends a ray rather than lowering its weight, which stops nearly all walks.
inline constexpr int kWeightedCrystalOrders = 20;
inline constexpr int kMostCrystalOrders = 200000;

template <class T>
struct CrystalLaw {
  ReciprocalLattice<T> lattice;
  LatticeOrientation<T> orientation;
  T incoherent;       // 1/m
  T absorption_rate;  // 1/s
  T transmitted;      // This share of the rays does not scatter at all. It is negative for the natural share.
  int bragg_orders;   // After this many scatterings, only incoherent ones follow.
  OpticalConstants<T> material;  // For X-rays, this takes the place of absorption_rate.
  LatticeDispersion<T> dispersion;
};

template <class T, class Body, class ForPhotons = Fixed<false>>
struct SingleCrystal {
  static constexpr const char* kHeader = __FILE__;

  enum Output : int { kLastEvent, kFirstEvent };

  // Holds the lattice's orientation and cross-sections for a ray on one path.
  struct Encounter {
    Rotation<T> frame;  // This is the lattice's frame.
    Vec3<T> k;          // The wavevector is in that frame, in 1/angstrom.
    T bragg;            // 1/m
    Rates<T> rates;
  };

  Transport<T, Body> transport;
  CrystalLaw<T> law;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    RepeatedSearch<T> search;
    trace_with(search, ray, context);
  }

  // The ray is left where it last scattered, or else where it enters.
  template <class Search, class Context>
  PSIM_FN void trace_with(Search& search, Ray<T>& ray, Context& context) const {
    ray.outputs = {};
    bool stop_at_cavity = false;
    auto path = transport.arrive(ray, context, stop_at_cavity);
    for (int steps = 0; path.in_material() > 0; ++steps) {
      const int order = ForPhotons::kValue ? ray.scattered : steps;
      if (steps == kMostCrystalOrders) return ray.lose(true, kLoopLimit);
      const Encounter encounter = meet(path, order, search, ray, context);
      if (order > 0 && order == transport.max_order) {
        ray.weight *= encounter.rates.transmission(path.in_material());
        return;
      }
      if (!scatter_along(path, encounter, order, search, ray, context)) return;
      path = transport.path_ahead(ray, false, context);
    }
  }

  // Beyond `bragg_orders` the reflections only attenuate.
  template <class Path, class Search, class Context>
  PSIM_FN Encounter meet(const Path& path, int order, Search& search, Ray<T>& ray, Context& context) const {
    const T speed = length(ray.velocity);
    const Rotation<T> frame = law.orientation.at(ray.position + ray.velocity * path.time_at(0), ray, context);
    const Vec3<T> k = frame(ray.velocity) *
                      (ForPhotons::kValue ? ray.wavenumber * T(1 / kLightSpeed) : T(kWavenumberPerSpeed));
    T absorption_rate = law.absorption_rate;
    if constexpr (ForPhotons::kValue) {
      absorption_rate = law.material.at(photon_energy(ray), context).attenuation * speed;
      if (order >= law.bragg_orders)
        return {frame,
                k,
                0,
                {law.incoherent * speed, absorption_rate + extinction(frame, k, ray, context) * speed}};
    }
    const T all = search.cross_section(law.lattice, k, order, context, factors_for(ray, context));
    const T bragg = order < law.bragg_orders ? all : T(0);
    return {frame, k, bragg, {(bragg + law.incoherent) * speed, absorption_rate + (all - bragg) * speed}};
  }

  template <class Context>
  PSIM_FN auto factors_for(const Ray<T>& ray, const Context& context) const {
    if constexpr (ForPhotons::kValue) {
      return law.dispersion.at(photon_energy(ray), context);
    } else {
      return Unscaled{};
    }
  }

  // Returns the cross-section of the reflections in 1/m, for the photon's own polarisation.
  template <class Context>
  PSIM_FN T extinction(const Rotation<T>& frame, const Vec3<T>& k, const Ray<T>& ray,
                       const Context& context) const {
    const auto dispersed = factors_for(ray, context);
    const auto polarised = [&](int point) {
      const Vec3<T> in = photon_direction(ray),
                    out = frame.inverse()(normalized(k - law.lattice.points.in(context)[point].tau));
      return dispersed(point) * polarised_share(ray, in, out, thomson_shares(in, out));
    };
    return RepeatedSearch<T>().cross_section(law.lattice, k, 0, context, polarised);
  }

  // Returns whether the ray has scattered and goes on.
  template <class Path, class Search, class Context>
  PSIM_FN bool scatter_along(const Path& path, const Encounter& encounter, int order, Search& search,
                             Ray<T>& ray, Context& context) const {
    const T duration = path.in_material();
    const T speed = length(ray.velocity);
    const auto& [frame, k, bragg, rates] = encounter;
    const T interacting = rates.interaction(duration);
    const bool forced = order == 0 && law.transmitted >= 0;
    const T chance = forced ? 1 - law.transmitted : interacting;
    const Array<T, 4> u = ray.uniforms(context);
    if (u[0] >= chance) {
      if (forced) ray.weight *= rates.transmission(duration) / law.transmitted;
      fly(ray, path.time_at(0), context);
      ray.start_flight();
      // With `powder` or `PG`, scripts find the last scattering, as they do in McStas.
      if (order == 0 || law.orientation.texture == 0) report(ray, order, 't', 1);
      return false;
    }
    ray.scatter(true);
    const bool weighted = order < kWeightedCrystalOrders;
    const T outcome = u[1] * (weighted ? rates.scattering : rates.total());
    if (!(outcome < rates.scattering)) {
      ray.absorb(true);
      return false;
    }
    if (weighted) ray.weight *= rates.albedo() * interacting / chance;
    fly(ray, path.time_at(min(rates.duration_for(interacting * stretched(u[0], chance)), duration)), context);
    ray.start_flight();
    Vec3<T> direction;
    if (outcome < bragg * speed) {
      const int point = search.pick(law.lattice, k, u[2] * bragg, context, factors_for(ray, context));
      const Vec3<T> tau = law.lattice.points.in(context)[point].tau;
      direction = frame.inverse()(law.lattice.spot.reflect(k, tau, ray.uniforms(context)));
      if constexpr (ForPhotons::kValue) {
        if (!reflects_photon(ray, direction, u[3], context)) return true;
      }
      report(ray, order, 'c', 3);
    } else {
      direction = aim_anywhere(u[2], u[3]).direction;
      if constexpr (ForPhotons::kValue) ray.spin = {};
      report(ray, order, 'i', 2);
    }
    ray.velocity = direction * length(ray.velocity);
    return true;
  }

  // The cross-sections lack the polarisation factor. So a photon reflects only by that chance, and otherwise
  // goes on as if nothing had happened.
  template <class Context>
  PSIM_FN static bool reflects_photon(Ray<T>& ray, const Vec3<T>& out, T uniform, const Context& context) {
    const Vec3<T> in = photon_direction(ray);
    if (uniform >= polarised_share(ray, in, out, thomson_shares(in, out))) {
      --ray.scattered;
      return false;
    }
    deflect_photon<T>(ray, true, in, out, thomson_shares(in, out), context);
    return true;
  }

  PSIM_FN static void report(Ray<T>& ray, int order, char letter, int number) {
    ray.outputs[kLastEvent] = T(letter);
    if (order == 0) ray.outputs[kFirstEvent] = T(number);
  }
};

}  // namespace psim::kernel
