// What the CPU and GPU engines have in common: ranges of rays in, sums out.
#pragma once

#include <atomic>
#include <cstdint>

#include <memory>
#include <mutex>
#include <vector>

#include "lib/chain/sections.hpp"
#include "lib/engine/dealer.hpp"
#include "lib/run/options.hpp"
#include "lib/tally/event_sink.hpp"

namespace psim {

using kernel::kRaysPerBlock;

// The sums of all the tracers of a run.
class SharedTallies {
 public:
  explicit SharedTallies(const Chain& chain) : chain_(chain), sums_(chain.plan, chain.links.size()) {}

  void count_sources(std::uint64_t rays) { sources_ += rays; }
  // Takes over what a tracer has gathered. Throws a RunError once it is plain that a loop has no way out.
  void take(Tallies& part);
  void take(std::size_t first_slot, std::span<kernel::Bin> slots);
  // These two only while no tracer runs. The second starts afresh.
  const Tallies& sums() const { return sums_; }
  Tallies withdraw();

 private:
  const Chain& chain_;
  std::atomic<std::uint64_t> sources_ = 0;
  std::mutex mutex_;
  Tallies sums_;
};

struct Job {
  const Chain& chain;
  const std::vector<Section>& sections;
  Mode mode;  // not kAuto
  Precision precision;
  kernel::RandomKey key;
  kernel::Shard shard;
  bool count_traffic;
  bool silent;  // scripts print nothing
  SharedTallies& tallies;
  EventSink* events;            // may be null
  bool takes_rays_back = true;  // A pilot run switches this off, to find out whether it matters.
};

// One CPU thread or one GPU.
class Tracer {
 public:
  virtual ~Tracer() = default;
  // How many rays it would like next.
  virtual std::uint64_t appetite() const = 0;
  virtual void trace(RayRange rays) = 0;
  // Completes the rays that are still on their way, and hands in all sums and events. More may follow.
  virtual void finish() = 0;
};

using Tracers = std::vector<std::unique_ptr<Tracer>>;

}  // namespace psim
