// Monitor_nD records any variables of a ray, on any surface, in histograms and an event list.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/angle.hpp"
#include "kernels/monitors/fixed.hpp"
#include "kernels/monitors/mesh_surface.hpp"
#include "kernels/monitors/reading.hpp"

namespace psim::kernel {

inline constexpr int kNone = -1;
inline constexpr int kNoPixel = -1;
inline constexpr double kCaptureWavelength = 1.7985;  // This is McStas's figure for 2200 m/s, in angstrom.

template <class T>
struct Variable {
  Reading<T> reading;
  Axis<T> axis;
  int tally;   // This is the tally of the histogram whose last axis is this variable, or kNone.
  int range;   // A pilot run observes the variable under this id, unless it is kNone.
  int column;  // This is the column in the event list, or kNone.
  bool is_integer;
  bool is_weight;  // The variable is in proportion to p, and is listed before the division by ncount.
  bool rejects_below, rejects_above;  // A ray beyond that limit is no hit for what follows.
  T undivided_factor;                 // This replaces the reading's factor in a weight's column.
  T middle;                           // An angle is measured within half a turn of this one, in degrees.
  bool clamps_below, clamps_above;    // These act as Axis::clamped does, but on one side each.

  // Returns the value by which a ray is binned.
  template <class R>
  PSIM_FN R clamp(const R& value) const {
    if (clamps_below) return select(value < R(axis.low), R(axis.low), value);
    if (!clamps_above) return value;
    return select(axis.bin_of(value) >= R(axis.bins), R(axis.low + (axis.bins - T(0.5)) / axis.bins_per_unit),
                  value);
  }

  template <class R>
  PSIM_FN Mask<R> accepts(const R& value) const {
    const R bin = axis.bin_of(value);
    return (Mask<R>(!rejects_below) || bin >= R(0)) && (Mask<R>(!rejects_above) || bin < R(axis.bins));
  }
};

// The signal is what the histograms add up.
template <class T>
struct Signal {
  Reading<T> reading;  // A mean is of this reading, weighted by intensity.
  T factor;            // For a flux, this is one over the area.
  bool is_mean;
  bool capture;  // Weights are scaled as a 1/v absorber would scale them.
};

struct EventList {
  I64 first_pixel;
  int list;             // This may be kNone.
  int tally;            // This tally takes the list's totals.
  int pixel_column;     // This may be kNone.
  int pixel_variables;  // The bins of this many leading variables make a pixel. The first varies fastest.
  int history_column;   // This may be kNone.
  int history_cell;
};

// Up to this many variables, with no event list and no ray numbers, are traced in packs.
inline constexpr int kMaskedVariables = 2;

enum SurfaceKind : int { kFlatSurface, kSolidSurface, kMeshSurface };

template <class T, class Kind, class Capacity>
struct MonitorND {
  static constexpr const char* kHeader = __FILE__;
  static constexpr bool kInPacks = Capacity::kValue <= kMaskedVariables;
  static constexpr unsigned kTraits = kInPacks ? kMasked | kRestores : kRestores;

  Either<Kind::kValue == kMeshSurface, MeshSurface<T>,
         Either<Kind::kValue == kSolidSurface, SolidSurface<T>, FlatSurface<T>>>
      surface;
  Signal<T> signal;
  EventList events;
  Array<Variable<T>, Capacity::kValue> variables;
  int variable_count;
  bool joint;     // Two variables share one histogram.
  bool absorbs;   // The monitor absorbs the rays that it does not count.
  bool restores;  // The monitor restores all rays.

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    const SurfaceHit<R> meeting = surface.template meet<R>(ray, context);
    Mask<R> counted = meeting.hit && ray.alive();
    if (any(counted)) {
      context.apply_field(ray);
      State<R> seen = ray;
      seen.weight *= meeting.detected;
      if (signal.capture) seen.weight *= wavelength(ray.velocity) * T(1 / kCaptureWavelength);
      counted = record(ray, seen, context, counted, meeting.polygon);
      ray.weight *= meeting.transmitted;
    }
    ray.scatter(counted);
    if (absorbs) {
      ray.absorb(!counted);
    } else {
      ray.restore(Mask<R>(restores) || !meeting.hit);
    }
  }

  // Returns the hits that lie within all limits. As in McStas, a histogram of several gets only the rays
  // that the variables before its own have accepted.
  template <class R, class Context>
  PSIM_FN Mask<R> record(Ray<R>& ray, const State<R>& seen, Context& context, const Mask<R>& hit,
                         int polygon) const {
    const R amount =
        (signal.is_mean ? signal.reading.of(ray, seen, context) : R(1)) * seen.weight * signal.factor;
    Array<R, Capacity::kValue> values;
    Mask<R> accepted = hit;
    R row(0);
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = 0; i < variable_count; ++i) {
      const Variable<T>& variable = variables[i];
      const R measured = angle_about(variable.middle, variable.reading.of(ray, seen, context), T(360));
      const R value = variable.clamp(measured);
      if (variable.range != kNone) context.observe(variable.range, accepted, measured);
      // A mean takes three tallies: of w, of a and of a + w.
      const int tallies = variable.tally == kNone ? 0 : signal.is_mean ? 3 : 1;
#ifdef __CUDACC__
#pragma unroll 1
#endif
      for (int k = 0; k < tallies; ++k) {
        const Histogram<T> histogram{variable.tally + k, joint ? variables[0].axis : Axis<T>{0, 1, 1, false},
                                     variable.axis};
        const R weight = signal.is_mean && k == 0 ? seen.weight : amount;
        histogram.add(ray, context, joint ? hit : accepted, weight, row, value, k == 2 ? seen.weight : R(0));
      }
      accepted = accepted && variable.accepts(value);
      if (joint) row = value;
      if constexpr (!kInPacks) values[i] = measured;
    }
    if constexpr (!kInPacks) {
      if (events.list != kNone) list(ray, context, accepted, seen, values, polygon);
    }
    return accepted;
  }

 private:
  template <class Context>
  PSIM_FN void list(Ray<T>& ray, Context& context, bool hit, const State<T>& seen,
                    const Array<T, Capacity::kValue>& values, int polygon) const {
    if (!Histogram<T>{events.tally, {}, {}}.add(ray, context, hit, seen.weight)) return;
    Cell* cells = context.new_event(events.list, ray, seen.weight);
    if (cells == nullptr) return;
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = 0; i < variable_count; ++i) {
      const Variable<T>& variable = variables[i];
      if (variable.column == kNone) continue;
      if (variable.is_integer) {
        cells[variable.column].integer = I64(values[i]);
      } else if (variable.is_weight) {
        Reading<T> undivided = variable.reading;
        undivided.factor = variable.undivided_factor;
        cells[variable.column].real = undivided.of(ray, seen, context);
      } else {
        cells[variable.column].real = values[i];
      }
    }
    if (events.history_column != kNone) cells[events.history_column] = context.cell(events.history_cell);
    if (events.pixel_column == kNone) return;
    cells[events.pixel_column].integer =
        polygon == kNoPolygon ? pixel_of(values) : events.first_pixel + polygon;
  }

  PSIM_FN I64 pixel_of(const Array<T, Capacity::kValue>& values) const {
    I64 pixel = 0;
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = events.pixel_variables - 1; i >= 0; --i) {
      const Axis<T>& axis = variables[i].axis;
      const T bin = axis.bin_of(variables[i].clamp(values[i]));
      if (!(bin >= 0 && bin < axis.bins)) return kNoPixel;
      pixel = pixel * I64(axis.bins) + I64(bin);
    }
    return events.first_pixel + pixel;
  }
};

}  // namespace psim::kernel
