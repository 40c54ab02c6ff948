#pragma once

#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/engine/gpu/device.hpp"
#include "lib/engine/gpu/source.hpp"

namespace psim::gpu {

// Holds a chain's kernels, with their data and scripts, loaded on one device.
class Kernels {
 public:
  Kernels(const Job& job, const RunOptions& options, const Device& device, const ChainSource& source,
          const Module& module);

  // `launch` comes with its sums, workspace and rays filled in.
  void start(std::size_t section, kernel::Launch launch) const;

  // Prints what scripts have printed, unless the batch will be repeated, and throws their first error.
  void read_mailbox(bool batch_counts) const;

 private:
  struct Prepared {
    CUfunction function = nullptr;
    KernelSpan span;
    int threads = 0;
    int resident_blocks = 0;  // The card holds this many blocks at once.
    std::vector<int> leg_starts;
  };

  std::size_t buffer_cells_of(const Prepared& section) const;
  void plan_legs(const Section& section, Prepared& prepared) const;

  const Job& job_;
  const Device& device_;
  int numgangs_;

  std::vector<Prepared> sections_;
  DeviceArray<kernel::Cell> refill_buffers_;
  DeviceArray<std::byte> numbers_;
  DeviceArray<int> integers_;
  DeviceArray<kernel::Cell> shared_cells_;
  DeviceArray<kernel::ScriptMailbox> mailbox_;
};

}  // namespace psim::gpu
