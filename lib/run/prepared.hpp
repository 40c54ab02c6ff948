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
};

}  // namespace psim
