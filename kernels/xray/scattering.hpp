// Free atoms fluoresce, and scatter X-rays by Rayleigh's and Compton's processes. Crystallites diffract them
// too.
#pragma once

#include "kernels/diffraction/powder.hpp"
#include "kernels/xray/dispersion.hpp"
#include "kernels/xray/optical_constants.hpp"
#include "kernels/xray/polarisation.hpp"

namespace psim::kernel {

// These have McXtrace's numbers.
enum PhotonEvent : int { kFluoresced, kRayleighScattered, kComptonScattered, kPassed };

// A channel is one process of one element. The fluorescence of each shell is a channel.
template <class T>
struct AtomicChannel {
  T event;
  T first, count;  // These are a shell's lines. For scattering, `first` is its row of `angular`.
};

template <class T>
struct FluorescenceLine {
  T sum;                 // This adds up the shares of the shell's lines, as far as this one.
  T energy, half_width;  // keV
};

template <class T>
struct AtomicScattering {
  OpticalConstants<T> material;
  Pooled<AtomicChannel<T>> channels;
  Points<T> energies;
  Pooled<T>
      sums;  // At each energy, each channel has the sum of the cross-sections as far as its own, in 1/m.
  Pooled<FluorescenceLine<T>> lines;
  // This gives 4 pi r_e^2 times the density of atoms times f0^2 or S, in 1/m, against sin(theta) / lambda.
  Grid<T> angular;
  bool is_lorentzian;

  template <class Context>
  PSIM_FN T sum_of_first(int count, const typename Points<T>::Interval& energy,
                         const Context& context) const {
    if (count == 0) return 0;
    const T* sum = sums.in(context) + energy.index * channels.size + count - 1;
    return between(sum[0], sum[channels.size], energy.fraction);
  }

  // Returns the cross-section of all channels in 1/m.
  template <class Context>
  PSIM_FN T cross_section(const Ray<T>& ray, const Context& context) const {
    return channels.size == 0
               ? 0
               : sum_of_first(channels.size, energies.locate(photon_energy(ray), context), context);
  }

  // Whatever else attenuates the ray counts as absorption.
  template <class Context>
  PSIM_FN Rates<T> rates(const Ray<T>& ray, T scattering, const Context& context) const {
    const T others = max(material.at(photon_energy(ray), context).attenuation - scattering, T(0));
    return {scattering * T(kLightSpeed), others * T(kLightSpeed)};
  }

  template <class Context>
  PSIM_FN void fluoresce(const AtomicChannel<T>& shell, const Vec3<T>& out, Ray<T>& ray,
                         const Context& context) const {
    const Array<T, 4> u = ray.uniforms(context);
    const FluorescenceLine<T>* own = lines.in(context) + int(shell.first);
    const FluorescenceLine<T> line =
        own[count_leading(int(shell.count) - 1, [&](int i) { return own[i].sum < u[0]; })];
    // A Lorentzian ends at a hundredth of its energy and as far above, but no line exceeds the photon that
    // excites it.
    const T reach = line.energy * T(0.99), most = min(reach, photon_energy(ray) - line.energy);
    const SinCos<T> angle =
        sin_cos(between(-atan2(reach, line.half_width), atan2(most, line.half_width), u[1]));
    const T offset = is_lorentzian ? angle.sin / angle.cos : normals(u[1], u[2])[0] * T(2 / kFwhmPerSigma);
    ray.wavenumber = (line.energy + line.half_width * offset) * T(kWavenumberPerEnergy);
    ray.velocity = out * T(kLightSpeed);
    ray.spin = {};
    set_photon_phase<T>(ray, u[3] * T(2 * kPi));
  }

  // Sends the ray in a direction that was drawn evenly, and gives its weight the true distribution of angles.
  template <class Context>
  PSIM_FN PhotonEvent scatter(Ray<T>& ray, const Vec3<T>& out, T uniform, const Context& context) const {
    const auto energy = energies.locate(photon_energy(ray), context);
    const T drawn = uniform * sum_of_first(channels.size, energy, context);
    const int number =
        count_leading(channels.size - 1, [&](int i) { return sum_of_first(i + 1, energy, context) < drawn; });
    const AtomicChannel<T> channel = channels.in(context)[number];
    if (channel.event == T(kFluoresced)) {
      fluoresce(channel, out, ray, context);
      return kFluoresced;
    }
    const Vec3<T> in = photon_direction(ray), change = out - in;
    const T strength = angular.at(channel.first, length(change) * ray.wavenumber * T(0.25 / kPi), context);
    ray.weight *=
        strength / (sum_of_first(number + 1, energy, context) - sum_of_first(number, energy, context));
    const T thomson = deflect_photon<T>(ray, true, in, out, thomson_shares(in, out), context);
    if (channel.event == T(kRayleighScattered)) {
      ray.weight *= thomson;
      return kRayleighScattered;
    }
    // This is the formula of Klein and Nishina, for an electron at rest.
    constexpr T kElectronEnergy = T(510.998928);  // keV
    const T kept = 1 / (1 + photon_energy(ray) * dot(change, change) * (T(0.5) / kElectronEnergy));
    ray.weight *= kept * kept * (thomson + (kept + 1 / kept - 2) / 2);
    ray.wavenumber *= kept;
    return kComptonScattered;
  }
};

template <class T, class Body>
struct FluorescentSample {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kCostly;

  Transport<T, Body> transport;
  AtomicScattering<T> atoms;
  Aim<T> aim;

  template <class Context>
  struct Law {
    const FluorescentSample& sample;
    const Context& tables;
    bool may_aim;

    PSIM_FN bool is_aimed() const { return may_aim && sample.aim.shape != AimShape::kAnywhere; }
    PSIM_FN Law unaimed() const { return {sample, tables, false}; }
    PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
      return sample.atoms.rates(ray, sample.atoms.cross_section(ray, tables), tables);
    }
    PSIM_FN T scatter(Ray<T>& ray, Context& context, const Array<T, 3>& u) const {
      const Aimed<T> aimed = may_aim ? sample.aim.from(ray.position, u[0], u[1]) : aim_anywhere(u[0], u[1]);
      ray.outputs[0] = T(sample.atoms.scatter(ray, aimed.direction, u[2], context));
      return aimed.solid_angle * T(0.25 / kPi);
    }
  };

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.outputs[0] = T(kPassed);
    constexpr int kWeightedOrders = 3;  // Little weight is left beyond tertiary fluorescence.
    transport.trace(Law<Context>{*this, context, true}, ray, context, kWeightedOrders);
  }
};

// The powder scatters once. Its lines are tabulated for the neutron that has the photon's wavelength.
template <class T, class Body>
struct XrayPowder {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kCostly;

  enum Output : int { kType, kIType, kTransfer };

  Transport<T, Body> transport;
  AtomicScattering<T> atoms;  // These scatter only by Compton's process.
  DebyeLines<T> lines;
  Dispersion<T> dispersion;  // If this has elements, each line is one of its Friedel pairs.
  ConeFocus<T> focus;
  T widest_sine;  // Only the lines up to this sine of Bragg's angle get rays.
  Aim<T> aim;
  T incoherent_share;  // This share of the scattered rays is Compton's.

  template <class Context>
  struct Law {
    const XrayPowder& sample;
    const Context& tables;

    PSIM_FN static T speed_of(const Ray<T>& ray) { return ray.wavenumber * T(kSpeedPerWavenumber); }
    PSIM_FN T open_lines(const Ray<T>& ray) const {
      return sample.lines.count_open(speed_of(ray) * sample.widest_sine, tables);
    }
    // This cross-section lacks the polarisation factor and the dispersion, which the weight gets later.
    PSIM_FN T coherent(const Ray<T>& ray, T open) const {
      return sample.lines.strength_of(open, tables) / square(speed_of(ray));
    }

    PSIM_FN Rates<T> rates(const Ray<T>& ray) const {
      return sample.atoms.rates(ray, coherent(ray, open_lines(ray)) + sample.atoms.cross_section(ray, tables),
                                tables);
    }

    PSIM_FN T scatter(Ray<T>& ray, Context& context, const Array<T, 3>& u) const {
      const T open = open_lines(ray), bragg = coherent(ray, open),
              compton = sample.atoms.cross_section(ray, tables);
      const T chance = bragg == 0 ? 1 : compton == 0 ? 0 : sample.incoherent_share;
      if (u[0] < chance) {
        const Aimed<T> aimed = sample.aim.from(Vec3<T>{}, u[1], u[2]);
        sample.atoms.scatter(ray, aimed.direction, stretched(u[0], chance), context);
        ray.outputs[kType] = T('i'), ray.outputs[kIType] = 2;
        return aimed.solid_angle * T(0.25 / kPi) * compton / ((bragg + compton) * chance);
      }
      const T line = sample.lines.pick(open, u[1], context);
      const T sine = sample.lines.draw_edge(line, ray, true, context) / speed_of(ray);
      ray.absorb(!(sine <= 1));
      if (!ray.alive()) return 0;
      ray.outputs[kType] = T('c'), ray.outputs[kIType] = 1,
      ray.outputs[kTransfer] = 2 * sine * ray.wavenumber;
      const Vec3<T> in = photon_direction(ray);
      Vec3<T> out = in;
      const Dispersion<T>& dispersion = sample.dispersion;
      const T share =
          sample.focus.turn(out, T(1), sine, u[2]) *
          dispersion.factor(int(line), 0, dispersion.locate(photon_energy(ray), context), context);
      return share * deflect_photon<T>(ray, true, in, out, thomson_shares(in, out), context) * bragg /
             ((bragg + compton) * (1 - chance));
    }
  };

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    ray.outputs[kType] = T('t'), ray.outputs[kIType] = 3;
    transport.trace(Law<Context>{*this, context}, ray, context);
  }
};

}  // namespace psim::kernel
