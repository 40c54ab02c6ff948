// The atoms of a free gas have Maxwell's velocities, and scatter evenly in the centre-of-mass frame.
#pragma once

#include "kernels/core/ray.hpp"
#include "kernels/materials/deflection.hpp"

namespace psim::kernel {

// Only motion along the momentum transfer matters. Along it the neutron has the velocity u, which is uniform
// up to its speed, and the atom has w, which is normal. They collide at a rate in proportion to |w - u|.
template <class T>
struct FreeGas {
  T spread;  // This is the standard deviation of w, in m/s.
  T recoil;  // The neutron gains this times w - u. It is 2 A / (A + 1) for an atom of A neutron masses.
  // Collisions with |u| below this speed are left out. They are all that a neutron of that speed can have, so
  // the rest continue a table of S(alpha, beta) which ends there.
  T least;

  // Draws u and w in proportion to |u| + |w|, and accepts most of them.
  template <class Context>
  PSIM_FN Deflection<T> deflect(T speed, Ray<T>& ray, Context& context) const {
    const T low = min(least, speed);
    const T mean_u = (low + speed) / 2;
    const T share_of_u = mean_u / (mean_u + spread * T(0.7978845608028654));  // The factor is sqrt(2 / pi).
    for (int trial = 0; trial < kMostTrials; ++trial) {
      const Array<T, 4> r = ray.uniforms(context);
      const bool by_u = r[0] < share_of_u;
      const T u =
          by_u ? sqrt(square(low) + r[1] * (speed - low) * (speed + low)) : low + r[1] * (speed - low);
      const T radius = spread * sqrt(-2 * log(r[2]));
      const T w = by_u ? radius * sincos_turns(r[3]).cos : copysign(radius, r[3] - T(0.5));
      const T chance = by_u ? r[0] / share_of_u : (r[0] - share_of_u) / (1 - share_of_u);
      if (chance * (u + abs(w)) >= abs(w - u)) continue;
      const T gain = recoil * (w - u);
      const T cosine = min(u / speed, T(1));
      const T along = speed + gain * cosine;
      const T across2 = square(gain) * (1 - cosine) * (1 + cosine);
      const T after = sqrt(square(along) + across2);
      if (!(after > 0)) continue;
      // The first form keeps small angles exact.
      return deflection_by(after, (along > 0 ? across2 / (after + along) : after - along) / (2 * after));
    }
    return {speed, 0, false};
  }
};

}  // namespace psim::kernel
