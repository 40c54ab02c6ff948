// Two components give the resolution function of a spectrometer. The sample scatters evenly and notes in the
// ray what it did, and the monitor lists those notes for the rays that reach it.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/monitors/mesh_surface.hpp"
#include "kernels/samples/shape.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// These are a note's cells, and the list's first columns. Vectors take three, in the sample's frame.
enum ScatteringNote : int {
  kNotedIncoming = 0,  // The wavevectors are in 1/angstrom.
  kNotedOutgoing = 3,
  kNotedPosition = 6,
  kNotedWeight = 9,  // The weight is 0 in a ray that has not scattered.
  kNoteCells = 10,
};

template <class T>
struct ResolutionSample {
  static constexpr const char* kHeader = __FILE__;

  Shape<T> shape;
  Aim<T> aim;
  T centre_energy, half_band;  // meV
  int first_cell;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    // The path is timed from the nearest approach, which follows the ray's fall and keeps thin walls sharp.
    const T approach = time_to_approach<T>(ray, context);
    const State<T> near = flown<T>(ray, approach, context);
    const Span<T> whole = shape.span_in(shape.outer, near.position, near.velocity);
    if (!whole.hit()) return;
    const T speed = length(near.velocity);
    const Passage<T> path = shape.passage(near.position, near.velocity, whole, whole.enter, false);
    ray.lose(!is_within_flight<T>(ray, whole.enter + approach), kPastEntrance);
    // McStas's normalisation is the path over the diameter, or over twice the depth of a box.
    ray.weight *= path.in_material() * speed / (shape.outer.z * T(shape.solid == SampleForm::kBox ? 4 : 2));
    ray.absorb(ray.weight == 0);
    if (!ray.alive()) return;

    const Array<T, 4> u = ray.uniforms(context);
    fly(ray, approach, context);
    fly(ray, path.time_at(path.in_material() * u[0]), context);
    ray.start_flight();
    note(kNotedIncoming, ray.velocity * T(kWavenumberPerSpeed), context);
    const T final_speed = sqrt(centre_energy + half_band * (2 * u[1] - 1)) * T(kSpeedPerRootEnergy);
    ray.velocity = aim.from(ray.position, u[2], u[3]).direction * final_speed;
    note(kNotedOutgoing, ray.velocity * T(kWavenumberPerSpeed), context);
    note(kNotedPosition, ray.position, context);
    context.set_cell(first_cell + kNotedWeight, {ray.weight});
    ray.scatter(true);
  }

  template <class Context>
  PSIM_FN void note(int place, const Vec3<T>& vector, Context& context) const {
    context.set_cell(first_cell + place, {vector.x});
    context.set_cell(first_cell + place + 1, {vector.y});
    context.set_cell(first_cell + place + 2, {vector.z});
  }
};

// A row is the note, and then the share of the weight that has come from the sample to here.
template <class T>
struct ResolutionMonitor {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kRestores;

  MeshSurface<T> surface;
  Histogram<T> totals;
  int list, first_cell;
  bool restores;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.restore(restores);
    if (!surface.template meet<T>(ray, context).hit || !(ray.weight > 0)) return;
    ray.scatter(true);
    const T at_sample = T(context.cell(first_cell + kNotedWeight).real);
    if (!totals.add(ray, context, at_sample > 0, ray.weight)) return;
    Cell* row = context.new_event(list, ray, ray.weight);
    if (row == nullptr) return;
    for (int i = 0; i < kNotedWeight; ++i) row[i] = context.cell(first_cell + i);
    row[kNotedWeight].real = at_sample;
    row[kNoteCells].real = ray.weight / at_sample;
  }
};

}  // namespace psim::kernel
