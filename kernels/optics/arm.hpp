#pragma once

#include "kernels/core/component.hpp"

namespace psim::kernel {

template <class T>
struct Arm {
  static constexpr const char* kHeader = __FILE__;
  static constexpr unsigned kTraits = kMasked | kInert;

  template <class R, class Context>
  PSIM_FN void trace(Ray<R>& /*ray*/, Context& /*context*/) const {}
};

}  // namespace psim::kernel
