#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

// A bin's sums are not yet divided by ncount.
struct Bin {
  U64 rays;
  double weight;
  double weight2;  // This sums, over the source rays, the square of all that one source ray brought.
};

// A tally's slots are its bins and then these, counted from the end of the bins.
enum ExtraSlot : int { kUnderSlot, kOverSlot, kTotalSlot, kExtraSlots };

// Says where one tally lies among all the slots of a run.
struct TallyLayout {
  U32 first;
  int bins;
  // One source ray can hit the tally repeatedly, after a split or in a loop. Only then is kTotalSlot kept.
  bool correlated;
  bool scored_later;  // A later link adds to the tally too, besides the one that owns it.
  // Unless this is 0, a hit also counts in the tally of its ray's history h, which lies so many tallies
  // further on, times h + 1.
  int history_step;
};

// Returns what a further hit adds to the square of a source ray's sum, so the hits need no second pass.
PSIM_FN double gain_in_square(double sum_before, double weight) { return weight * (2 * sum_before + weight); }

// Returns a hash for the tables that hold those sums.
PSIM_FN U32 spread(U64 source, U32 slot) {
  const U64 mixed = (source * 0x9E3779B97F4A7C15ULL + slot) * 0xD6E8FEB86659FD93ULL;
  return U32(((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32);
}

// A row of an event list is the source ray's number (an integer cell), its weight, then the columns.
inline constexpr int kEventRayCell = 0, kEventWeightCell = 1, kEventHeaderCells = 2;

}  // namespace psim::kernel
