// The CPU and GPU engines both take ranges of rays and give back sums.
#pragma once

#include <atomic>
#include <cstdint>

#include <memory>
#include <mutex>
#include <vector>

#include "lib/chain/sections.hpp"
#include "lib/engine/beam_piece.hpp"
#include "lib/engine/work_queue.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/tally/event_sink.hpp"

namespace psim {

using kernel::kRaysPerBlock;

// Holds the sums of all the workers of a run.
class SharedTallies {
 public:
  // The bins of larger tallies than `most_bins` are never gathered, and stay empty here.
  explicit SharedTallies(const Chain& chain, int most_bins = std::numeric_limits<int>::max())
      : chain_(chain), most_bins_(most_bins), sums_(chain.plan, chain.links.size()) {}

  void count_sources(std::uint64_t rays) { sources_ += rays; }
  // Takes over what a worker has gathered. Throws a RunError once it is plain that a loop has no way out.
  void take(Tallies& part);
  void take(std::size_t first_slot, std::span<kernel::Bin> slots);
  // These two may be called only while no worker runs. `release` also resets the sums.
  const Tallies& sums() const { return sums_; }
  Tallies release();

 private:
  const Chain& chain_;
  int most_bins_;
  std::atomic<std::uint64_t> sources_ = 0;
  std::mutex mutex_;
  Tallies sums_;
};

struct Job {
  const Chain& chain;
  const std::vector<Section>& sections;
  Mode mode;  // The mode is never kAuto.
  Precision precision;
  kernel::RandomKey key;
  kernel::Shard shard;
  bool count_traffic;
  bool silent;  // If this is set, scripts print nothing.
  SharedTallies& tallies;
  EventSink* events;            // This may be null.
  bool takes_rays_back = true;  // A pilot run switches this off, to find out whether it matters.
  bool reads_compiled = false;  // A silent job then fills the tallies of compiled components too.
  // While the list is open, the workers keep the rays that come to this link. On a GPU, a section starts
  // there.
  int beam_cut = 0;
  PieceList* pieces = nullptr;

  bool keeps_beam() const { return pieces != nullptr && pieces->is_open(); }
};

// A worker is one CPU thread or one GPU.
class Worker {
 public:
  virtual ~Worker() = default;
  // Returns how many rays the worker would like next.
  virtual std::uint64_t rays_wanted() const = 0;
  virtual void trace(RayRange rays) = 0;
  // Completes the rays that are still on their way, and hands in all sums and events. More may follow.
  virtual void finish() = 0;

  // Returns how many bytes of a beam the worker may keep.
  virtual std::size_t room_for_beam() const = 0;
  virtual bool can_reach(const BeamPiece& piece) const = 0;
  // Traces a piece from the job's cut on, after it has been moved into the frame that the cut has now.
  virtual void resume(const BeamPiece& piece, const kernel::FrameChange<double>& move) = 0;
};

using WorkerList = std::vector<std::unique_ptr<Worker>>;

}  // namespace psim
