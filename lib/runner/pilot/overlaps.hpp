// These functions report on rays that come to a component which they have already passed.
#pragma once

#include "lib/engine/worker.hpp"

namespace psim {

// McStas and psim 0.1 take no ray back along its flight. If a pilot run shows that this matters, this adds it
// to the chain's corrections, and warns if the file is in McStas's dialect.
void note_rays_taken_back(Chain& chain, int threads, bool is_brief);

// Names each overlap that costs over a thousandth of the rays that come to a component. `traffic` holds the
// faults of so many source rays of the job.
void warn_of_overlaps(const Job& job, const std::vector<Traffic>& traffic, std::uint64_t rays, int threads);

}  // namespace psim
