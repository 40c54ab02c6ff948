#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// A ray's history says in which parts of the sample environment it has scattered. From kFirstPart on, each
// number stands for any scatterings in one part other than the sample, and none elsewhere.
enum History : int { kUnscattered, kOnceInSample, kOftenInSample, kInSeveralParts, kFirstPart };

// `first` is the history of a ray whose only scattering is the present one.
PSIM_FN int history_after(int before, int first) {
  if (before == kUnscattered) return first;
  if (first == kOnceInSample && before <= kOftenInSample) return kOftenInSample;
  return before == first ? first : int(kInSeveralParts);
}

}  // namespace psim::kernel
