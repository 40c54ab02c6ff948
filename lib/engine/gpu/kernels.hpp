#pragma once

#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/engine/gpu/device.hpp"
#include "lib/engine/gpu/launch_tuner.hpp"
#include "lib/engine/gpu/source.hpp"

namespace psim::gpu {

// Holds a chain's kernels, with their data and scripts, loaded on one device.
class Kernels {
 public:
  Kernels(const Job& job, const RunOptions& options, const Device& device, const ChainSource& source,
          const Module& module);

  // `launch` comes with its sums, workspace and rays filled in. The user's options overrule the shape.
  void start(std::size_t section, LaunchShape shape, kernel::Launch launch);

  // Makes more room after a batch has overflowed with kHitsFull.
  void lengthen_hit_lists() { hit_scale_ *= 4; }

  // Prints what scripts have printed, unless the batch will be repeated, and throws their first error.
  void read_mailbox(bool batch_counts) const;

 private:
  struct Prepared {
    CUfunction function = nullptr;
    KernelSpan span;
    int threads = 0, resident_blocks = 0;  // The card holds so many blocks of so many threads at once.
  };

  // This memory serves one launch at a time.
  template <class Element>
  struct Scratch {
    DeviceArray<Element> elements;
    std::size_t size = 0;

    Element* at_least(std::size_t wanted, const Device& device) {
      if (wanted > size) *this = {device.allocate<Element>(wanted), wanted};
      return elements.get();
    }
  };

  std::size_t hits_per_warp(const KernelSpan& span) const;
  void plan_legs(const Section& section, const std::vector<int>& places, std::size_t threads,
                 kernel::Launch& launch);

  const Job& job_;
  const Device& device_;
  int numgangs_, vecsize_;

  std::vector<Prepared> sections_;
  Scratch<kernel::Cell> refill_buffers_;
  Scratch<kernel::Hit> hit_lists_;
  std::size_t hit_scale_ = 1;
  DeviceArray<std::byte> numbers_;
  DeviceArray<int> integers_;
  DeviceArray<kernel::Cell> shared_cells_;
  DeviceArray<kernel::ScriptMailbox> mailbox_;
};

}  // namespace psim::gpu
