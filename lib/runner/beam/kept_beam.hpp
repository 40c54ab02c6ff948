#pragma once

#include <map>
#include <mutex>

#include "lib/engine/ranks/round.hpp"
#include "lib/runner/beam/policy.hpp"

namespace psim::beam {

// This keeps the rays from before the first link that a change has reached, and what the links before that
// have recorded, so that later simulations can go on from there. Each rank keeps the rays that it has traced.
//
// The source rays are kept in stretches, each of which was one round. A stretch is reused whole or not at
// all.
class KeptBeam : public EventSink {
 public:
  explicit KeptBeam(const Ranks& ranks) : ranks_(ranks) {}

  // All ranks must call this before they make the job for a simulation. Returns the job's cut, or 0 for none.
  // The root's `events` may be null. Otherwise the job must send its events here, from where they go on.
  int prepare(Simulation& simulation, Backend backend, std::uint64_t rays, EventSink* events);
  void expect(const Simulation& simulation) { policy_.expect(simulation); }
  // This must be called before the cards that hold the rays go.
  void clear();

  // Does what trace_round and add_up_tallies do, for a job with a cut.
  std::uint64_t trace(const Round& round, const Job& job, RayRange rays, const ShouldPause& should_pause,
                      Tallies& sums);

  void append(int list, std::span<const kernel::Cell> rows) override;
  PieceList& pieces() { return pieces_; }

  // Returns the cut of the last simulation that was prepared.
  int cut() const { return cut_; }
  // Counts the source rays that did not have to be traced through the head again.
  std::uint64_t rays_reused() const { return rays_reused_; }

 private:
  struct Stretch {
    std::uint64_t count = 0;
    std::vector<BeamPiece> pieces{};
    // Only the root has what the head has recorded. The slots are those that are not empty.
    std::vector<std::pair<std::size_t, kernel::Bin>> slots{};
    std::vector<Traffic> traffic{};
    std::map<int, std::vector<kernel::Cell>> events{};
  };
  struct Step {
    enum Kind : std::uint64_t { kEnd, kResume, kKeep, kTrace };
    Kind kind = kEnd;
    RayRange rays{};
  };

  Step next_step(RayRange rest, std::uint64_t grain) const;
  void resume(const Round& round, const Stretch& stretch) const;
  void restore_head(const Stretch& stretch, Tallies& sums) const;
  void keep(const Job& job, RayRange rays, const Tallies& sums);

  const Ranks& ranks_;
  Policy policy_;  // Only the root's is asked.
  int cut_ = 0;
  kernel::FrameChange<double> onward_{};        // This led to the cut in the chain whose rays are kept.
  kernel::FrameChange<double> move_{};          // This leads from there to the cut as it stands now.
  std::map<std::uint64_t, Stretch> stretches_;  // The key is the first ray.
  PieceList pieces_;
  std::size_t room_ = 0, bytes_ = 0;
  double bytes_per_source_ = 0;
  bool is_full_ = false, is_on_host_ = true;
  std::uint64_t rays_reused_ = 0;
  std::string told_name_;  // The user was last told of a cut before this component.

  EventSink* events_ = nullptr;
  int lists_of_head_ = 0;
  std::mutex mutex_;
  std::map<int, std::vector<kernel::Cell>> new_events_;
};

}  // namespace psim::beam
