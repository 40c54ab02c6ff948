#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/polarisation/field.hpp"
#include "kernels/samples/shape.hpp"

namespace psim::kernel {

// A boundary is a window at z = 0, or the surface of a solid.
template <class T>
struct FieldBoundary {
  // A ray within this many seconds of a solid's surface counts as being on it.
  static constexpr double kTolerance = 1.2e-7;

  Shape<T> shape;  // A window uses only the shape's outer x and y.
  bool is_window;

  // Absorbs a ray that misses.
  template <class Context>
  PSIM_FN void pass_window(Ray<T>& ray, const Context& context) const {
    fly_to_entrance(ray, context);
    ray.absorb(abs(ray.position.x) > shape.outer.x || abs(ray.position.y) > shape.outer.y);
  }

  template <class Context>
  PSIM_FN Span<T> span(const Ray<T>& ray, const Context& context) const {
    return span_in_flight<T>(ray, context, [&](const Vec3<T>& position, const Vec3<T>& velocity) {
      return shape.span_in(shape.outer, position, velocity);
    });
  }
};

template <class T>
struct FieldStart {
  static constexpr const char* kHeader = __FILE__;

  FieldBoundary<T> boundary;
  int field, stack_cell;
  bool stays_open;  // The field lasts until a FieldStop, rather than ending where the ray leaves the solid.

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const T remaining = enter(ray, context);
    context.apply_field(ray);
    const FieldStack outer{context.cell(stack_cell).integer};
    ray.lose(outer.full(), kLoopLimit);
    if (!ray.alive()) return;
    context.set_cell(stack_cell, {.integer = outer.pushed(field).bits});
    if (stays_open) return;
    fly(ray, remaining, context);
    context.apply_field(ray);
    context.set_cell(stack_cell, {.integer = outer.bits});
  }

  // Takes the ray to where the field begins, and returns the time that it has left in the solid. From within,
  // a field that stays open begins where the ray comes out: the solid is then a hollow in the field.
  template <class Context>
  PSIM_FN T enter(Ray<T>& ray, const Context& context) const {
    if (boundary.is_window) {
      boundary.pass_window(ray, context);
      return 0;
    }
    const Span<T> span = boundary.span(ray, context);
    ray.absorb(!span.hit());
    const T earliest = earliest_time<T>(ray);
    ray.lose(span.leave < earliest - T(FieldBoundary<T>::kTolerance), kPastEntrance);
    if (!ray.alive()) return 0;
    const bool from_within = span.enter < T(-FieldBoundary<T>::kTolerance);
    const T duration = max(from_within && stays_open ? span.leave : span.enter, earliest);
    fly(ray, duration, context);
    return span.leave - duration;
  }
};

// Ends the field that the ray entered last, where the ray next meets the boundary, or at once if it misses.
template <class T>
struct FieldStop {
  static constexpr const char* kHeader = __FILE__;

  FieldBoundary<T> boundary;
  int stack_cell;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    if (boundary.is_window) {
      boundary.pass_window(ray, context);
    } else if (const Span<T> span = boundary.span(ray, context); span.hit()) {
      fly(ray,
          span.enter > T(FieldBoundary<T>::kTolerance) ? span.enter : max(span.leave, earliest_time<T>(ray)),
          context);
    }
    context.apply_field(ray);
    context.set_cell(stack_cell, {.integer = FieldStack{context.cell(stack_cell).integer}.popped().bits});
  }
};

}  // namespace psim::kernel
