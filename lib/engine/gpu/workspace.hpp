#pragma once

#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/engine/gpu/device.hpp"
#include "lib/engine/worker.hpp"

namespace psim::gpu {

// Says how full a batch left the workspace.
struct Usage {
  kernel::BatchStatus status{};
  std::vector<kernel::U64> queues;  // kernel::queue_counts gives the format.
  std::vector<kernel::U64> events;  // This counts the rows in each list.
};

// Holds the GPU memory that one batch fills: queues, the table of source rays' sums, and event buffers. Queue
// s is the input of section s, and the last holds the rays that a jump sends back to an earlier section.
class Workspace {
 public:
  // `scale` multiplies the usual sizes.
  Workspace(const Job& job, const Device& device, std::size_t bytes_per_ray, std::size_t scale);

  bool can_overflow() const { return queue_capacity_ + sums_capacity_ > 0 || !lists_.empty(); }
  std::size_t queue_capacity() const { return queue_capacity_; }
  // Returns the share of its capacity that the fullest buffer needed.
  double fullness(const Usage& usage) const;

  // Empties everything. Only as much of the table is used as the expected sums need; clearing it takes time.
  void reset(double expected_sums);
  std::size_t table_in_use() const { return sums_in_use_; }
  bool uses_whole_table() const { return sums_in_use_ == sums_capacity_; }
  void point_at(kernel::Launch& launch, std::size_t section, bool has_input) const;
  // Waits for the device.
  Usage usage() const;

  // Makes the last queue the input of the first section, and empties the others.
  void send_back(const Usage& usage);
  // These two move a queue's rays between the device and the host's memory.
  void download_queue(std::size_t queue, const Usage& usage, void* host) const;
  // Copies the rays at both ends of a queue to a piece on the device.
  BeamPiece copy_of_queue(std::size_t queue, const Usage& usage, RayRange sources) const;
  using Parts = std::span<const std::span<const std::byte>>;
  // Returns the number of rays.
  std::size_t upload_queue(std::size_t queue, Parts front, Parts back) const;

  // The events of a batch are fetched at its end, and handed on while the device works on the next.
  void fetch_events(const Usage& usage);
  void hand_on_events();

 private:
  // A queue fills from both ends. The spans lie in the card's memory.
  std::array<std::span<const std::byte>, 2> filled_ends(std::size_t queue, const Usage& usage) const;

  kernel::Cell* queue_memory(std::size_t queue) const { return queues_[(queue + flipped_) % 2].get(); }
  kernel::U64* queue_counts(std::size_t queue) const { return counters_.get() + kStatusWords + queue; }

  static constexpr std::size_t kStatusWords = sizeof(kernel::BatchStatus) / sizeof(kernel::U64);

  const Job& job_;
  const Device& device_;
  std::size_t bytes_per_ray_;
  std::size_t queue_count_;
  std::size_t queue_capacity_ = 0, sums_capacity_ = 0, sums_in_use_ = 0;
  std::size_t flipped_ = 0;
  DeviceArray<kernel::Cell> queues_[2];
  DeviceArray<kernel::RaySum> ray_sums_;
  DeviceArray<kernel::U64> counters_;  // This holds the status, then the queues' and event lists' counts.
  std::vector<kernel::EventBuffer> lists_;
  std::vector<DeviceArray<kernel::Cell>> list_rows_;
  DeviceArray<kernel::EventBuffer> lists_on_device_;
  std::vector<std::vector<kernel::Cell>> rows_on_host_;
};

}  // namespace psim::gpu
