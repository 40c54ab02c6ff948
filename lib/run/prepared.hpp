#pragma once

#include <chrono>

#include "lib/engine/tracer.hpp"
#include "lib/run/simulation.hpp"

namespace psim {

struct Simulation::Prepared {
  std::chrono::steady_clock::time_point started;
  RunResult heading;  // the part of a result that comes from the file
  RunOptions options;
  int threads;
  Chain chain;

  struct Plan {
    Mode mode;
    std::vector<Section> sections;
  };
  // Settles `--mode auto`.
  Plan plan_for(Backend backend) const;
  Job job_for(const Plan& plan, SharedTallies& tallies, EventSink* events) const;
  // A result lacks what the workers know: backend, mode, ranks and seconds. An outline has no sums either.
  RunResult outline() const;
  RunResult result_of(const Tallies& sums, std::uint64_t rays) const;
};

}  // namespace psim
