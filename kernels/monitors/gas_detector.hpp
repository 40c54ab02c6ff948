// In a gas counter, a captured neutron sends two ions in opposite directions, and is seen at the centre of
// the charge that they leave before they stop or strike a wall.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/samples/attenuation.hpp"
#include "kernels/samples/shape.hpp"
#include "kernels/tables/interpolation.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// Both curves are functions of the length of an ion's track, in metres.
template <class T>
struct IonTrack {
  Curve<T> energy;    // The ion leaves this many keV in the gas.
  Curve<T> centroid;  // That energy is centred this far from the start.
};

// The gas fills a box, a tube, or a banana: an arc, centred on z, of the wall of a hollow cylinder.
template <class T>
struct GasVolume {
  Shape<T> shape;
  T cos_half_arc;

  PSIM_FN bool is_banana() const { return shape.hollow; }

  PSIM_FN bool within_arc(const Vec3<T>& place) const {
    return !is_banana() || place.z >= cos_half_arc * sqrt(place.x * place.x + place.z * place.z);
  }

  // Takes the ray near to the gas, and gives its times in it from there.
  template <class Context>
  PSIM_FN Span<T> approach(State<T>& ray, const Context& context) const {
    const T earliest = earliest_time(ray);
    Span<T> bore{0, 0};
    if (is_banana()) bore = span_in_tube(ray.position, ray.velocity, shape.inner.x);
    const bool from_within =
        is_banana() && bore.hit() && bore.enter < 0 && bore.leave > earliest && bore.leave < T(kForever / 2);
    const T lead = from_within ? bore.leave : time_to_approach<T>(ray, context);
    fly(ray, lead, context);
    const Span<T> whole = shape.span_in(shape.outer, ray.position, ray.velocity);
    const Passage<T> path = shape.passage(ray.position, ray.velocity, whole, earliest - lead, false);
    const bool near_side_counts =
        path.far == 0 || (!from_within && path.near > 0 &&
                          within_arc(ray.position + ray.velocity * (path.start + path.near / 2)));
    return near_side_counts ? Span<T>{path.start, path.start + path.near}
                            : Span<T>{path.end() - path.far, path.end()};
  }

  // Returns the distances to the walls behind and ahead of a point in the gas, along a unit vector.
  PSIM_FN Span<T> walls(const Vec3<T>& place, const Vec3<T>& direction) const {
    Span<T> free = shape.span_in(shape.outer, place, direction);
    if (!is_banana()) return free;
    const Span<T> bore = span_in_tube(place, direction, shape.inner.x);
    if (!bore.hit()) return free;
    return overlap(free, bore.enter + bore.leave > 0 ? Span<T>{free.enter, bore.enter}
                                                     : Span<T>{bore.leave, free.leave});
  }
};

template <class T>
struct GasReadout {
  Histogram<T> image;  // The image's rows run along x, or along a banana's arc.
  T blur_x, blur_y;    // Charge division has these standard deviations, in metres.
  T threshold;         // keV
  T lens_radius;   // Charges within this radius pass a banana's electrostatic lens. It is 0 without a lens.
  int event_list;  // Unless this is -1, the image's tally takes the totals of this list.
  Histogram<T> pulse_heights;
  bool has_pulse_heights;
};

template <class T>
struct GasDetector {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kRestores;

  GasVolume<T> gas;
  Rates<T> rates;
  T forced;  // This share of the rays is made to interact. It is 0 for the natural share.
  IonTrack<T> first_ion, second_ion;
  GasReadout<T> readout;
  bool restores;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.restore(restores);
    State<T> captured = ray;
    const Span<T> inside = gas.approach(captured, context);
    if (!inside.hit()) return;
    const T duration = inside.leave - inside.enter;
    const T absorbed = rates.interaction(duration);
    const T chance = forced > 0 ? forced : absorbed;
    const Array<T, 4> u = ray.uniforms(context);
    if (u[0] >= chance) return;
    fly(captured, inside.enter + min(rates.duration_for(absorbed * u[1]), duration), context);
    if (!gas.within_arc(captured.position)) return;
    static_cast<State<T>&>(ray) = captured;
    ray.start_flight();
    context.apply_field(ray);
    ray.scatter(true);
    const T share = absorbed / chance;
    detect(ray, context, direction_in_cap(T(2), u[2], u[3]), ray.weight * share);
    ray.weight *= 1 - share;
  }

 private:
  // A ray that is seen is left where it is seen.
  template <class Context>
  PSIM_FN void detect(Ray<T>& ray, Context& context, const Vec3<T>& direction, T weight) const {
    const Span<T> walls = gas.walls(ray.position, direction);
    const T first = first_ion.energy.at(walls.leave, context);
    const T second = second_ion.energy.at(-walls.enter, context);
    T pulse = first + second;
    if (!(pulse > 0)) return;
    const T moment = first * first_ion.centroid.at(walls.leave, context) -
                     second * second_ion.centroid.at(-walls.enter, context);
    Vec3<T> seen = ray.position + direction * (moment / pulse);
    T across = seen.x;
    if (gas.is_banana()) {
      across = atan2(seen.x, seen.z) * gas.shape.inner.x;
      seen.y *= lens_magnification(seen);
    }
    // No normal number exceeds 7, so most pulses pass the threshold whatever their noise.
    const T noise = sqrt(pulse) / 2;
    const bool noise_matters = readout.has_pulse_heights || pulse - 7 * noise < readout.threshold;
    const bool blurs = readout.blur_x > 0 || readout.blur_y > 0;
    if (noise_matters || blurs) {
      const Array<T, 4> u = ray.uniforms(context);
      if (noise_matters) pulse += noise * normals(u[0], u[1])[0];
      if (blurs) {
        const Array<T, 2> error = normals(u[2], u[3]);
        across += readout.blur_x * error[0];
        seen.y += readout.blur_y * error[1];
        if (!gas.is_banana()) seen.x = across;
      }
    }
    if (!(pulse > readout.threshold) || !count(ray, context, weight, across, seen.y)) return;
    ray.position = seen;
    ray.scatter(true);
    if (readout.has_pulse_heights) readout.pulse_heights.add(ray, context, true, weight, pulse);
    if (readout.event_list >= 0) list(ray, context, weight);
  }

  // The lens bends the drift of charges so as to undo the parallax in y (Van Esch's design).
  PSIM_FN T lens_magnification(const Vec3<T>& place) const {
    const T radius = sqrt(place.x * place.x + place.z * place.z);
    if (radius >= readout.lens_radius) return 1;
    const T front = gas.shape.inner.x;
    const T back = gas.shape.outer.x;
    return exp(square(back - radius) / (2 * (back - front) * front));
  }

  // A charge within one pixel of the edge still induces a signal in the outermost one.
  PSIM_FN static T pixel_of(const Axis<T>& axis, T place) {
    const T bin = axis.bin_of(place);
    return bin == -1 ? T(0) : bin == axis.bins ? bin - 1 : bin;
  }

  template <class Context>
  PSIM_FN bool count(Ray<T>& ray, Context& context, T weight, T across, T up) const {
    const Histogram<T>& image = readout.image;
    const T row = pixel_of(image.rows, across);
    const T column = pixel_of(image.columns, up);
    if (readout.event_list >= 0) {
      const bool inside = row >= 0 && row < image.rows.bins && column >= 0 && column < image.columns.bins;
      return image.add(ray, context, inside, weight);
    }
    const Histogram<T> by_pixel{
        image.tally, {0, 1, image.rows.bins, false}, {0, 1, image.columns.bins, false}};
    return by_pixel.add(ray, context, true, weight, row, column);
  }

  template <class Context>
  PSIM_FN void list(const Ray<T>& ray, Context& context, T weight) const {
    Cell* cells = context.new_event(readout.event_list, ray, weight);
    if (cells == nullptr) return;
    const T values[] = {ray.position.x, ray.position.y, ray.position.z, ray.velocity.x, ray.velocity.y,
                        ray.velocity.z, ray.time,       ray.spin.x,     ray.spin.y,     ray.spin.z};
    for (const T value : values) (cells++)->real = value;
  }
};

}  // namespace psim::kernel
