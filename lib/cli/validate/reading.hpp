// A Reading is what a monitor showed, in one form for psim and McStas.
#pragma once

#include <string>
#include <vector>

#include "lib/results/tally/monitor.hpp"

namespace psim {

struct Reading {
  Estimate total;
  std::vector<AxisLayout> axes;  // There are none if only the total can be compared.
  std::vector<Estimate> bins;    // The first axis varies slowest.
  double ncount = 0;             // This counts the run's source rays, and is 0 for a number from elsewhere.
  bool is_mean = false;          // The values are means rather than intensities.
  bool is_list = false;          // The monitor lists events.
  bool is_unreached = false;     // The monitor is known to have seen no weight.
  // One source ray may hit several times, after a split or a jump back.
  bool has_repeated_hits = false;
  // The errors treat every hit as independent, as McStas's do.
  bool squares_each_hit = false;
};

// The bins of a mean do not add up, so it keeps its total alone, as does an event list.
Reading reading_of(const MonitorResult& monitor);

// An Expectation is what a reference says of one monitor.
struct Expectation {
  std::string monitor;         // This names a component, or one of psim's outputs.
  int output = 0;              // This chooses among that component's outputs.
  std::vector<Reading> seeds;  // There is at least one, and all have the same bins.

  std::string label() const;
};

// Says how two histograms differ in bins or limits, whatever their units. Returns "" if they do not.
std::string binning_difference(const Reading& ours, const Reading& theirs);

}  // namespace psim
