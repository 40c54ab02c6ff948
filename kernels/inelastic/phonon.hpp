// This file models one-phonon scattering by an fcc crystal with a single acoustic branch. The ray's new
// direction is drawn first, and then one of the speeds at which it meets the dispersion.
#pragma once

#include "kernels/geometry/aim.hpp"
#include "kernels/inelastic/thin_sample.hpp"
#include "kernels/inelastic/units.hpp"
#include "kernels/samples/attenuation.hpp"

namespace psim::kernel {

// With springs between nearest neighbours, w^2 = gap^2 + (c / a)^2 times the sum over the twelve of
// 1 - cos(q . r). That is written in the phases a q_i / 4, where nothing cancels near a Bragg point.
template <class T>
struct FccDispersion {
  using Phases = Array<SinCos<T>, 3>;

  T gap2, stiffness;  // Both are in meV^2. The stiffness is 8 (c / a)^2.
  T turns_per_speed;  // A phase turns this far for each m/s of change in velocity.

  PSIM_FN Phases phases(const Vec3<T>& change) const {
    const Vec3<T> turns = change * turns_per_speed;
    return {{sincos_turns(turns.x), sincos_turns(turns.y), sincos_turns(turns.z)}};
  }

  PSIM_FN T highest2() const { return gap2 + 2 * stiffness; }

  PSIM_FN T energy2(const Phases& at) const {
    const Vec3<T> sin2{square(at[0].sin), square(at[1].sin), square(at[2].sin)};
    const Vec3<T> cos2{square(at[0].cos), square(at[1].cos), square(at[2].cos)};
    return gap2 + stiffness * dot(sin2, Vec3<T>{cos2.y + cos2.z, cos2.z + cos2.x, cos2.x + cos2.y});
  }

  // Returns the gradient of energy2 with respect to the change in velocity.
  PSIM_FN Vec3<T> gradient(const Phases& at) const {
    const Vec3<T> cosine{1 - 2 * square(at[0].sin), 1 - 2 * square(at[1].sin), 1 - 2 * square(at[2].sin)};
    return Vec3<T>{at[0].sin * at[0].cos * (cosine.y + cosine.z),
                   at[1].sin * at[1].cos * (cosine.z + cosine.x),
                   at[2].sin * at[2].cos * (cosine.x + cosine.y)} *
           (stiffness * turns_per_speed * T(4 * kPi));
  }
};

// Searches for the gains in speed, of either sign, at which a ray in one direction exchanges a phonon.
template <class T>
struct PhononSearch {
  const FccDispersion<T>& dispersion;
  T speed;
  Vec3<T> direction;
  Vec3<T> elastic_change;  // The velocity would change by this if the speed were kept.
  T uniform;
  int count = 0;
  T phonon_higher = 0, phonon_lower = 0;  // These gains bracket one solution, chosen with equal chances.

  // Returns the loss in meV.
  PSIM_FN T energy_loss(T gain) const { return -gain * (2 * speed + gain) * T(kEnergyPerSpeed2); }

  // Scans outwards from the elastic line. Equal steps turn the phases by equal angles, so they need no sines.
  PSIM_FN void scan(T step, int steps) {
    auto at = dispersion.phases(elastic_change);
    const auto turn = dispersion.phases(direction * step);
    bool was_higher = true;
    for (int i = 1; i <= steps; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        at[axis] = {at[axis].sin * turn[axis].cos + at[axis].cos * turn[axis].sin,
                    at[axis].cos * turn[axis].cos - at[axis].sin * turn[axis].sin};
      }
      const T transfer2 = square(energy_loss(step * T(i)));
      const bool is_higher = dispersion.energy2(at) > transfer2;
      if (is_higher != was_higher && takes_next()) {
        phonon_higher = step * T(is_higher ? i : i - 1);
        phonon_lower = step * T(is_higher ? i - 1 : i);
      }
      was_higher = is_higher;
      if (transfer2 > dispersion.highest2()) return;
    }
  }

  PSIM_FN bool takes_next() {
    const T chance = 1 / T(++count);
    const bool taken = uniform < chance;
    uniform = taken ? stretched(uniform, chance) : stretched(uniform - chance, 1 - chance);
    return taken;
  }

  struct Solution {
    T gain;
    T slope;  // This is the slope of the phonon's energy less the neutron's transfer, in meV per m/s.
  };

  // Uses Newton's method, with bisection where that would leave the bracket.
  PSIM_FN Solution solve() {
    constexpr T kCloseEnough = sizeof(T) == 8 ? 1e-10 : 1e-5;
    Solution found{(phonon_higher + phonon_lower) / 2, 0};
    for (int round = 0; round < 60; ++round) {
      const auto at = dispersion.phases(elastic_change + direction * found.gain);
      const T phonon = sqrt(dispersion.energy2(at));
      const T excess = phonon - abs(energy_loss(found.gain));
      found.slope = dot(dispersion.gradient(at), direction) / (2 * phonon) -
                    copysign((speed + found.gain) * T(2 * kEnergyPerSpeed2), found.gain);
      (excess > 0 ? phonon_higher : phonon_lower) = found.gain;
      const T step = min(abs(excess / found.slope), abs(phonon_higher - phonon_lower));
      if (step < kCloseEnough * abs(found.gain)) break;
      const T next = found.gain - excess / found.slope;
      found.gain =
          (next - phonon_higher) * (next - phonon_lower) < 0 ? next : (phonon_higher + phonon_lower) / 2;
    }
    return found;
  }
};

template <class T>
struct PhononLaw {
  FccDispersion<T> dispersion;
  T strength;    // The strength, in 1/m, is DW b^2 / M for each atom in the volume.
  T inverse_kt;  // 1/meV
  T gain_step;   // m/s
  int loss_steps, gain_steps;

  // Sends the ray in this direction, at one of the speeds that a phonon allows. Returns an estimate of the
  // rate of scattering into that direction, in 1/(s sr), or 0 if no phonon does so.
  PSIM_FN T exchange(Vec3<T>& velocity, const Vec3<T>& direction, T uniform) const {
    const T speed = length(velocity);
    PhononSearch<T> search{dispersion, speed, direction, direction * speed - velocity, uniform};
    search.scan(-speed / T(loss_steps), loss_steps);
    search.scan(gain_step, gain_steps);
    if (search.count == 0) return 0;
    const auto found = search.solve();

    const T final_speed = speed + found.gain, loss = search.energy_loss(found.gain);
    const T recoil = energy(search.elastic_change + direction * found.gain);
    const T occupation = abs(1 / expm1(-loss * inverse_kt));  // This is n + 1 for a loss, and n for a gain.
    const T jacobian = final_speed * T(2 * kEnergyPerSpeed2) / abs(found.slope);
    velocity = direction * final_speed;
    return T(search.count) * strength * final_speed * recoil / abs(loss) * occupation * jacobian;
  }
};

template <class T>
struct PhononSimple {
  static constexpr const char* kHeader = __FILE__;

  Shape<T> shape;
  Aim<T> aim;
  PhononLaw<T> law;
  T incoherent, absorption_rate;  // These are in 1/m and 1/s, and both only attenuate.

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const Array<T, 4> u = ray.uniforms(context);
    const ThinSamplePath<T> path = fly_into_thin_sample(shape, ray, u[0], context);
    if (path.whole == 0) return;
    const T speed = length(ray.velocity);
    const Aimed<T> aimed = aim.from(ray.position, u[1], u[2]);
    const T rate = law.exchange(ray.velocity, aimed.direction, u[3]);
    if (rate == 0) return ray.absorb(true);
    const T after = max(shape.span_in(shape.outer, ray.position, ray.velocity).leave, T(0));
    const T transmission = exp(-(incoherent * speed + absorption_rate) * path.before -
                               (incoherent * length(ray.velocity) + absorption_rate) * after);
    ray.weight *= rate * aimed.solid_angle * path.whole * transmission;
  }
};

}  // namespace psim::kernel
