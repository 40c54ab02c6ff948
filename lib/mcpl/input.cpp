#include "lib/mcpl/input.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "lib/mcpl/reader.hpp"

namespace psim::mcpl {
namespace {

// Keeps the chunks that were last asked for, and reads the next ones while the rays of these are traced.
class CachedInput : public Input {
 public:
  explicit CachedInput(const std::string& path) : reader_(path) {}

  const Header& header() const override { return reader_.header(); }

  Chunk chunk(std::uint64_t number) const override {
    std::unique_lock lock(mutex_);
    const std::shared_future<Chunk> wanted = start(number);
    for (std::uint64_t next = number + 1; next <= number + kAhead && next < reader_.chunks(); ++next)
      start(next);
    lock.unlock();
    return wanted.get();
  }

 private:
  static constexpr std::uint64_t kAhead = 2;
  static constexpr std::size_t kKept = 16;  // 25 MB

  struct Entry {
    std::uint64_t number;
    std::shared_future<Chunk> chunk;
  };

  std::shared_future<Chunk> start(std::uint64_t number) const {
    const auto kept = std::find_if(entries_.begin(), entries_.end(),
                                   [&](const Entry& entry) { return entry.number == number; });
    if (kept != entries_.end()) {
      std::rotate(kept, kept + 1, entries_.end());
    } else {
      if (entries_.size() == kKept) entries_.erase(entries_.begin());
      entries_.push_back(
          {number, std::async(std::launch::async, [this, number] { return reader_.read(number); })});
    }
    return entries_.back().chunk;
  }

  Reader reader_;
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;  // the longest unused first
};

}  // namespace

std::shared_ptr<const Input> open_input(const std::string& path) {
  return std::make_shared<CachedInput>(path);
}

}  // namespace psim::mcpl
