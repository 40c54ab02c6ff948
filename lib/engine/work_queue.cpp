#include "lib/engine/work_queue.hpp"

#include <algorithm>

namespace psim {

void WorkQueue::add(RayRange rays) {
  const std::lock_guard lock(mutex_);
  if (rays.count > 0) ranges_.push_back(rays);
  added_ += rays.count;
  changed_.notify_all();
}

void WorkQueue::close() {
  const std::lock_guard lock(mutex_);
  open_ = false;
  changed_.notify_all();
}

void WorkQueue::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

RayRange WorkQueue::take(std::uint64_t wanted) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopped_ || !open_ || !ranges_.empty(); });
  if (stopped_ || ranges_.empty()) return {};
  RayRange& next = ranges_.front();
  wanted = std::min(wanted, next.count);
  const RayRange taken{next.first,
                       std::min(wanted + (grain - (next.first + wanted) % grain) % grain, next.count)};
  next = {next.first + taken.count, next.count - taken.count};
  if (next.count == 0) ranges_.pop_front();
  dealt_ += taken.count;
  return taken;
}

std::uint64_t WorkQueue::dealt() const {
  const std::lock_guard lock(mutex_);
  return dealt_;
}

std::uint64_t WorkQueue::left() const {
  const std::lock_guard lock(mutex_);
  return stopped_ ? 0 : added_ - dealt_;
}

}  // namespace psim
