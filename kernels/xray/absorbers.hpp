// These bodies attenuate X-rays, and follow none of those that they scatter.
#pragma once

#include "kernels/samples/transport.hpp"
#include "kernels/xray/lenses.hpp"

namespace psim::kernel {

template <class T, class Body>
struct XrayFilter {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Body::kInPacks ? kMasked | kCostly : kCostly;

  Transport<T, Body> transport;
  OpticalConstants<T> material;
  bool refracts;
  T fixed_delta;  // Unless this is 0, it replaces the material's.

  // Refracts the rays that are on the solid's surface. A ray that starts within the solid is not.
  template <class R>
  PSIM_FN void refract(Ray<R>& ray, const Mask<R>& chosen, const R& step) const {
    const Shape<T>& shape = transport.shape;
    Vec3<R> normal{ray.position.x / shape.outer.x, ray.position.y / shape.outer.y,
                   ray.position.z / shape.outer.z};
    if (shape.solid == SampleForm::kBox) {
      const Mask<R> on_side = abs(normal.x) > abs(normal.z);
      normal = {only_if(on_side, normal.x), normal.y, only_if(!on_side, normal.z)};
    }
    if (shape.solid != SampleForm::kSphere) {
      const Mask<R> on_lid = normal.y * normal.y > normal.x * normal.x + normal.z * normal.z;
      normal = {only_if(!on_lid, normal.x), only_if(on_lid, normal.y), only_if(!on_lid, normal.z)};
    }
    const Mask<R> is_on_surface = chosen && ray.alive() && dot(normal, normal) > R(0.99);
    bend_photon(ray, is_on_surface, refracted(ray, is_on_surface, photon_direction(ray), normal, step));
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    Mask<R> stop_at_cavity(false);
    auto path = transport.arrive(ray, context, stop_at_cavity);
    const Mask<R> meets = ray.alive() && path.in_material() > R(0);
    if (!any(meets)) return;
    ray.scatter(meets);
    OpticalRow<R> constants = material.at(photon_energy(ray), context);
    if (fixed_delta != 0) constants.refraction = square(ray.wavenumber) * (2 * fixed_delta);
    const R step = constants.refraction / square(ray.wavenumber);
    if (refracts) {
      fly(ray, only_if(meets, path.time_at(R(0))), context);
      refract(ray, meets, R(-step));
      path = transport.path_ahead(ray, stop_at_cavity, context);
    }
    cross_material(ray, constants, only_if(meets, R(path.in_material() * T(kLightSpeed))));
    fly(ray, only_if(meets, path.end()), context);
    if (refracts) refract(ray, meets, R(step / (T(1) - step)));
    transport.limit_flight(ray, meets, meets, path);
  }
};

// The inner body lies within the outer one, and takes its place there.
template <class T, class Body>
struct AbsorptionSample {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Body::kInPacks ? kMasked | kCostly : kCostly;

  Transport<T, Body> outer, inner;
  OpticalConstants<T> outer_material, inner_material;
  bool has_inner;
  Vec3<T> inner_centre;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    Mask<R> stop_at_cavity(false);
    const auto path = outer.arrive(ray, context, stop_at_cavity);
    const Mask<R> meets = ray.alive() && path.in_material() > R(0);
    if (!any(meets)) return;
    ray.scatter(meets);
    R in_outer = only_if(meets, path.in_material());
    if (has_inner) {
      Ray<R> shifted = ray;
      shifted.position = ray.position - inner_centre.template as<R>();
      const R in_inner = min(inner.arrive(shifted, context, stop_at_cavity).in_material(), in_outer);
      cross_material(ray, inner_material.at(photon_energy(ray), context),
                     only_if(meets, R(in_inner * T(kLightSpeed))));
      in_outer = only_if(meets, R(in_outer - in_inner));
    }
    cross_material(ray, outer_material.at(photon_energy(ray), context), R(in_outer * T(kLightSpeed)));
    fly(ray, only_if(meets, path.end()), context);
    outer.limit_flight(ray, meets, meets, path);
  }
};

}  // namespace psim::kernel
