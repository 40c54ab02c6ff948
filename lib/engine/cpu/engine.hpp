#pragma once

#include "lib/engine/worker.hpp"

namespace psim::cpu {

// Returns the cores that this process may use, which under SLURM are fewer than the node's.
std::vector<int> available_cores();

// Returns how many source rays a thread takes at first: a block, or fewer if splits make each much work.
std::uint64_t first_rays_wanted(const Chain& chain);

// `batch_rays` is an upper limit on a batch, or 0 for none.
WorkerList make_workers(const Job& job, int threads, std::uint64_t batch_rays = 0);

}  // namespace psim::cpu
