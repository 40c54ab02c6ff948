// A process is one kind of scattering in a volume's material. Each wraps the law of the plain sample of its
// kind, and has
//
//   T rate(const Ray<T>&, const Context&) const;                 scatterings per second
//   void scatter(Ray<T>&, Collision<T>&, Context&) const;
//
// Both get the ray in the volume's frame.
#pragma once

#include "kernels/diffraction/lattice.hpp"
#include "kernels/diffraction/powder.hpp"
#include "kernels/inelastic/isotropic_sqw.hpp"
#include "kernels/inelastic/phonon.hpp"
#include "kernels/materials/isotropic_material.hpp"
#include "kernels/samples/incoherent.hpp"
#include "kernels/volumes/features.hpp"

namespace psim::kernel {

// A neutron that is scattered away from a focus may still get there by scattering again. So only this share
// of the rays is aimed, and the others stand for all directions outside the focus. The share falls with the
// order, since the weights of those others would otherwise grow by the same factor at every scattering.
template <class T>
PSIM_FN T aimed_share(int order) {
  return T(0.75) / T(order + 1);
}

template <class T>
struct Collision {
  Aim<T> focus;  // This is the volume's. It has the vertical even if it takes in all directions.
  T rate;        // The process has this rate for the ray.
  int order;     // The ray has scattered so often before.
  Array<T, 4> u;
  RepeatedSearch<T> search;  // A crystal has found its rate with this.
  bool is_astray = false;    // The ray has been sent outside a focus.

  // Returns whether the ray is to be aimed. That uses up the last of the numbers.
  PSIM_FN bool aims(bool has_focus, Ray<T>& ray) {
    if (!has_focus) return false;
    const T share = aimed_share<T>(order);
    is_astray = u[3] >= share;
    ray.weight /= is_astray ? 1 - share : share;
    return !is_astray;
  }

  PSIM_FN Aim<T> choose_aim(Ray<T>& ray) {
    return aims(focus.shape != AimShape::kAnywhere, ray) ? focus : Aim<T>{};
  }

  // The aimed rays stand for those that fall within the focus by chance.
  PSIM_FN void drop_if_in_focus(Ray<T>& ray) const {
    if (is_astray) ray.absorb(focus.covers(ray.position, normalized(ray.velocity)));
  }
};

template <class T>
struct IncoherentProcess {
  T cross_section;  // 1/m
  EnergyGain<T> gain;

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& /*context*/) const {
    return cross_section * length(ray.velocity);
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& context) const {
    const IncoherentLaw<T> law{cross_section, 0, collision.choose_aim(ray), gain};
    const T share = law.scatter(ray, context, {{collision.u[0], collision.u[1], collision.u[2]}});
    ray.weight *= share;
    collision.drop_if_in_focus(ray);
  }
};

// This process counts as a scattering, and leaves the ray as it is.
template <class T>
struct NullProcess {
  T cross_section;  // 1/m

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& /*context*/) const {
    return cross_section * length(ray.velocity);
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& /*ray*/, Collision<T>& /*collision*/, Context& /*context*/) const {}
};

template <class T>
struct PowderProcess {
  DebyeLines<T> lines;
  T sin_half_height;  // Rays are aimed within an angle of this sine from the level plane, unless it is 0.

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& context) const {
    const T speed = length(ray.velocity);
    return lines.strength_of(lines.count_open(speed, context), context) / speed;
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& context) const {
    const T speed = length(ray.velocity);
    const T line = lines.pick(lines.count_open(speed, context), collision.u[0], context);
    // A line's width may put a crystallite just beyond its Bragg edge. It then scatters straight back.
    const T sin_theta = min(lines.draw_edge(line, ray, true, context) / speed, T(1));
    const bool is_aimed = collision.aims(sin_half_height > 0, ray);
    if (!is_aimed) {
      ConeFocus<T>{}.turn(ray.velocity, speed, sin_theta, collision.u[1]);
      ray.absorb(collision.is_astray &&
                 abs(dot(ray.velocity, collision.focus.vertical)) <= sin_half_height * speed);
      return;
    }
    const Basis<T> about = basis_about(collision.focus.vertical);
    const Rotation<T> level{about.up, about.forward, about.side};
    ray.velocity = level(ray.velocity);
    const T share = DetectorBand<T>{sin_half_height, {}}.turn_on_cone(ray, {0, 0, 1}, speed,
                                                                      2 * square(sin_theta), collision.u[1]);
    ray.velocity = level.inverse()(ray.velocity);
    ray.weight *= share;
    ray.absorb(share == 0);
  }
};

template <class T>
struct CrystalProcess {
  ReciprocalLattice<T> lattice;
  Rotation<T> axes;  // These are the lattice's axes, in the volume's frame.

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, RepeatedSearch<T>& search, const Context& context) const {
    return search.cross_section(lattice, wavevector(ray), 0, context) * length(ray.velocity);
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& context) const {
    const T speed = length(ray.velocity);
    const Vec3<T> k = wavevector(ray);
    const int chosen = collision.search.pick(lattice, k, collision.u[0] * collision.rate / speed, context);
    const Vec3<T> tau = lattice.points.in(context)[chosen].tau;
    ray.velocity = axes.inverse()(lattice.spot.reflect(k, tau, ray.uniforms(context))) * speed;
  }

  PSIM_FN Vec3<T> wavevector(const Ray<T>& ray) const { return axes(ray.velocity) * T(kWavenumberPerSpeed); }
};

// The law gives the rate into one direction, and has no total. So rays collide at the total that the
// incoherent approximation gives, and their weights make up the difference.
template <class T>
struct PhononProcess {
  PhononLaw<T> law;
  Rotation<T> axes;            // These are the cubic axes, in the volume's frame.
  T per_energy;                // The approximate cross-section is this times the energy, in 1/(m meV).
  T most;                      // It is no more than this, in 1/m.
  T longitudinal, transverse;  // Each is 1 if that polarisation scatters, and otherwise 0.

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& /*context*/) const {
    return min(per_energy * energy(ray.velocity), most) * length(ray.velocity);
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& /*context*/) const {
    const Aimed<T> aimed = collision.choose_aim(ray).from(ray.position, collision.u[0], collision.u[1]);
    const Vec3<T> before = axes(ray.velocity);
    Vec3<T> after = before;
    const T into_direction = law.exchange(after, axes(aimed.direction), collision.u[2]);
    if (into_direction == 0) return ray.absorb(true);
    ray.velocity = axes.inverse()(after);
    const T along = longitudinal == transverse ? T(0) : longitudinal_share(before - after);
    ray.weight *= into_direction * aimed.solid_angle / collision.rate *
                  (longitudinal * along + transverse * (1 - along));
    collision.drop_if_in_focus(ray);
  }

  // Returns the squared cosine between the transfer and the phonon's wavevector. An fcc lattice has its
  // Bragg points where the indices are all even or all odd.
  PSIM_FN T longitudinal_share(const Vec3<T>& change) const {
    const Vec3<T> hkl = change * (4 * law.dispersion.turns_per_speed);
    const auto beyond_even = [](T index) { return index - 2 * floor(index / 2 + T(0.5)); };
    const Vec3<T> even{beyond_even(hkl.x), beyond_even(hkl.y), beyond_even(hkl.z)};
    const Vec3<T> odd{beyond_even(hkl.x - 1), beyond_even(hkl.y - 1), beyond_even(hkl.z - 1)};
    const Vec3<T> q = dot(even, even) < dot(odd, odd) ? even : odd;
    return square(dot(q, hkl)) / max(dot(q, q) * dot(hkl, hkl), T(1e-30));
  }
};

template <class T>
struct SqwProcess {
  SqwMaterial<T> material;

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& context) const {
    return law_for(ray, context).rates(ray).scattering;
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& context) const {
    const SqwLaw<T, Context> law = law_for(ray, context);
    law.rates(ray);  // The law notes the share of coherent scattering.
    const T share = law.scatter(ray, context, {{collision.u[0], collision.u[1], collision.u[2]}});
    ray.weight *= share;
  }

  template <class Context>
  PSIM_FN SqwLaw<T, Context> law_for(const Ray<T>& ray, const Context& context) const {
    return {material, {1, {0, 1, 0}}, ray.velocity, context};
  }
};

template <class T>
struct TabulatedProcess {
  IsotropicMaterial<T> material;

  template <class Context>
  PSIM_FN T rate(const Ray<T>& ray, const Context& context) const {
    return material.rates(ray, context).scattering;
  }

  template <class Context>
  PSIM_FN void scatter(Ray<T>& ray, Collision<T>& collision, Context& context) const {
    const T share = material.scatter(ray, context, {{collision.u[0], collision.u[1], collision.u[2]}});
    ray.weight *= share;
  }
};

// On the CPU, another type takes the place of this one and has `process(number)`, for kLibraryProcess.
struct NoLibrary {};

template <class T>
struct Process {
  unsigned law;  // This is a VolumeFeature.
  int offset;    // The law's struct is here in the pool. For kLibraryProcess, this is the library's number.
  int number;    // Loggers know the process by this.
  T fraction;    // This share of the collisions is given to the process, if the material says so.

  // Calls `visit` with the law's struct.
  template <class Features, class Library, class Context, class Visit>
  PSIM_FN void visit(Library& library, const Context& context, const Visit& visit) const {
    visit_if<Features, kIncoherentProcess, IncoherentProcess<T>>(context, visit);
    visit_if<Features, kPowderProcess, PowderProcess<T>>(context, visit);
    visit_if<Features, kCrystalProcess, CrystalProcess<T>>(context, visit);
    visit_if<Features, kPhononProcess, PhononProcess<T>>(context, visit);
    visit_if<Features, kSqwProcess, SqwProcess<T>>(context, visit);
    visit_if<Features, kTabulatedProcess, TabulatedProcess<T>>(context, visit);
    visit_if<Features, kNullProcess, NullProcess<T>>(context, visit);
    if constexpr (has<Features>(kLibraryProcess)) {
      if (law == kLibraryProcess) visit(library.process(offset));
    }
  }

  template <class Features, unsigned Law, class Struct, class Context, class Visit>
  PSIM_FN void visit_if(const Context& context, const Visit& visit) const {
    if constexpr (has<Features>(Law)) {
      if (law == Law) visit(*Pooled<Struct>{offset, 1}.in(context));
    }
  }
};

// Holds a material's rates for one ray, and the process by which it would scatter.
template <class T>
struct Encounter {
  Rates<T> rates;
  int process;  // This counts within the material.
  T process_rate;
  T factor;  // This is the process's share of the scattering, over the chance with which it was chosen.
  RepeatedSearch<T> search;
};

template <class T>
struct Material {
  Pooled<Process<T>> processes;
  T absorption_rate;   // 1/s
  bool has_fractions;  // Processes are chosen by their fractions, and not by their rates.
  bool is_isotropic;
  bool refracts;
  T critical_speed2;  // A neutron needs a normal speed of this square to enter from a vacuum, in (m/s)^2.

  // Each process in turn replaces the choice so far, with its share of the chances so far.
  template <class Features, class Library, class Context>
  PSIM_FN Encounter<T> meet(const Ray<T>& ray, int order, T uniform, Library& library,
                            const Context& context) const {
    Encounter<T> met{{0, absorption_rate}, 0, 0, 1, {}};
    // At higher orders, fractions would spread the weights ever further.
    const bool by_fractions = has_fractions && order == 0;
    T chances = 0, chosen = 0;
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = 0; i < processes.size; ++i) {
      const Process<T>& process = processes.in(context)[i];
      T rate = 0;
      RepeatedSearch<T> search;
      process.template visit<Features>(library, context, [&](const auto& law) PSIM_INLINE {
        if constexpr (requires { law.lattice; }) {
          rate = law.rate(ray, search, context);
        } else {
          rate = law.rate(ray, context);
        }
      });
      if (!(rate > 0)) continue;
      met.rates.scattering += rate;
      const T chance = by_fractions ? process.fraction : rate, before = chances;
      chances += chance;
      const T drawn = uniform * chances;
      const bool is_chosen = drawn < chance || before == 0;
      if (is_chosen) met.process = i, met.process_rate = rate, met.search = search, chosen = chance;
      uniform = quotient(is_chosen ? drawn : drawn - chance, is_chosen ? chance : before);
    }
    if (by_fractions && chances > 0)
      met.factor = met.process_rate / met.rates.scattering * (chances / chosen);
    return met;
  }
};

}  // namespace psim::kernel
