#pragma once

#include "kernels/core/random.hpp"

namespace psim::ncrystal {

// Gives NCrystal numbers from a ray's own stream, with all 32 bits in either precision.
template <class T>
struct RayNumbers {
  kernel::Stream<T>* stream = nullptr;
  kernel::AimedKey key{};
  kernel::Array<double, 4> drawn{};
  int unused = 0;

  double next() {
    if (unused == 0) {
      drawn = kernel::Stream<double>{stream->source, stream->lineage, stream->draws++}.uniforms(key, false);
      unused = 4;
    }
    return drawn[--unused];
  }
};

}  // namespace psim::ncrystal
