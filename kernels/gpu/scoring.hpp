// A component only notes its hits. They are scored once the warp is together again, so that its lanes can
// pool them. Hits that need the source rays' sums wait longer still, in a list: that table is too large for
// the cache, and the wait for it is best shared by full warps.
#pragma once

#include "kernels/gpu/ray_sums.hpp"
#include "kernels/gpu/tallies.hpp"
#include "kernels/tables/search.hpp"

namespace psim::kernel {

// `Correlated` says that some of the kernel's tallies may be. All but `note` must be called by the whole
// warp.
template <bool Correlated>
class Scorer {
 public:
  PSIM_FN Scorer(const Launch& launch, const TallyPlace* places) : launch_(launch), places_(places) {}

  // A ray's first hit in a component stays in registers. Any others fill rows beyond the end of the list.
  PSIM_FN void note(int tally, U32 source, int slot, double weight) {
    const Hit hit = Correlated ? Hit{weight, source, places_[tally].layout.first + slot}
                               : Hit{weight, U32(tally), U32(slot)};
    if (noted_ == 0) {
      first_ = hit;
    } else if (const U32 place = listed_ + noted_ * kWarpLanes + lane_number();
               place < launch_.hits_per_warp) {
      list()[place] = hit;
    }
    ++noted_;
  }

  PSIM_FN void score_noted() {
    const U32 first_row = listed_;
    Hit hit = first_;
#pragma unroll 1
    for (U32 row = 0, lanes; (lanes = __ballot_sync(~0U, row < noted_)) != 0; ++row) {
      const bool has_hit = row < noted_;
      if (first_row + (row + 1) * kWarpLanes > launch_.hits_per_warp && (Correlated || row > 0)) {
        atomicOr(&launch_.status->overflow, U64(kHitsFull));
        break;
      }
      if (row > 0 && has_hit) hit = list()[first_row + row * kWarpLanes + lane_number()];
      __syncwarp();
      if constexpr (Correlated) {
        if (has_hit) list()[listed_ + lanes_below(lanes)] = hit;
        listed_ += __popc(lanes);
      } else {
        add_to_tally(launch_, places_[hit.owner], int(hit.slot), has_hit, 1, hit.weight,
                     hit.weight * hit.weight);
      }
    }
    noted_ = 0;
    first_ = {};
  }

  PSIM_FN bool is_list_due() const { return listed_ >= kHitsDue; }

  PSIM_FN void score_list() {
    __syncwarp();
#pragma unroll 1
    for (U32 first = 0; first < listed_ && launch_.ray_sums != nullptr; first += kWarpLanes) {
      const Hit hit = list()[::min(first + lane_number(), listed_ - 1)];
      prefetch(launch_.ray_sums + (spread(hit.owner, hit.slot) & launch_.ray_sums_mask));
    }
    U32 opened = 0;
#pragma unroll 1
    for (U32 first = 0; first < listed_; first += kWarpLanes)
      score_listed(list()[::min(first + lane_number(), listed_ - 1)], first + lane_number() < listed_,
                   opened);
    if (lane_number() == 0 && opened > 0) atomicAdd(&launch_.status->sums_opened, U64(opened));
    __syncwarp();
    listed_ = 0;
  }

 private:
  PSIM_FN void score_listed(Hit hit, bool has_hit, U32& opened) const {
    const TallyPlace place = places_[count_leading(
        launch_.end_tally - 1, [&](int i) { return places_[i + 1].layout.first <= hit.slot; })];
    const TallyLayout& layout = place.layout;
#pragma unroll 1
    do {
      // The copies of a ray are neighbours in the list. They all add to its total, and often to one bin.
      const Peers copies = peers_with(ray_sum_key(hit.owner, hit.slot), has_hit && layout.correlated);
      copies.add_up(hit.weight);
      has_hit = has_hit && copies.leads();
      const double gain =
          add_to_ray_sum(launch_, hit.owner, hit.slot, hit.weight, has_hit && layout.correlated, opened);
      const int slot = int(hit.slot - layout.first);
      add_to_tally(launch_, place, slot, has_hit, copies.count(), hit.weight,
                   layout.correlated ? gain : hit.weight * hit.weight);
      has_hit = has_hit && layout.correlated && layout.bins > 1 && slot < layout.bins;
      hit.slot = layout.first + layout.bins + kTotalSlot;
    } while (any_lane(has_hit));
  }

  PSIM_FN Hit* list() const {
    return launch_.hit_lists +
           U64((blockIdx.x * blockDim.x + threadIdx.x) / kWarpLanes) * launch_.hits_per_warp;
  }

  const Launch& launch_;
  const TallyPlace* places_;
  Hit first_{};
  U32 noted_ = 0, listed_ = 0;
};

}  // namespace psim::kernel
