#pragma once

#include <sched.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <utility>

namespace psim {

// This runs tasks on as many threads as there are cores, and gives their results to `take` in the tasks'
// order, on the caller's thread. Only that many results wait at once, which bounds the memory.
template <class Result>
class OrderedTasks {
 public:
  explicit OrderedTasks(std::function<void(Result)> take) : take_(std::move(take)) {}

  // These two throw what an earlier task threw.
  void add(std::function<Result()> task) {
    if (running_.size() > threads_) take_first();
    running_.push_back(std::async(std::launch::async, std::move(task)));
  }
  void finish() {
    while (!running_.empty()) take_first();
  }

 private:
  static std::size_t useful_threads() {
    constexpr int kMostThreads = 16;  // More would only wait for the disk.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;
    return std::min(CPU_COUNT(&allowed), kMostThreads);
  }

  void take_first() {
    std::future<Result> first = std::move(running_.front());
    running_.pop_front();
    take_(first.get());
  }

  std::function<void(Result)> take_;
  std::size_t threads_ = useful_threads();
  std::deque<std::future<Result>> running_;
};

}  // namespace psim
