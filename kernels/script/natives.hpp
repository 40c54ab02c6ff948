// A script sees the ray as cells, and reaches psim's own physics through a few native functions.
#pragma once

#include "kernels/core/flight.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/core/photon.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/geometry/solids.hpp"
#include "kernels/script/memory.hpp"

namespace psim::kernel {

// The ray takes the first cells of local memory. The uservars follow, and then the stack.
enum RayCell : int {
  kCellPosition = 0,
  kCellVelocity = 3,
  kCellTime = 6,
  kCellSpin,
  kCellWeight = kCellSpin + 3,
  kCellScattered,
  kCellFate,
  kCellRestoring,
  kCellBackprop,
  kCellSource,
  kCellPhase,  // Where this is wanted, the ray is a photon, and the velocity's cells hold its wave vector.
  kCellFreeTime,
  kCellLastFlown,  // These six cells hold the position and the velocity to which kCellFreeTime belongs.
  kCellOutputs = kCellLastFlown + 6,
  kRayCells = kCellOutputs + kRayOutputs,
};

// These masks have one bit for each ray cell.
inline constexpr U32 kVelocityCells = 7U << kCellVelocity;
inline constexpr U32 kSpinCells = 7U << kCellSpin;
inline constexpr U32 kFlightCells =
    ((1U << kCellSpin) - 1) | 1U << kCellFate | 1U << kCellBackprop | 1U << kCellFreeTime;
inline constexpr U32 kPhotonCells = kFlightCells | 1U << kCellPhase;
static_assert(kCellPosition == 0 && kCellVelocity == 3 && kRayCells <= 32);

// Each pass of a loop, and each call, costs as many steps as it has instructions.
inline constexpr int kRaySteps = 10000000;
inline constexpr int kRayCallDepth = 64;

// Calls visit(cell, field) for those of the ray's real numbers that scripts see unchanged.
template <class T, class Visit>
PSIM_FN void visit_real_fields(Ray<T>& ray, const Visit& visit) {
  const auto visit_vector = [&](int cell, Vec3<T>& vector) {
    visit(cell, vector.x);
    visit(cell + 1, vector.y);
    visit(cell + 2, vector.z);
  };
  visit_vector(kCellPosition, ray.position);
  visit_vector(kCellVelocity, ray.velocity);
  visit_vector(kCellSpin, ray.spin);
  visit(kCellTime, ray.time);
  for (int i = 0; i < kRayOutputs; ++i) visit(kCellOutputs + i, ray.outputs[i]);
}

template <class T>
PSIM_FN void ray_to_cells(Ray<T>& ray, Cell* cells, U32 wanted, double ncount) {
  visit_real_fields(ray, [&](int cell, T& field) {
    if (wanted >> cell & 1) cells[cell] = real_cell(field);
  });
  if (wanted >> kCellWeight & 1) cells[kCellWeight] = real_cell(ray.weight / ncount);
  if (wanted >> kCellScattered & 1) cells[kCellScattered] = integer_cell(ray.scattered);
  if (wanted >> kCellFate & 1) cells[kCellFate] = integer_cell(ray.fate);
  if (wanted >> kCellRestoring & 1) cells[kCellRestoring] = integer_cell(ray.restoring);
  if (wanted >> kCellBackprop & 1) cells[kCellBackprop] = integer_cell(0);
  if (wanted >> kCellSource & 1) cells[kCellSource] = integer_cell(ray.stream.source);
  if (wanted >> kCellPhase & 1) {
    const Vec3<T> k = wave_vector<T>(ray);
    cells[kCellVelocity] = real_cell(k.x);
    cells[kCellVelocity + 1] = real_cell(k.y);
    cells[kCellVelocity + 2] = real_cell(k.z);
    cells[kCellPhase] = real_cell(photon_phase<T>(ray));
  }
  if (wanted >> kCellFreeTime & 1) {
    cells[kCellFreeTime] = real_cell(ray.free_time);
    for (int i = 0; i < 6; ++i) cells[kCellLastFlown + i] = cells[i];
  }
}

template <class T>
PSIM_FN void cells_to_ray(const Cell* cells, Ray<T>& ray, U32 wanted, double ncount) {
  // A script that gives the ray another position or velocity, other than by flying, starts a new flight.
  const bool may_have_flown = (wanted >> kCellFreeTime & 1) != 0;
  if (may_have_flown) ray.free_time = T(cells[kCellFreeTime].real);
  visit_real_fields(ray, [&](int cell, T& field) {
    if ((wanted >> cell & 1) == 0) return;
    if (cell < 6)
      ray.start_flight(cells[cell].real != (may_have_flown ? cells[kCellLastFlown + cell].real : field));
    field = T(cells[cell].real);
  });
  if (wanted >> kCellPhase & 1) {
    set_wave_vector<T>(ray, Vec3<T>(ray.velocity));
    set_photon_phase<T>(ray, T(cells[kCellPhase].real));
  }
  if (wanted >> kCellWeight & 1) ray.weight = T(cells[kCellWeight].real * ncount);
  if (wanted >> kCellScattered & 1) ray.scattered = int(cells[kCellScattered].integer);
  if (wanted >> kCellRestoring & 1) ray.restoring = cells[kCellRestoring].integer != 0;
  if (wanted >> kCellFate & 1) {
    const U64 fate = cells[kCellFate].integer;  // The engines use the fate as an index of their losses.
    ray.fate = fate < kFates ? int(fate) : int(kAbsorbed);
  }
}

// This is the state of one run of one script. Scripts compute in double, whatever the ray's precision.
struct ScriptState {
  Cell* cells;  // This points to the local memory.
  Stream<double> stream;
  Surroundings<double> surroundings;
  double ncount;

  template <class T, class Context>
  PSIM_FN void enter(const Ray<T>& ray, const Context& context) {
    stream = {ray.stream.source, ray.stream.lineage, ray.stream.draws};
    surroundings = {context.key, context.has_gravity, context.gravity.template as<double>()};
  }
};

// The columns are name, name in scripts, number of arguments, ray cells read and ray cells written. Every
// native takes and returns doubles. For X-rays, one whose name starts with __photon_ takes the place of the
// one without.
#define PSIM_SCRIPT_NATIVES(X)                                                  \
  X(Uniform, "rand01", 0, 0, 0)                                                 \
  X(Normal, "randnorm", 0, 0, 0)                                                \
  X(Ncount, "__ncount", 0, 0, 0)                                                \
  X(Wavelength, "wavelength", 0, kVelocityCells, 0)                             \
  X(Energy, "energy", 0, kVelocityCells, 0)                                     \
  X(Fly, "__fly", 1, kFlightCells, kFlightCells)                                \
  X(FlyToPlane, "__fly_to_plane", 1, kFlightCells, kFlightCells)                \
  X(PhotonWavelength, "__photon_wavelength", 0, kPhotonCells, 0)                \
  X(PhotonEnergy, "__photon_energy", 0, kPhotonCells, 0)                        \
  X(PhotonFly, "__photon___fly", 1, kPhotonCells, kPhotonCells)                 \
  X(PhotonFlyToPlane, "__photon___fly_to_plane", 1, kPhotonCells, kPhotonCells) \
  X(InSphere, "__in_sphere", 8, 0, 0)                                           \
  X(InTube, "__in_tube", 8, 0, 0)                                               \
  X(InSlab, "__in_slab", 4, 0, 0)                                               \
  X(AimAtDisc, "__aim_at_disc", 7, 0, 0)

inline constexpr int kNativeArguments = 8;

namespace native {

PSIM_FN Vec3<double> vector_at(const Cell* cells) { return {cells[0].real, cells[1].real, cells[2].real}; }

PSIM_FN double Uniform(ScriptState& state, const Cell*) {
  return state.stream.uniforms(state.surroundings.key, true)[0];
}

PSIM_FN double Normal(ScriptState& state, const Cell*) {
  const auto uniforms = state.stream.uniforms(state.surroundings.key, true);
  return normals(uniforms[0], uniforms[1])[0];
}

PSIM_FN double Ncount(ScriptState& state, const Cell*) { return state.ncount; }

PSIM_FN double Wavelength(ScriptState& state, const Cell*) {
  return wavelength(vector_at(state.cells + kCellVelocity));
}

PSIM_FN double Energy(ScriptState& state, const Cell*) {
  return energy(vector_at(state.cells + kCellVelocity));
}

PSIM_FN double PhotonWavelength(ScriptState& state, const Cell*) {
  return 2 * kPi / length(vector_at(state.cells + kCellVelocity));
}

PSIM_FN double PhotonEnergy(ScriptState& state, const Cell*) {
  return kEnergyPerWavenumber * length(vector_at(state.cells + kCellVelocity));
}

// Lets `move` change the ray. The permission to fly backwards lasts for one flight.
template <class Move>
PSIM_FN double move_ray(ScriptState& state, U32 cells, const Move& move) {
  Ray<double> ray{};
  cells_to_ray(state.cells, ray, cells, 1);
  move(ray);
  ray_to_cells(ray, state.cells, cells, 1);
  return 0;
}

PSIM_FN double fly_for(ScriptState& state, U32 cells, double duration) {
  return move_ray(state, cells, [&](Ray<double>& ray) { fly(ray, duration, state.surroundings); });
}

PSIM_FN double Fly(ScriptState& state, const Cell* time) { return fly_for(state, kFlightCells, time->real); }

PSIM_FN double PhotonFly(ScriptState& state, const Cell* time) {
  return fly_for(state, kPhotonCells, time->real);
}

PSIM_FN double fly_along(ScriptState& state, U32 cells, double Vec3<double>::*axis) {
  return move_ray(state, cells, [&](Ray<double>& ray) {
    const Surroundings<double>& around = state.surroundings;
    const double duration =
        time_to_zero(ray.position.*axis, ray.velocity.*axis, around.gravity.*axis, around);
    if (state.cells[kCellBackprop].integer != 0 && is_finite(duration)) {
      fly(ray, duration, around);
      ray.position.*axis = 0;
    } else {
      fly_to_plane(ray, axis, around.gravity.*axis, around);
    }
  });
}

// The axis is 0, 1 or 2 for x, y or z.
PSIM_FN double fly_to_zero_of(ScriptState& state, U32 cells, double axis) {
  if (axis == 0) return fly_along(state, cells, &Vec3<double>::x);
  if (axis == 1) return fly_along(state, cells, &Vec3<double>::y);
  return fly_along(state, cells, &Vec3<double>::z);
}

PSIM_FN double FlyToPlane(ScriptState& state, const Cell* axis) {
  return fly_to_zero_of(state, kFlightCells, axis->real);
}

PSIM_FN double PhotonFlyToPlane(ScriptState& state, const Cell* axis) {
  return fly_to_zero_of(state, kPhotonCells, axis->real);
}

// Each solid takes 0 for the time of entry or 1 for that of exit, then a position, a velocity and a radius.
PSIM_FN double end_of(const Span<double>& span, Cell end) { return end.real == 0 ? span.enter : span.leave; }

PSIM_FN double InSphere(ScriptState&, const Cell* a) {
  return end_of(span_in_sphere(vector_at(a + 1), vector_at(a + 4), a[7].real), a[0]);
}

PSIM_FN double InTube(ScriptState&, const Cell* a) {
  return end_of(span_in_tube(vector_at(a + 1), vector_at(a + 4), a[7].real), a[0]);
}

PSIM_FN double InSlab(ScriptState&, const Cell* a) {
  return end_of(span_in_slab(a[1].real, a[2].real, a[3].real), a[0]);
}

// The first argument is 0, 1 or 2 for a component of the direction, or 3 for the solid angle. The target, the
// radius and two uniform numbers follow.
PSIM_FN double AimAtDisc(ScriptState&, const Cell* a) {
  const Aimed<double> aimed = a[4].real == 0 ? aim_anywhere(a[5].real, a[6].real)
                                             : aim_at_disc(vector_at(a + 1), a[4].real, a[5].real, a[6].real);
  const Array<double, 4> results = {
      {aimed.direction.x, aimed.direction.y, aimed.direction.z, aimed.solid_angle}};
  return results[int(a[0].real) & 3];
}

}  // namespace native
}  // namespace psim::kernel
