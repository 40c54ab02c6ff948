#pragma once

#include <vector>

#include "kernels/gpu/launch.hpp"
#include "lib/engine/gpu/device.hpp"
#include "lib/engine/worker.hpp"

namespace psim::gpu {

// Holds the tallies, faults and traffic that a GPU has gathered.
class DeviceSums {
 public:
  DeviceSums(const Job& job, const Device& device);

  void point_at(kernel::Launch& launch) const;

  // These two serve a batch that may have to be repeated.
  void save();
  void roll_back();

  // Moves the sums to the job's tallies.
  void hand_in();

 private:
  const Job& job_;
  const Device& device_;
  int traffic_bits_;
  // One block holds the slots and then, at these offsets, the faults and the traffic's weights and rays.
  std::size_t faults_at_, weights_at_, rays_at_, bytes_;
  DeviceArray<std::byte> block_, saved_;
  std::vector<kernel::Bin> piece_;
  Tallies on_host_;  // These tallies have no slots.
};

}  // namespace psim::gpu
