#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "lib/engine/worker.hpp"
#include "lib/results/run_result.hpp"
#include "lib/runner/request.hpp"

namespace psim {

namespace aim {
struct Learned;
}

// This is an instrument made ready to run with one set of parameters. The constructor makes the pilot runs
// and finds every fault in the input. It touches no GPU.
class Simulation {
 public:
  // With `is_brief`, only a few rays look for components that overlap, however large the ncount is.
  Simulation(const Instrument& instrument, RunOptions options, bool is_brief = false);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Chain& chain() const { return chain_; }
  // In these options, the number of threads and the choice of gravity are settled.
  const RunOptions& options() const { return options_; }
  std::uint64_t ncount() const { return chain_.ncount; }
  kernel::RandomKey key() const { return kernel::random_key(options_.seed, options_.stream_point); }
  double seconds_since_start() const;

  // Settles --aim, --split auto and --roulette, which a simulation must before it is traced. The learning is
  // to serve so many runs like this one. It may start from what is `known` from other parameters. There is
  // none if an earlier run of this same simulation has `stored` its aim.
  void reduce_variance(double runs = 1, const aim::Learned* known = nullptr,
                       std::span<const double> stored = {});
  // This is null unless the rays are aimed.
  const std::shared_ptr<const aim::Learned>& learned() const { return learned_; }

  struct Plan {
    Backend backend;
    Mode mode;
    std::vector<Section> sections;
  };
  // Cuts the chain into sections, and settles `--mode auto`. That may take a pilot run, so the plan is kept.
  const Plan& plan_for(Backend backend);
  // Keeps a link from the GPU, and says so.
  void move_to_cpu(int link, const std::string& reason);
  Job job_for(Backend backend, SharedTallies& tallies, EventSink* events, int beam_cut = 0);

  // These results lack what only the workers know: the backend, mode, ranks and seconds.
  RunResult empty_result() const;
  RunResult result_of(const Tallies& sums, std::uint64_t rays) const;

  // Throws an InputError, which says that the run cannot be `divided_so`, if one thread must trace all rays.
  void refuse_to_divide(std::string_view divided_so) const;

  // Returns the backend that can trace the chain on such hardware, with a warning if that is another.
  Backend backend_on(Backend hardware) const;

  // Runs the instrument's `finally` scripts and the last sections of its compiled code, after the last ray.
  // The names of the files that those write get this ending.
  void finish(const RunRequest& request, const std::string& ending = "");

 private:
  Plan make_plan(Backend backend) const;

  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  RunResult heading_;  // This is the part of a result that comes from the file.
  RunOptions options_;
  Chain chain_;
  std::shared_ptr<const aim::Learned> learned_;
  std::optional<Plan> plan_;
  std::vector<Section> sections_of_job_;
};

}  // namespace psim
