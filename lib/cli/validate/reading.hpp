// What a monitor showed, in one form for psim and McStas.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/results/tally/monitor.hpp"

namespace psim {

struct Reading {
  Estimate total;
  std::vector<AxisLayout> axes;  // none where the total is all that can be compared
  std::vector<Estimate> bins;    // the first axis varies slowest
  double ncount = 0;             // source rays of the run; 0 for a number from elsewhere
  bool is_mean = false;          // rather than an intensity
  bool is_list = false;          // of events
  bool is_unreached = false;     // known to have seen no weight
  // One source ray may hit several times, after a split or a jump back.
  bool has_repeated_hits = false;
  // The errors treat every hit as independent, as McStas's do.
  bool squares_each_hit = false;
};

// The bins of a mean do not add up, so it keeps its total alone, as does an event list.
Reading reading_of(const MonitorResult& monitor);

// What a reference says of one monitor.
struct Expectation {
  std::string monitor;         // the name of a component, or of one of psim's outputs
  int output = 0;              // which of that component's
  std::vector<Reading> seeds;  // at least one, all with the same bins

  std::string label() const;
};

// Says how two histograms differ in bins or limits, whatever their units; empty if they do not.
std::string binning_difference(const Reading& ours, const Reading& theirs);

}  // namespace psim
