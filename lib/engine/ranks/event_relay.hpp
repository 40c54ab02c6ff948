#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "lib/results/tally/event_sink.hpp"

namespace psim {

// Holds the events of a rank's workers until its main thread sends them to the root. Workers that are quicker
// than that are made to wait.
class EventRelay : public EventSink {
 public:
  struct Rows {
    int list;
    std::vector<kernel::Cell> cells;
  };

  void append(int list, std::span<const kernel::Cell> rows) override {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return cells_ < kMostCells; });
    waiting_.push_back({list, {rows.begin(), rows.end()}});
    cells_ += rows.size();
  }

  std::optional<Rows> take() {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    Rows rows = std::move(waiting_.front());
    waiting_.pop_front();
    cells_ -= rows.cells.size();
    has_room_.notify_all();
    return rows;
  }

 private:
  static constexpr std::size_t kMostCells = 1 << 21;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<Rows> waiting_;
  std::size_t cells_ = 0;
};

}  // namespace psim
