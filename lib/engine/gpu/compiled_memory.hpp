#pragma once

#include <optional>
#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/engine/cpu/compiled_tallies.hpp"
#include "lib/engine/gpu/device.hpp"

namespace psim::gpu {

// This takes the memory of a chain's compiled components to a card, and brings their sums back. The layout is
// described in kernels/compiled/device.hpp.
class CompiledMemory {
 public:
  // Returns whether any compiled component of the chain runs on the GPU.
  static bool is_needed_by(const Chain& chain);

  CompiledMemory(const Job& job, const Device& device);

  void point_at(kernel::Launch& launch) const;

  // A batch that has to be repeated takes its sums back.
  void save();
  void roll_back();

  // Throws a SharedWriteError if the code has changed a variable other than by adding to it.
  void hand_in();

 private:
  // A region is a block of the image's memory, or a segment of its library.
  struct Region {
    std::span<std::byte> on_host;
    int owner;
    std::optional<std::size_t> offset{};  // The region lies here on the card, if a component can reach it.
  };

  static std::vector<Region> regions_of(const compiled::Image& image);
  std::size_t find_region(std::uintptr_t address) const;
  std::size_t offset_of(std::uintptr_t address);
  void check_status(std::span<const std::uint64_t> first_copy);

  const Job& job_;
  const Device& device_;
  cpu::Recorder recorder_;
  cpu::CompiledTallies tallies_;
  std::vector<Region> regions_;
  std::map<std::uintptr_t, std::size_t> by_address_;
  std::vector<std::size_t> placed_;   // These regions are on the card, in this order.
  std::vector<std::uint64_t> words_;  // The card was given these.
  DeviceArray<std::byte> block_, saved_;
  bool has_warned_ = false;
};

}  // namespace psim::gpu
