#pragma once

#include "kernels/monitors/preset.hpp"

namespace psim::kernel {

// This monitor is a disc at z = 0, in rings of equal width.
template <class T>
struct RingMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked;

  Histogram<T> sum, per_area;
  T radius;
  T inverse_first_area;  // Ring n has 2n + 1 times the area of ring 0. With 0, there is no `per_area`.
  bool restores;         // The builder then adds the trait for that.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    fly_to_entrance(ray, context);
    const R distance = hypotenuse(ray.position.x, ray.position.y);
    const Mask<R> hit = distance < R(radius);
    ray.restore(Mask<R>(restores));
    if (!any(hit)) return;
    const R ring = sum.rows.bin_of(distance);
    ray.scatter(sum.score(ray, context, hit, ray.weight, ring));
    if (inverse_first_area > 0)
      per_area.score(ray, context, hit, ray.weight * inverse_first_area / (ring + ring + T(1)), ring);
  }
};

// Models the wall of an upright cylinder, seen from within.
template <class T>
struct InnerWall {
  T radius, half_height;

  // Takes to the wall the rays that start inside and get there, and says which they are.
  template <class R, class Context>
  PSIM_FN Mask<R> meet(State<R>& ray, const Context& context) const {
    const Span<R> span =
        span_in_flight<R>(ray, context, [&](const Vec3<R>& position, const Vec3<R>& velocity) {
          return span_in_tube(position, velocity, R(radius));
        });
    const Mask<R> hit = span.enter < R(0) && lies_on_flight(span, ray) && span.leave < R(kForever / 2) &&
                        abs(flown(ray, span.leave, context).position.y) <= R(half_height);
    fly(ray, select(hit, span.leave, R(0)), context);
    return hit;
  }
};

template <class T, class... Tags>
struct CylindricalMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = Counter<T, Tags...>::kTraits;

  Counter<T, Tags...> counter;
  InnerWall<T> wall;
  SinCos<T> middle;  // The histogram's longitudes are measured from this one.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Mask<R> hit = wall.template meet<R>(ray, context);
    State<R> seen = ray;
    seen.position.x = ray.position.x * middle.cos - ray.position.z * middle.sin;
    seen.position.z = ray.position.x * middle.sin + ray.position.z * middle.cos;
    counter.count(ray, context, hit, seen);
    ray.scattered = Count<R>(0);  // As in McStas, a count does not set SCATTERED.
  }
};

// Records the change of wavevector and energy since a ray's velocity was noted in user variables.
template <class T>
struct TransferMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kRestores;

  Histogram<T> histogram;
  InnerWall<T> wall;  // If the wall has no radius, every ray counts where it is.
  Array<UserCell, 3> earlier;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const Vec3<R> before{context.uservar(ray, earlier[0]), context.uservar(ray, earlier[1]),
                         context.uservar(ray, earlier[2])};
    const Vec3<R> change = ray.velocity - before;
    const R gain = dot(change, ray.velocity + before) * T(kEnergyPerSpeed2);
    Mask<R> hit = dot(before, before) > R(0);
    if (wall.radius > 0) hit = wall.template meet<R>(ray, context) && hit;
    ray.scatter(histogram.add(ray, context, hit, ray.weight, length(change) * T(kWavenumberPerSpeed), gain));
    ray.restore(Mask<R>(true));
  }
};

}  // namespace psim::kernel
