// A logger records the scatterings or the absorption within volumes. A conditional restricts it to the rays
// that leave the master in a certain way.
#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "kernels/volumes/solid.hpp"

namespace psim::kernel {

// These count a ray's earlier scatterings: all, those in the volume, and those there by the same process.
struct Orders {
  int total, in_volume, by_process;

  // In a logger's orders, a negative number admits any.
  PSIM_FN bool admit(const Orders& ray) const {
    return (total < 0 || total == ray.total) && (in_volume < 0 || in_volume == ray.in_volume) &&
           (by_process < 0 || by_process == ray.by_process);
  }
};

inline constexpr int kAbsorption = -1;

// This is a scattering or an absorption, in the frame of the volumes.
template <class T>
struct Interaction {
  Vec3<T> position, incoming, outgoing;
  T time, weight;
  int process;  // This is the process's number, or kAbsorption.
  Orders orders;
};

// A histogram of three dimensions has a tally for each slice along the third.
template <class T>
struct LoggerHistogram {
  Histogram<T> first_slice;
  Axis<T> slices;
  int dimensions;
  Array<Quantity, 3> quantities;
  Array<T, 3> factors;
  bool of_transfer;  // The quantities take the incoming less the outgoing velocity for the ray's own.

  template <class Context>
  PSIM_FN void record(Ray<T>& ray, const State<T>& seen, Context& context) const {
    Array<T, 3> values{};
    for (int i = 0; i < 3; ++i) {
      if (i < dimensions) values[i] = coordinate(quantities[i], seen) * factors[i];
    }
    const T slice = slices.bin_of(values[2]);
    if (!(slice >= 0 && slice < slices.bins)) return;
    const Histogram<T> histogram{first_slice.tally + int(slice), first_slice.rows, first_slice.columns};
    histogram.add(ray, context, true, seen.weight, values[0], values[1]);
  }

  // This is `measure` for the few quantities that loggers have, at a fraction of its code.
  PSIM_FN static T coordinate(Quantity quantity, const State<T>& seen) {
    switch (quantity) {
      case Quantity::kX: return seen.position.x;
      case Quantity::kY: return seen.position.y;
      case Quantity::kZ: return seen.position.z;
      case Quantity::kVx: return seen.velocity.x;
      case Quantity::kVy: return seen.velocity.y;
      case Quantity::kVz: return seen.velocity.z;
      case Quantity::kSpeed: return length(seen.velocity);
      default: return seen.time;
    }
  }
};

enum class Readout : int { kEvents, kTubeEvents, kWavelength, kWavelengthRatio };

// This detector knows a place only as the centre of its pixel.
template <class T>
struct PixelDetector {
  Readout readout;
  Vec3<T> half;   // The detector reaches so far from its origin.
  Vec3<T> pixel;  // A side of 0 leaves that coordinate as it is.
  Histogram<T> histogram;
  int event_list;
  int first_pixel;
  // A measured wavelength assumes a flight of this length to the sample, and a straight one from there.
  T first_flight;
  Vec3<T> sample;

  template <class Context>
  PSIM_FN void record(Ray<T>& ray, const State<T>& seen, Context& context) const {
    const Vec3<T>& r = seen.position;
    if (!(abs(r.x) < half.x && abs(r.y) < half.y && abs(r.z) < half.z)) return;
    const auto centred = [](T place, T reach, T side) {
      return side > 0 ? (floor((place + reach) / side) + T(0.5)) * side - reach : place;
    };
    const Vec3<T> place{centred(r.x, half.x, pixel.x), centred(r.y, half.y, pixel.y),
                        centred(r.z, half.z, pixel.z)};
    if (readout == Readout::kWavelength || readout == Readout::kWavelengthRatio) {
      const T real = wavelength(seen.velocity);
      const T measured =
          T(kSpeedTimesWavelength) * seen.time / (first_flight + length(sample - Vec3<T>{0, place.y, 0}));
      histogram.add(ray, context, true, seen.weight, real,
                    readout == Readout::kWavelength ? measured : measured / real);
      return;
    }
    if (!histogram.add(ray, context, true, seen.weight)) return;
    Cell* cells = context.new_event(event_list, ray, seen.weight);
    if (cells == nullptr) return;
    cells[0].real = seen.time;
    cells[1].real = place.y;
    if (readout == Readout::kTubeEvents) {
      cells[2].integer = first_pixel + I64((place.y + half.y) / pixel.y);
      return;
    }
    cells[2].real = place.x, cells[3].real = place.z;
    cells[4].real = seen.velocity.x, cells[5].real = seen.velocity.y, cells[6].real = seen.velocity.z;
  }
};

inline constexpr int kMostLoggerVariables = 8;
template <class T>
using LoggerND = MonitorND<T, Fixed<int(kFlatSurface)>, Fixed<kMostLoggerVariables>>;

enum class LoggerKind : int { kHistogram, kPixels, kMonitorND };

template <class T>
struct Logger {
  Pose<T> pose;
  LoggerKind kind;
  int offset;  // The struct of that kind is here in the pool.
  bool of_absorption;
  Orders orders;
  PooledIntegers processes;  // An empty list admits all.
  U32 conditions;            // The ray must pass the conditionals with these bits.
  bool takes_final_weight;
  int flag_cell;  // Unless this is negative, that cell is set to 1 when the conditionals admit a record.

  template <class Context>
  PSIM_FN bool admits(const Interaction<T>& event, const Context& context) const {
    bool is_listed = processes.size == 0;
    for (int i = 0; i < processes.size; ++i)
      is_listed = is_listed || processes.in(context)[i] == event.process;
    return is_listed && of_absorption == (event.process == kAbsorption) && orders.admit(event.orders);
  }

  template <class Features, class Context>
  PSIM_FN void record(const Interaction<T>& event, T weight, Ray<T>& ray, Context& context) const {
    State<T> seen{
        pose.point_in(event.position), pose.direction_in(event.outgoing), {}, event.time, weight, 0};
    if (has<Features>(kHistogramLoggers) && kind == LoggerKind::kHistogram) {
      const LoggerHistogram<T>& histogram = *Pooled<LoggerHistogram<T>>{offset, 1}.in(context);
      if (histogram.of_transfer) seen.velocity = pose.direction_in(event.incoming - event.outgoing);
      histogram.record(ray, seen, context);
    }
    if constexpr (has<Features>(kDetectorLoggers)) {
      if (kind == LoggerKind::kPixels)
        Pooled<PixelDetector<T>>{offset, 1}.in(context)->record(ray, seen, context);
      if (kind == LoggerKind::kMonitorND)
        Pooled<LoggerND<T>>{offset, 1}.in(context)->record(ray, seen, context, true, kNoPolygon);
    }
  }
};

// A ray passes if all its values lie within these spans.
template <class T>
struct Conditional {
  // If there is a window, the ray must be flying towards it, and its time counts there.
  bool has_window;
  Pose<T> window;
  T half_width, half_height;
  Span<T> times, energies, orders;
  int last_region;  // A negative number admits any.

  PSIM_FN bool passes(const Vec3<T>& position, const Vec3<T>& velocity, T time, int order, int region) const {
    if (has_window) {
      const Vec3<T> r = window.point_in(position), v = window.direction_in(velocity);
      const T flight = -r.z / v.z;
      if (!(flight >= 0 && abs(r.x + v.x * flight) <= half_width && abs(r.y + v.y * flight) <= half_height))
        return false;
      time += flight;
    }
    const auto holds = [](const Span<T>& span, T value) {
      return value >= span.enter && value <= span.leave;
    };
    return holds(times, time) && holds(energies, energy(velocity)) && holds(orders, T(order)) &&
           (last_region < 0 || last_region == region);
  }
};

}  // namespace psim::kernel
