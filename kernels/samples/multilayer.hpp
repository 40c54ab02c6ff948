// A stack of films on a substrate, as a reflectometer measures it.
#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/samples/attenuation.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

// A complex number.
template <class T>
struct Phasor {
  T real, imaginary;

  PSIM_FN T norm() const { return real * real + imaginary * imaginary; }
  PSIM_FN Phasor operator+(const Phasor& b) const { return {real + b.real, imaginary + b.imaginary}; }
  PSIM_FN Phasor operator*(T b) const { return {real * b, imaginary * b}; }
  PSIM_FN Phasor operator*(const Phasor& b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }
  PSIM_FN Phasor inverse() const { return Phasor{real, -imaginary} * (1 / norm()); }

  PSIM_FN Phasor exponential() const {
    const T size = real == 0 ? T(1) : exp(real);
    if (imaginary == 0) return {size, 0};
    const SinCos<T> phase = sin_cos(imaginary);
    return {size * phase.cos, size * phase.sin};
  }
};

// Lengths are in angstrom.
template <class T>
struct Film {
  T barrier;  // 4 pi times its scattering length density, less the top medium's
  T thickness;
  T roughness;  // of its upper face: twice the variance

  // The wavevector's normal component, given its square in the top medium. At 0 the recursion would fail.
  PSIM_FN Phasor<T> wavenumber(T incident2) const {
    const T size = sqrt(max(abs(incident2 - barrier), T(1e-14)));
    return incident2 > barrier ? Phasor<T>{size, 0} : Phasor<T>{0, size};
  }
};

template <class T>
struct FilmStack {
  Pooled<Film<T>> films;  // from the top down, and then the substrate
  int repeats;

  // Parratt's recursion from the substrate up, with Nevot and Croce's factor for roughness.
  template <class Context>
  PSIM_FN T reflectivity(T normal_wavenumber, const Context& context) const {
    const T incident2 = square(normal_wavenumber);
    const int period = films.size - 1;
    Film<T> lower = films.in(context)[period];
    Phasor<T> below = lower.wavenumber(incident2);
    Phasor<T> ratio{0, 0};  // of the rising wave to the sinking one, at the top of `lower`
    for (int layer = period * repeats - 1; layer >= -1; --layer) {
      const Film<T> upper = layer < 0 ? Film<T>{0, 0, 0} : films.in(context)[layer % period];
      const Phasor<T> above = upper.wavenumber(incident2);
      // Fresnel's (a - b) / (a + b), in a form that does not cancel at high q.
      const Phasor<T> over_sum = (above + below).inverse();
      const Phasor<T> fresnel = over_sum * over_sum * (lower.barrier - upper.barrier) *
                                (above * below * -lower.roughness).exponential();
      ratio = (fresnel + ratio) * (Phasor<T>{1, 0} + fresnel * ratio).inverse() *
              (above * Phasor<T>{0, 2 * upper.thickness}).exponential();
      lower = upper;
      below = above;
    }
    return min(ratio.norm(), T(1));
  }
};

// The films lie at y = 0, and the substrate below.
template <class T>
struct Multilayer {
  static constexpr const char* kHeader = __FILE__;

  Vec3<T> half_size;  // of the substrate
  FilmStack<T> stack;
  T incoherent_share;  // of the rays
  T incoherent;        // 1/m, in the substrate
  Aim<T> aim;

  template <class Context>
  PSIM_FN void trace(Ray<T>& ray, Context& context) const {
    const T duration = time_to_zero(ray.position.y, ray.velocity.y, context.gravity.y, context);
    if (!(duration >= earliest_time<T>(ray) && is_finite(duration))) return;
    const State<T> there = flown<T>(ray, duration, context);
    if (abs(there.position.x) > half_size.x || abs(there.position.z) > half_size.z) return;
    static_cast<State<T>&>(ray) = there;
    ray.position.y = 0;
    ray.start_flight();
    ray.scatter(true);
    const T reflected = stack.reflectivity(ray.velocity.y * T(kWavenumberPerSpeed), context);
    if (incoherent_share > 0) {
      const Array<T, 4> u = ray.uniforms(context);
      if (u[0] < incoherent_share) {
        ray.weight *= (1 - reflected) / incoherent_share;
        return scatter_in_substrate(ray, context, u, earliest_time(there));
      }
    }
    ray.velocity.y = -ray.velocity.y;
    ray.weight *= reflected / (1 - incoherent_share);
  }

 private:
  PSIM_FN Span<T> span_in_substrate(const Ray<T>& ray) const {
    return span_in_box(ray.position + Vec3<T>{0, half_size.y, 0}, ray.velocity, half_size);
  }

  template <class Context>
  PSIM_FN void scatter_in_substrate(Ray<T>& ray, Context& context, const Array<T, 4>& u, T earliest) const {
    const T speed = length(ray.velocity);
    const Rates<T> rates{incoherent * speed, 0};
    const Span<T> path = overlap(span_in_substrate(ray), {earliest, T(kForever)});
    const T duration = max(path.leave - path.enter, T(0));
    const T interacting = rates.interaction(duration);
    fly(ray, path.enter + min(rates.duration_for(interacting * u[1]), duration), context);
    ray.start_flight();
    const Aimed<T> aimed = aim.from(ray.position, u[2], u[3]);
    ray.velocity = aimed.direction * speed;
    ray.weight *= interacting * aimed.solid_angle * T(0.25 / kPi) *
                  rates.transmission(max(span_in_substrate(ray).leave, T(0)));
  }
};

}  // namespace psim::kernel
