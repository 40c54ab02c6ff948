#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

inline constexpr U64 kRaysPerBlock = 1024;

// A shard has every `count`th block of source rays, from block `index` on. It numbers its own rays from 0.
struct Shard {
  U32 index = 0, count = 1;

  PSIM_FN U64 source(U64 own_number) const {
    return (own_number / kRaysPerBlock * count + index) * kRaysPerBlock + own_number % kRaysPerBlock;
  }

  // Returns how many of a run's first `ncount` rays are this shard's.
  PSIM_FN U64 rays_among(U64 ncount) const {
    const U64 round = count * kRaysPerBlock;
    const U64 rest = ncount % round, start = index * kRaysPerBlock;
    const U64 in_rest = rest <= start ? 0 : rest - start < kRaysPerBlock ? rest - start : kRaysPerBlock;
    return ncount / round * kRaysPerBlock + in_rest;
  }
};

}  // namespace psim::kernel
