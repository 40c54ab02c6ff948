// These devices change the spin ideally. A ray's spin is its polarisation vector, of length 0 to 1.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/geometry/approach.hpp"

namespace psim::kernel {

// Sets the spin, wherever the ray is.
template <class T>
struct SpinSetter {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kPolarises;

  Vec3<T> spin;
  bool random;      // A spin of random direction replaces `spin`.
  bool any_length;  // The length of a random spin is uniform from 0 to 1.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    ray.spin = spin.template as<R>();
    if (random) {
      const Array<R, 4> u = ray.uniforms(context);
      ray.spin = aim_anywhere(u[0], u[1]).direction * (any_length ? u[2] : R(1));
    }
    ray.scatter(Mask<R>(true));
  }
};

// Passes the state along its axis, wherever the ray is.
template <class T>
struct SpinAnalyser {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kPolarises;

  Vec3<T> axis;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& /*context*/) const {
    const R passing = (dot(ray.spin, axis.template as<R>()) + T(1)) * T(0.5);
    ray.absorb(passing <= R(0));
    ray.weight *= passing;
    ray.spin = axis.template as<R>();
    ray.scatter(Mask<R>(true));
  }
};

// This box has absorbing sides, and in its middle reverses the spin's part along an axis.
template <class T>
struct SpinFlipper {
  static constexpr const char* kHeader = __FILE__;

  Vec3<T> half_size, axis;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const Span<T> span =
        span_in_flight<T>(ray, context, [&](const Vec3<T>& position, const Vec3<T>& velocity) {
          return span_in_box(position, velocity, half_size);
        });
    if (!span.hit() || span.leave < earliest_time<T>(ray)) return;
    ray.absorb(ray.velocity.z <= 0);
    pass(-half_size.z, ray, context);
    pass(0, ray, context);
    context.apply_field(ray);
    ray.spin = ray.spin - axis * (2 * dot(ray.spin, axis));
    ray.scatter(true);
    pass(half_size.z, ray, context);
  }

  // Flies to the cross-section at this z.
  template <class Context>
  PSIM_FN void pass(T z, Ray<T>& ray, const Context& context) const {
    ray.position.z -= z;
    fly_to_entrance(ray, context);
    ray.position.z += z;
    ray.absorb(abs(ray.position.x) > half_size.x || abs(ray.position.y) > half_size.y);
  }
};

}  // namespace psim::kernel
