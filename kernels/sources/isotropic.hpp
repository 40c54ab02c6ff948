#pragma once

#include "kernels/sources/steady.hpp"

namespace psim::kernel {

// This source is an evenly filled ball that shines in all directions. It leaves the ray's clock alone.
template <class T>
struct IsotropicSource {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kSetsWeight;

  T radius;
  BandSpectrum<T> spectrum;

  template <class R>
  PSIM_FN Vec3<R> point(const R& u, const R& v, const R& w) const {
    if (radius == 0) return {R(0), R(0), R(0)};
    return aim_anywhere(u, v).direction * (exp(log(w) * T(1.0 / 3)) * radius);
  }

  template <class R>
  PSIM_FN Aimed<R> heading(const Vec3<R>& /*start*/, const R& u, const R& v) const {
    return aim_anywhere(u, v);
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    emit(*this, *this, spectrum, ray, context);
  }
};

}  // namespace psim::kernel
