// These functions hand a ray to compiled C and take it back, on the CPU and the GPU alike.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/flight.hpp"

#ifndef __CUDACC__
#include <cstdio>
#endif

#include "kernels/compiled/interface.h"
#include "kernels/core/photon.hpp"

namespace psim::kernel {

// The members are the same in either precision, since compiled C computes in double.
struct CompiledLink {
  Coords gravity;  // This is the Earth's, in the component's frame, whether or not rays fall.
  double ncount, per_ray;
  int component;  // Components count from 0 here, without the Arms that the grammar implies.
  // Unless this is negative, two cells from here keep what the code has done to the ray's mcMagnet and
  // mcgravitation, from one component to the next.
  int magnet_cell;
  bool precedes_built_in;  // The next component that acts on rays is not compiled.
  bool follows_source;     // An earlier component has given every ray its weight.
  bool has_photons;

  template <class T>
  PSIM_FN void put_motion(const State<T>& ray, psim_ray& in_c) const {
    const Vec3<T> motion = has_photons ? wave_vector(ray) : ray.velocity;
    in_c.x = ray.position.x, in_c.y = ray.position.y, in_c.z = ray.position.z;
    in_c.vx = motion.x, in_c.vy = motion.y, in_c.vz = motion.z;
    in_c.sx = ray.spin.x, in_c.sy = ray.spin.y, in_c.sz = ray.spin.z;
    in_c.t = ray.time;
    in_c._phase = has_photons ? photon_phase(ray) : 0;
  }

  template <class T>
  PSIM_FN void take_motion(const psim_ray& in_c, State<T>& ray) const {
    ray.position = {T(in_c.x), T(in_c.y), T(in_c.z)};
    ray.velocity = {T(in_c.vx), T(in_c.vy), T(in_c.vz)};
    ray.spin = {T(in_c.sx), T(in_c.sy), T(in_c.sz)};
    ray.time = T(in_c.t);
    if (!has_photons) return;
    set_wave_vector(ray, Vec3<T>(ray.velocity));
    set_photon_phase(ray, T(in_c._phase));
  }

  // A ray that no source has emitted yet has p = 1, as in McStas.
  template <class T>
  PSIM_FN bool is_unemitted(const State<T>& ray) const {
    return !follows_source && ray.weight == 1 && ray.time == 0 &&
           abs((has_photons ? ray.wavenumber : dot(ray.velocity, ray.velocity)) - 1) < T(1e-5);
  }

  template <class T>
  PSIM_FN double weight_in_c(const State<T>& ray) const {
    return is_unemitted(ray) ? 1 : ray.weight * per_ray;
  }

  template <class T>
  PSIM_FN psim_ray enter(const Ray<T>& ray, const Cell* cells, bool has_gravity) const {
    // A change of frame may leave a ray so far past the entrance that it stands on.
    constexpr double kRounding = sizeof(T) == sizeof(double) ? 1e-10 : kEntranceTolerance;
    psim_ray in_c;
    put_motion(ray, in_c);
    if (in_c.z > 0 && in_c.z < kRounding) in_c.z = 0;
    in_c.p = weight_in_c(ray);
    in_c._uid = I64(ray.stream.source);
    in_c._index = component + 1;
    in_c._absorbed = in_c.allow_backprop = 0;
    in_c._scattered = ray.scattered;
    in_c._restore = ray.restoring;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the cell holds a pointer
    in_c.mcMagnet = magnet_cell < 0 ? nullptr : reinterpret_cast<void*>(cells[magnet_cell].integer);
    in_c.mcgravitation = has_gravity != (magnet_cell >= 0 && cells[magnet_cell + 1].integer != 0);
    in_c._gravity = gravity;
    return in_c;
  }

  // The ray's free flight goes on only if the C has done no more than to fly it. The tolerance of a kick is
  // that of a ray at 1 km/s.
  template <class T, class Context>
  PSIM_FN void leave(const psim_ray& in_c, Ray<T>& ray, Cell* cells, const Context& context) const {
    State<T> flown = ray;
    take_motion(in_c, ray);
    fly(flown, ray.time - flown.time, context);
    const Vec3<T> shift = ray.position - flown.position,
                  kick = (ray.velocity - flown.velocity) * T(has_photons ? 1e3 / kLightSpeed : 1);
    const bool is_free = dot(kick, kick) <= T(sizeof(T) == sizeof(double) ? 1e-16 : 1e-7) &&
                         dot(shift, shift) <= T(kEntranceTolerance * kEntranceTolerance);
    ray.free_time = is_free ? flown.free_time : 0;
    if (in_c.p != ray.weight * per_ray && !(in_c.p == 1 && is_unemitted(ray)))
      ray.weight = T(in_c.p * ncount);
    ray.scattered = int(in_c._scattered);
    ray.restoring = in_c._restore != 0;
    if (magnet_cell >= 0) {
      cells[magnet_cell].integer = reinterpret_cast<I64>(in_c.mcMagnet);
      cells[magnet_cell + 1].integer = (in_c.mcgravitation != 0) != context.has_gravity;
    }
    ray.lose(in_c._absorbed != 0, in_c._absorbed == kPastEntrance ? kPastEntrance : kAbsorbed);
    ray.lose(!ray.is_sound(), kNotANumber);
  }
};

}  // namespace psim::kernel
