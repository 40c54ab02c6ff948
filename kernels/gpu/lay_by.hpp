// Where a block parks rays until it has enough to fill its lanes again. No other block touches it, and it is
// small enough to stay in the cache.
#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/warp.hpp"

namespace psim::kernel {

// Numbers the threads of a block that hold a ray, and those that hold none. All of them must call it.
class Census {
 public:
  struct Count {
    int place;  // among those like the caller
    int holders;
  };

  // Before the block's first barrier.
  PSIM_FN Census() {
    if (threadIdx.x == 0) counter(0) = 0;
  }

  PSIM_FN Count take(bool holds) {
    const U32 holders = __ballot_sync(~0U, holds), others = __ballot_sync(~0U, !holds);
    const int next_turn = turn_ == kCounters - 1 ? 0 : turn_ + 1;
    U32 before = 0;
    if (lane_number() == 0) before = atomicAdd(&counter(turn_), __popc(holders) << 16 | __popc(others));
    if (threadIdx.x == 0) counter(next_turn) = 0;
    before = __shfl_sync(~0U, before, 0);
    __syncthreads();
    const U32 all = counter(turn_);
    turn_ = next_turn;
    return {int(holds ? before >> 16 : before & 0xFFFF) + lanes_below(holds ? holders : others),
            int(all >> 16)};
  }

 private:
  // Taken in turn, so that one barrier is enough: while one is added to, the last may still be read.
  static constexpr int kCounters = 3;

  static PSIM_FN U32& counter(int turn) {
    __shared__ U32 counters[kCounters];
    return counters[turn];
  }

  int turn_ = 0;
};

// Room for a ray of each thread. Each field has a row of its own, so that the lanes' accesses coalesce.
template <class Needs>
class LayBy {
  using T = typename Needs::Real;

 public:
  PSIM_FN LayBy(const Launch& launch, int number) {
    const U64 own = U64(blockIdx.x) * (launch.legs - 1) + number;
    rows_ = launch.lay_bys + own * (blockDim.x * lay_by_rows(Needs::kCells));
  }

  PSIM_FN void put(int place, Ray<T>& ray, int& next, Cell* cells) const {
    for_each_field(place, ray, next, cells, [](const auto& own, auto& parked) { parked = own; });
  }

  PSIM_FN void take(int place, Ray<T>& ray, int& next, Cell* cells) const {
    for_each_field(place, ray, next, cells, [](auto& own, const auto& parked) { own = parked; });
    if constexpr (!Needs::kSpin) ray.spin = {};
    ray.fate = kAlive;
    ray.restoring = false;
  }

 private:
  template <class Visit>
  struct Rows {
    Cell* row;
    int place;
    const Visit& visit;

    template <class... Field>
    PSIM_FN void operator()(Field&... fields) {
      ((visit(fields, reinterpret_cast<Field*>(row)[place]), row += blockDim.x), ...);
    }
  };

  template <class Visit>
  PSIM_FN void for_each_field(int place, Ray<T>& ray, int& next, Cell* cells, const Visit& visit) const {
    Rows<Visit> rows{rows_, place, visit};
    rows(ray.position.x, ray.position.y, ray.position.z, ray.velocity.x, ray.velocity.y, ray.velocity.z,
         ray.time, ray.weight, ray.free_time, ray.scattered, ray.stream.source, ray.stream.lineage,
         ray.stream.draws, next);
    if constexpr (Needs::kSpin) rows(ray.spin.x, ray.spin.y, ray.spin.z);
    for (int i = 0; i < Needs::kCells; ++i) rows(cells[i].integer);
  }

  Cell* rows_;
};

}  // namespace psim::kernel
