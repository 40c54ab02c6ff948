// A block parks rays in a refill buffer until it has enough to fill its lanes again. No other block touches
// the buffer, and it is small enough to stay in the cache.
#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/warp.hpp"

namespace psim::kernel {

// Numbers the threads of a block that hold a ray, and those that hold none. Every thread must call `take`.
class BlockScan {
 public:
  struct Count {
    int place;  // This is the caller's number among the threads of its kind.
    int holders;
  };

  // The constructor must run before the block's first barrier.
  PSIM_FN BlockScan() {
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
  // The counters take turns, so that one barrier is enough: one is added to while the last is still read.
  static constexpr int kCounters = 3;

  static PSIM_FN U32& counter(int turn) {
    __shared__ U32 counters[kCounters];
    return counters[turn];
  }

  int turn_ = 0;
};

// A buffer has room for one ray per thread. Each field has its own row, so that the lanes' accesses coalesce.
template <class Needs>
class RefillBuffer {
  using T = typename Needs::Real;

 public:
  PSIM_FN RefillBuffer(const Launch& launch, int number) {
    const U64 own = U64(blockIdx.x) * (launch.legs - 1) + number;
    rows_ = launch.refill_buffers + own * (blockDim.x * refill_buffer_rows(Needs::kCells));
  }

  PSIM_FN void put(int place, Ray<T>& ray, int& next, Cell* cells) const {
    for_each_row(place, ray, next, cells, [](const auto& own, auto& parked) { parked = own; });
  }

  PSIM_FN void take(int place, Ray<T>& ray, int& next, Cell* cells) const {
    for_each_row(place, ray, next, cells, [](auto& own, const auto& parked) { own = parked; });
    if constexpr (!Needs::kSpin) ray.spin = {};
    if constexpr (!Needs::kPhotons) ray.wavenumber = ray.phase_shift = 0;
    ray.fate = kAlive;
    ray.restoring = false;
    if constexpr (!Needs::kReach) cells[Needs::kReachCell].integer = 0;
  }

 private:
  template <class Visit>
  PSIM_FN void for_each_row(int place, Ray<T>& ray, int& next, Cell* cells, const Visit& visit) const {
    Cell* row = rows_;
    const auto visit_row = [&]<class Field>(Field& field) {
      visit(field, reinterpret_cast<Field*>(row)[place]);
      row += blockDim.x;
    };
    const auto visit_rows = [&](auto&... fields) { (visit_row(fields), ...); };
    for_each_field(Needs::kSpin, visit_row, ray);
    visit_rows(ray.scattered, ray.stream.source, ray.stream.lineage, ray.stream.draws, next);
    for (int i = 0; i < Needs::kCells; ++i) {
      if (Needs::kReach || i != Needs::kReachCell) visit_row(cells[i].integer);
    }
  }

  Cell* rows_;
};

}  // namespace psim::kernel
