#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <future>
#include <string>
#include <utility>

namespace psim {

// This sends a growing file to the disk on another thread, so that its commit has little left to wait for.
// The commit still reports any failure.
class EarlyFlush {
 public:
  explicit EarlyFlush(std::string path) : path_(std::move(path)) {}

  void note_written(std::size_t bytes) {
    constexpr std::size_t kBytesAtOnce = std::size_t{1} << 24;
    if ((unflushed_ += bytes) < kBytesAtOnce) return;
    if (flush_.valid() && flush_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    unflushed_ = 0;
    flush_ = std::async(std::launch::async, [this] {
      const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor < 0) return;
      fdatasync(descriptor);
      close(descriptor);
    });
  }

 private:
  std::string path_;
  std::size_t unflushed_ = 0;
  std::future<void> flush_;
};

}  // namespace psim
