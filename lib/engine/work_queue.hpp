#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>

namespace psim {

// The rays are those of a shard, in its own numbering.
struct RayRange {
  std::uint64_t first = 0, count = 0;
};

// Hands out rays, in order, to whichever thread asks. So a faster worker takes more, and once all have
// finished what they took, the rays done are a run without gaps.
class WorkQueue {
 public:
  WorkQueue() = default;
  explicit WorkQueue(RayRange all) : open_(false) { add(all); }

  void add(RayRange rays);
  // Declares that no more rays will be added.
  void close();
  // Closes the queue, and keeps back the rays that are left.
  void stop();

  // Takes at most `wanted` rays, and waits while there are none but more may come. An empty range is the end.
  RayRange take(std::uint64_t wanted);

  std::uint64_t dealt() const;
  std::uint64_t left() const;

  std::uint64_t grain = 1;  // A range that is taken ends at a multiple of this, where it can.

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<RayRange> ranges_;
  bool open_ = true, stopped_ = false;
  std::uint64_t added_ = 0, dealt_ = 0;
};

}  // namespace psim
