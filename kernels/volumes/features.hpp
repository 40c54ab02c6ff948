// A master's kernel is compiled for a GPU with only the features that its volumes use.
#pragma once

#include "kernels/core/number.hpp"
#include "kernels/monitors/fixed.hpp"

namespace psim::kernel {

enum VolumeFeature : unsigned {
  // These name the laws of the processes.
  kIncoherentProcess = 1U << 0,
  kPowderProcess = 1U << 1,
  kCrystalProcess = 1U << 2,
  kPhononProcess = 1U << 3,
  kSqwProcess = 1U << 4,
  kTabulatedProcess = 1U << 5,
  kLibraryProcess = 1U << 6,  // NCrystal itself is called, on the CPU.
  kNullProcess = 1U << 7,

  kTaperedSolids = 1U << 8,
  kMeshSolids = 1U << 9,
  kFocusing = 1U << 10,
  kInterfaces = 1U << 11,  // Rays are reflected or refracted between volumes.
  kHistogramLoggers = 1U << 12,
  kDetectorLoggers = 1U << 13,
  kConditionals = 1U << 14,
  kCounters = 1U << 15,  // Scatterings are counted in the ray's cells.
};

inline constexpr unsigned kAllVolumeFeatures = (1U << 16) - 1;

// Features is a Fixed set of those bits.
template <class Features>
PSIM_FN constexpr bool has(unsigned features) {
  return (Features::kValue & features) != 0;
}

}  // namespace psim::kernel
