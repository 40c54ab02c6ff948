#pragma once

#include "kernels/core/component.hpp"
#include "kernels/core/neutron.hpp"
#include "kernels/geometry/aim.hpp"
#include "kernels/geometry/approach.hpp"
#include "kernels/samples/attenuation.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

template <class T>
struct Complex {
  T real, imaginary;

  PSIM_FN T norm() const { return real * real + imaginary * imaginary; }
  PSIM_FN Complex operator+(const Complex& b) const { return {real + b.real, imaginary + b.imaginary}; }
  PSIM_FN Complex operator*(T b) const { return {real * b, imaginary * b}; }
  PSIM_FN Complex operator*(const Complex& b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }
  PSIM_FN Complex inverse() const { return Complex{real, -imaginary} * (1 / norm()); }

  PSIM_FN Complex exponential() const {
    const T size = real == 0 ? T(1) : exp(real);
    if (imaginary == 0) return {size, 0};
    const SinCos<T> phase = sin_cos(imaginary);
    return {size * phase.cos, size * phase.sin};
  }
};

// A film's lengths are in angstrom.
template <class T>
struct Film {
  T barrier;  // This is 4 pi times the film's scattering length density, less the top medium's.
  T thickness;
  T roughness;  // This is twice the variance of the film's upper face.

  // Returns the normal wavenumber from its square in the top medium. The recursion would fail at 0.
  PSIM_FN Complex<T> wavenumber(T incident2) const {
    const T size = sqrt(max(abs(incident2 - barrier), T(1e-14)));
    return incident2 > barrier ? Complex<T>{size, 0} : Complex<T>{0, size};
  }
};

template <class T>
struct FilmStack {
  Pooled<Film<T>> films;  // The films are listed from the top down, and then the substrate.
  int repeats;

  // Uses Parratt's recursion from the substrate up, with Nevot and Croce's factor for roughness.
  template <class Context>
  PSIM_FN T reflectivity(T normal_wavenumber, const Context& context) const {
    const T incident2 = square(normal_wavenumber);
    const int period = films.size - 1;
    Film<T> lower = films.in(context)[period];
    Complex<T> below = lower.wavenumber(incident2);
    Complex<T> ratio{0, 0};  // This is the rising wave over the sinking one, at the top of `lower`.
    for (int layer = period * repeats - 1; layer >= -1; --layer) {
      const Film<T> upper = layer < 0 ? Film<T>{0, 0, 0} : films.in(context)[layer % period];
      const Complex<T> above = upper.wavenumber(incident2);
      // This is Fresnel's (a - b) / (a + b), in a form that does not cancel at high q.
      const Complex<T> over_sum = (above + below).inverse();
      const Complex<T> fresnel = over_sum * over_sum * (lower.barrier - upper.barrier) *
                                 (above * below * -lower.roughness).exponential();
      ratio = (fresnel + ratio) * (Complex<T>{1, 0} + fresnel * ratio).inverse() *
              (above * Complex<T>{0, 2 * upper.thickness}).exponential();
      lower = upper;
      below = above;
    }
    return min(ratio.norm(), T(1));
  }
};

// A reflectometer's sample is a stack of films at y = 0, with the substrate below.
template <class T>
struct Multilayer {
  static constexpr const char* kHeader = __FILE__;

  Vec3<T> half_size;  // This is half the size of the substrate.
  FilmStack<T> stack;
  T incoherent_share;  // This share of the rays scatters in the substrate.
  T incoherent;        // This is the substrate's cross-section, in 1/m.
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
