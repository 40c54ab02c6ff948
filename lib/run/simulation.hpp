#pragma once

#include <cstdint>

#include <iosfwd>
#include <memory>

#include "lib/instrument/instrument.hpp"
#include "lib/run/options.hpp"
#include "lib/run/result.hpp"
#include "lib/tally/event_sink.hpp"

namespace psim {

// An instrument made ready to run. The constructor finds every fault in the input, and touches no GPU.
class Simulation {
 public:
  Simulation(const Instrument& instrument, const RunOptions& options);
  ~Simulation();

  std::uint64_t ncount() const;

  // In this process alone. Without a sink, event lists keep their totals alone. Fills in all of
  // RunResult::seconds but `total`; `setup` counts from the constructor.
  RunResult run(EventSink* events = nullptr) const;

  // Runs the instrument's `finally` scripts, after the last ray.
  void finish();

  // The parameters, the chain, and its sections with the reason for each cut.
  void describe(std::ostream& out) const;

  // The path of one source ray and its copies, traced on the CPU.
  void trace_ray(std::uint64_t ray, std::ostream& out) const;

  struct Prepared;
  const Prepared& prepared() const { return *prepared_; }

 private:
  std::unique_ptr<Prepared> prepared_;
};

}  // namespace psim
