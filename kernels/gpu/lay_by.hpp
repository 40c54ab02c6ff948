// Where a warp parks rays until it has enough to fill its lanes again. No other warp touches it, so it needs
// no atomics, and it is small enough to stay in the cache.
#pragma once

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/warp.hpp"

namespace psim::kernel {

// Room for a warp of rays. Each field has a row of its own, so that the lanes' accesses coalesce.
template <class Needs>
class LayBy {
  using T = typename Needs::Real;

 public:
  PSIM_FN LayBy(const Launch& launch, int number) {
    const U64 warp = (blockIdx.x * blockDim.x + threadIdx.x) / kWarpLanes;
    rows_ = launch.lay_bys + (warp * (launch.legs - 1) + number) * (kWarpLanes * lay_by_rows(Needs::kCells));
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
      ((visit(fields, reinterpret_cast<Field*>(row)[place]), row += kWarpLanes), ...);
    }
  };

  template <class Visit>
  PSIM_FN void for_each_field(int place, Ray<T>& ray, int& next, Cell* cells, const Visit& visit) const {
    Rows<Visit> rows{rows_, place, visit};
    rows(ray.position.x, ray.position.y, ray.position.z, ray.velocity.x, ray.velocity.y, ray.velocity.z,
         ray.time, ray.weight, ray.scattered, ray.stream.source, ray.stream.lineage, ray.stream.draws, next);
    if constexpr (Needs::kSpin) rows(ray.spin.x, ray.spin.y, ray.spin.z);
    for (int i = 0; i < Needs::kCells; ++i) rows(cells[i].integer);
  }

  Cell* rows_;
};

}  // namespace psim::kernel
