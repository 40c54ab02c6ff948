// A thick, perfect crystal with its face in the plane y = 0 reflects by the two-beam dynamical theory
// (Zachariasen, "Theory of X-ray diffraction in crystals", chapter 3). The structure has a centre of
// symmetry.
#pragma once

#include "kernels/xray/mirror.hpp"

namespace psim::kernel {

template <class T>
struct BraggCrystal {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kCostly;

  T half_width, half_length;
  Vec3<T> planes;  // This is the reciprocal lattice vector, in 1/angstrom.
  OpticalConstants<T> constants;
  // The reflection's constants are those of the forward direction, less `form_loss`, times `structure`. The
  // first is the fall of the form factor, and the second is the cell's structure factor per atom with the
  // Debye-Waller factor.
  T form_loss, structure;
  T fixed_reflectivity;  // Unless this is 0, it replaces the theory's.

  // The deviation parameter eta is -1 and 1 at the ends of the Darwin plateau. The amplitude is eta -+
  // sqrt(eta^2 - 1), whichever is below 1, and the sum of the two intensities needs no complex root.
  template <class R>
  PSIM_FN static R darwin_reflectivity(const R& real, const R& imaginary) {
    const R half_sum =
        real * real + imaginary * imaginary +
        sqrt(square(real * real - imaginary * imaginary - T(1)) + square(real * imaginary * T(2)));
    const R reflectivity = one_over(half_sum + sqrt(max(R(half_sum * half_sum - T(1)), R(0))));
    return only_if(reflectivity > R(0), reflectivity);  // An infinite eta gives no number.
  }

  template <class R>
  PSIM_FN static R darwin_phase(const R& real, const R& imaginary) {
    const Array<R, 2> root =
        complex_root<R>(real * real - imaginary * imaginary - T(1), real * imaginary * T(2));
    const R sign = copysign(R(1), R(real * root[0] + imaginary * root[1]));
    const R phase = -atan2(imaginary + root[1] * sign, real + root[0] * sign);
    return only_if(is_finite(phase), phase);
  }

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& ray, Context& context) const {
    Mask<R> hits = fly_to_level_face(ray, half_width, half_length, context);
    if (!any(hits)) return;
    ray.scatter(hits);
    // The lattice vector, in units of the wavenumber, adds to the direction's part within the face.
    const Vec3<R> in = photon_direction(ray);
    const R per_k = one_over(ray.wavenumber), side = copysign(R(1), in.y);
    const Vec3<R> lattice = planes.template as<R>() * R(-side * per_k);
    const R steepness2 = in.y * in.y - lattice.z * (in.z * T(2) + lattice.z);
    ray.absorb(hits && !(steepness2 > R(0)));
    hits = hits && ray.alive();
    const Vec3<R> out{in.x, -side * sqrt(steepness2), in.z + lattice.z};

    const OpticalRow<R> forward = constants.at(photon_energy(ray), context);
    const R asymmetry = abs(in.y / (in.y + lattice.y));
    const R off_bragg = dot(lattice, lattice + in * R(2)) * square(ray.wavenumber);
    const R real = (T(1) + asymmetry) * forward.refraction + asymmetry * off_bragg;
    const R imaginary = (T(1) + asymmetry) * -forward.absorption;
    const R strength = forward.refraction - form_loss;
    const R scale =
        one_over((strength * strength + square(forward.absorption)) * sqrt(asymmetry) * (2 * structure));
    const R eta_real = (real * strength - imaginary * forward.absorption) * scale;
    const R eta_imaginary = (imaginary * strength + real * forward.absorption) * scale;
    const R per_cosine =
        one_over(abs(T(1) - dot(lattice, lattice) * T(0.5)));  // This is that of twice Bragg's angle.
    PolarisedShares<R> shares{darwin_reflectivity(eta_real, eta_imaginary),
                              darwin_reflectivity(R(eta_real * per_cosine), R(eta_imaginary * per_cosine))};
    if (fixed_reflectivity > 0) shares = {R(fixed_reflectivity), R(fixed_reflectivity)};

    ray.weight *= select(hits, deflect_photon(ray, hits, in, out, shares, context), R(1));
    const R of_lattice = -side * ray.position.z * (planes.z * T(kAngstromsPerMetre));
    ray.phase_shift += only_if(hits, R(darwin_phase(eta_real, eta_imaginary) + of_lattice + T(kPi)));
    ray.absorb(hits && ray.weight == R(0));
  }
};

}  // namespace psim::kernel
