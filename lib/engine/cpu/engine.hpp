#pragma once

#include "lib/engine/worker.hpp"

namespace psim::cpu {

// The cores that this process may use, which under SLURM are fewer than the node's.
std::vector<int> available_cores();

// How many source rays a thread takes at first: a block, or fewer where splits make each a great deal of
// work.
std::uint64_t first_rays_wanted(const Chain& chain);

// `batch_rays` is an upper limit, or 0.
WorkerList make_workers(const Job& job, int threads, std::uint64_t batch_rays = 0);

}  // namespace psim::cpu
