#include "lib/results/mcpl/input.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "lib/results/mcpl/format.hpp"
#include "lib/results/mcpl/ray_index.hpp"
#include "lib/results/mcpl/reader.hpp"

namespace psim::mcpl {
namespace {

// This keeps the chunks that were last asked for, and reads the next ones while their rays are traced.
class CachedInput : public Input {
 public:
  explicit CachedInput(const std::string& path) : reader_(path) {
    if (!reader_.header().marks_rays ||
        reader_.sum(kRaysSum) == static_cast<double>(reader_.header().particles))
      return;
    index_.emplace();
    for (std::uint64_t number = 0; number < reader_.chunks(); ++number) {
      const Chunk particles = fetch(number);
      for (const Particle& particle : *particles) index_->add(particle.follows);
    }
  }

  const Header& header() const override { return reader_.header(); }
  Chunk chunk(std::uint64_t number) const override { return fetch(number); }
  std::uint64_t rays() const override { return index_ ? index_->rays() : header().particles; }
  ParticleRange particles_of(std::uint64_t ray) const override {
    return index_ ? index_->particles_of(ray) : ParticleRange{ray, 1};
  }
  std::uint64_t most_particles_of_a_ray() const override { return index_ ? index_->longest() : 1; }

 private:
  static constexpr std::uint64_t kAhead = 2;
  static constexpr std::size_t kKept = 16;  // So many chunks take 27 MB.

  struct Entry {
    std::uint64_t number;
    std::shared_future<Chunk> chunk;
  };

  Chunk fetch(std::uint64_t number) const {
    std::unique_lock lock(mutex_);
    const std::shared_future<Chunk> wanted = start(number);
    for (std::uint64_t next = number + 1; next <= number + kAhead && next < reader_.chunks(); ++next)
      start(next);
    lock.unlock();
    return wanted.get();
  }

  std::shared_future<Chunk> start(std::uint64_t number) const {
    const auto kept = std::ranges::find(entries_, number, &Entry::number);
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
  std::optional<RayIndex> index_;  // There is no index if each particle has its own source ray.
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;  // The least recently used comes first.
};

}  // namespace

std::shared_ptr<const Input> open_input(const std::string& path) {
  return std::make_shared<CachedInput>(path);
}

}  // namespace psim::mcpl
