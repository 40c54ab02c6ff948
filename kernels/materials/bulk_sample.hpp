// A bulk sample is a convex body in which rays scatter as often as neutrons would.
#pragma once

#include "kernels/materials/isotropic_material.hpp"
#include "kernels/samples/transport.hpp"

namespace psim::kernel {

enum class AbsorptionMode : int { kNone, kByWeight, kByChance };

template <class T>
struct BulkBody {
  Transport<T> transport;  // Only its shape is used.
  AbsorptionMode absorption;
  bool scatters_again;

  template <class Law, class Context>
  PSIM_FN void trace(Law& law, Ray<T>& ray, Context& context) const {
    // A neutron takes some ten thousand steps to be absorbed in heavy water.
    constexpr int kMostScatterings = 1000000;
    bool stop_at_cavity = false;
    const Passage<T> first = transport.arrive(ray, context, stop_at_cavity);
    if (!(first.in_material() > 0)) return;
    fly(ray, first.start, context);
    ray.start_flight();
    T to_surface = first.in_material();
    for (int order = 0;; ++order) {
      if (order == kMostScatterings) return ray.lose(true, kLoopLimit);
      const Rates<T> rates = law.rates(ray, context);
      const bool may_scatter = order == 0 || scatters_again;
      const T scattering = may_scatter ? rates.scattering : T(0);
      const T rate = scattering + (absorption == AbsorptionMode::kByChance ? rates.absorption : T(0));
      const Array<T, 4> u = ray.uniforms(context);
      const T depth = -log(u[0]);
      const bool interacts = depth < rate * to_surface;
      const T duration = interacts ? depth / rate : to_surface;
      fly(ray, duration, context);
      const T fading = (rates.scattering - scattering) +
                       (absorption == AbsorptionMode::kByWeight ? rates.absorption : T(0));
      ray.weight *= exp(-fading * duration);
      if (!interacts) break;
      const T share = scattering / rate;
      if (u[1] >= share) return ray.absorb(true);
      ray.weight *= law.scatter(ray, context, {{stretched(u[1], share), u[2], u[3]}});
      if (!ray.alive()) return;
      ray.scatter(true);
      to_surface =
          max(transport.shape.span_in(transport.shape.outer, ray.position, ray.velocity).leave, T(0));
    }
    ray.start_flight(ray.scattered > 0);
  }
};

template <class T>
struct BulkSample {
  static constexpr const char* kHeader = __FILE__;

  BulkBody<T> body;
  IsotropicMaterial<T> material;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    body.trace(material, ray, context);
  }
};

}  // namespace psim::kernel
