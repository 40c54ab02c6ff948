// A ParticleWriter lists each ray as it is, wherever it is, for a file of particles.
#pragma once

#include "kernels/core/photon.hpp"
#include "kernels/tally/histogram.hpp"

namespace psim::kernel {

// A row has these columns. Those of the spin may be left out, and then the flags move up. A photon has its
// wave vector in place of the velocity.
enum ParticleColumn : int { kPositionColumn = 0, kVelocityColumn = 3, kTimeColumn = 6, kSpinColumn = 7 };

template <class T>
PSIM_FN void put_vector(Cell* cells, const Vec3<T>& vector) {
  cells[0].real = vector.x;
  cells[1].real = vector.y;
  cells[2].real = vector.z;
}

// Returns the column after the last.
template <class T>
PSIM_FN int put_particle(Cell* columns, const State<T>& state, bool with_spin) {
  put_vector(columns + kPositionColumn, state.position);
  put_vector(columns + kVelocityColumn, state.wavenumber > 0 ? wave_vector(state) : state.velocity);
  columns[kTimeColumn].real = state.time;
  if (!with_spin) return kSpinColumn;
  put_vector(columns + kSpinColumn, state.spin);
  return kSpinColumn + 3;
}

template <class T>
struct ParticleWriter {
  static constexpr const char* kHeader = __FILE__;

  Histogram<T> totals;
  int list;
  bool with_spin, with_flags;
  UserCell flags;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.lose(!ray.is_sound(), kNotANumber);
    if (!totals.add(ray, context, true, ray.weight)) return;
    ray.scatter(true);
    Cell* columns = context.new_event(list, ray, ray.weight);
    if (columns == nullptr) return;
    const int flags_column = put_particle<T>(columns, ray, with_spin);
    if (!with_flags) return;
    const Cell value = context.cell(flags.cell);
    columns[flags_column].integer = flags.is_integer ? value.integer : I64(value.real);
  }
};

}  // namespace psim::kernel
