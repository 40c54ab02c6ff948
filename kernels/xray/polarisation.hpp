#pragma once

#include "kernels/core/photon.hpp"

namespace psim::kernel {

// A deflection passes these shares of light whose field is across its plane (sigma) or within it (pi).
template <class R>
struct PolarisedShares {
  R sigma, pi;
};

// Returns the share that the photon's own polarisation has, without changing it.
template <class R>
PSIM_FN R polarised_share(const State<R>& ray, const Vec3<R>& in, const Vec3<R>& out,
                          const PolarisedShares<R>& shares) {
  const Vec3<R> normal = cross(in, out);
  const R norm = dot(normal, normal) * dot(ray.spin, ray.spin);
  const R across = select(norm > R(0), R(square(dot(ray.spin, normal)) / norm), R(0.5));
  return shares.pi + (shares.sigma - shares.pi) * across;
}

// Turns the chosen photons from the direction `in` to `out`, and returns the share of their weight that goes
// on. The polarisation stays linear: any delay between the two components is neglected. An unpolarised photon
// becomes sigma or pi by chance, which gives the beam its right degree of polarisation.
template <class R, class Context>
PSIM_FN R deflect_photon(Ray<R>& ray, const Mask<R>& chosen, const Vec3<R>& in, const Vec3<R>& out,
                         const PolarisedShares<R>& shares, const Context& context) {
  using T = Scalar<R>;
  ray.velocity = blend(chosen, out * R(kLightSpeed), ray.velocity);
  ray.start_flight(chosen);
  const R sum = shares.sigma + shares.pi;
  const Mask<R> is_polarised = chosen && dot(ray.spin, ray.spin) > R(0);
  const Mask<R> becomes_polarised = chosen && !is_polarised && abs(shares.sigma - shares.pi) > sum * T(2e-4);
  if (!any(is_polarised || becomes_polarised)) return sum * T(0.5);

  const Vec3<R> normal = cross(in, out);
  R across = dot(ray.spin, normal), within = dot(ray.spin, cross(normal, in));
  const R before = across * across + within * within;
  across *= sqrt(shares.sigma);
  within *= copysign(sqrt(shares.pi), dot(in, out));
  const Mask<R> has_plane = is_polarised && before > R(0);
  const R share = select(has_plane, R((across * across + within * within) / before), R(sum * T(0.5)));
  if (any(becomes_polarised)) {
    const Mask<R> is_sigma = ray.uniforms(context, becomes_polarised)[0] * sum < shares.sigma;
    across = select(becomes_polarised, only_if(is_sigma, R(1)), across);
    within = select(becomes_polarised, only_if(!is_sigma, R(1)), within);
  }
  const Vec3<R> field = normal * across + cross(normal, out) * within;
  const R norm = dot(field, field);
  ray.spin = blend((is_polarised || becomes_polarised) && norm > R(0), field * inverse_sqrt(norm), ray.spin);
  return share;
}

// An electron scatters these shares.
template <class R>
PSIM_FN PolarisedShares<R> thomson_shares(const Vec3<R>& in, const Vec3<R>& out) {
  return {R(1), square(dot(in, out))};
}

}  // namespace psim::kernel
