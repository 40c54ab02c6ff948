// These monitors, such as L_monitor and PSD_monitor, have a surface and quantities fixed by their type.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/monitors/fixed.hpp"
#include "kernels/monitors/quantity.hpp"
#include "kernels/monitors/surface.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// Counts a ray that a monitor has taken to its surface.
template <class T, class Restorable, class... Quantities>
struct Counter {
  static constexpr unsigned kTraits = Restorable::kValue ? kMasked | kRestores : kMasked;

  Histogram<T> histogram;
  bool restores;

  template <class R, class Context>
  PSIM_FN void count(Ray<R>& ray, Context& context, const Mask<R>& hit, const State<R>& seen) const {
    if (any(hit)) {
      ray.scatter(histogram.add(ray, context, hit, ray.weight, measure(Quantities::kValue, seen)...));
    }
    if constexpr (Restorable::kValue) ray.restore(Mask<R>(restores));
  }
};

// This monitor is a rectangle at z = 0.
template <class T, class... Tags>
struct FlatMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Counter<T, Tags...>::kTraits;

  Counter<T, Tags...> counter;
  Rectangle<T> area;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    counter.count(ray, context, area.contains(ray.position.x, ray.position.y), ray);
  }
};

// This is a FlatMonitor whose counts do not set SCATTERED.
template <class T, class... Tags>
struct NonScatteringMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Counter<T, Tags...>::kTraits;

  Counter<T, Tags...> counter;
  Rectangle<T> area;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    FlatMonitor<T, Tags...>{counter, area}.trace(ray, context);
    ray.scattered = Count<R>(0);
  }
};

// This rectangle at z = 0 measures the velocity along a direction of its own, in place of vz.
template <class T, class... Tags>
struct AimedMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Counter<T, Tags...>::kTraits;

  Counter<T, Tags...> counter;
  Rectangle<T> area;
  Vec3<T> forward;
  bool vertical;  // If this is set, y stands in for x in both position and velocity.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    State<R> seen = ray;
    seen.velocity.z = dot(ray.velocity, forward.template as<R>());
    if (vertical) {
      seen.position.x = ray.position.y;
      seen.velocity.x = ray.velocity.y;
    }
    counter.count(ray, context, area.contains(ray.position.x, ray.position.y), seen);
  }
};

// This sphere about the origin counts a ray where the ray next meets it, or else where it has just left it.
template <class T, class... Tags>
struct SphericalMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Counter<T, Tags...>::kTraits;

  Counter<T, Tags...> counter;
  T radius;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Span<R> span =
        span_in_flight<R>(ray, context, [&](const Vec3<R>& position, const Vec3<R>& velocity) {
          return span_in_sphere(position, velocity, R(radius));
        });
    const Mask<R> hit = lies_on_flight<R>(span, ray);
    fly(ray, select(hit, select(span.enter < R(0), span.leave, span.enter), R(0)), context);
    counter.count(ray, context, hit, ray);
  }
};

}  // namespace psim::kernel
