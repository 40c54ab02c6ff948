#pragma once

#include <functional>
#include <vector>

#include "lib/components/compiled/program.hpp"
#include "lib/engine/work_queue.hpp"
#include "lib/engine/worker.hpp"
#include "lib/simd/recorder.hpp"

namespace psim::cpu {

// Returns the number of rays in whose multiples a chain's rays must be dealt, so that its error bars do not
// depend on who traces them.
std::uint64_t grain_of(const Chain& chain);

// This holds a thread's image of the compiled code, and moves the sums of its components into the thread's
// tallies.
//
// A component squares each hit, which gives too small an error after a split. There, the squares come instead
// from the difference between the two halves of each of many groups of source rays.
class CompiledTallies {
 public:
  CompiledTallies(const Job& job, Recorder& recorder);

  // The image is leased at the first call, so that the threads run INITIALIZE side by side.
  compiled::Image& image();

  // If this is true, all rays must go through trace_in_groups.
  bool needs_groups() const { return needs_groups_; }

  // `trace` must take the rays, and all their copies, as far as they go.
  void trace_in_groups(RayRange rays, const std::function<void(RayRange)>& trace);

  // Hands over all that the components have recorded since the last call.
  void hand_in();

 private:
  struct Tally {
    const compiled::Output* output;
    bool is_grouped;
    compiled::Reading now{}, handed_in{};
    long rows_seen = 0;

    // A grouped tally has these as well. The squares end with that of the total.
    std::vector<double> before{}, between{}, squares{}, hits{};
    compiled::Limits limits_before{};
    double rays = 0,
           rays_within_limits = 0;  // The bins' squares are from groups that did not move the limits.
  };

  void read(bool only_grouped);
  void take(Tally& tally, const psim_output& made, bool is_in_trace);
  void values_of(const Tally& tally, std::vector<double>& values) const;
  void close_group(Tally& tally, double first_rays, double second_rays);
  void hand_in(Tally& tally);

  const Job& job_;
  Recorder& recorder_;
  compiled::Program::Lease image_;
  std::vector<Tally> tallies_;
  bool needs_groups_ = false;
  std::uint64_t rays_at_reading_ = 0;
  std::vector<double> after_;

 public:
  std::uint64_t sources = 0;  // The caller counts here the source rays that it has traced.
};

}  // namespace psim::cpu
