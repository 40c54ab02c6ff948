// Everything that an engine adds up.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "kernels/core/ray.hpp"
#include "kernels/tally/bin.hpp"
#include "lib/tally/monitor.hpp"

namespace psim {

// The monitors of a chain, and the room that they need.
struct TallyPlan {
  std::vector<MonitorLayout> monitors;
  std::vector<kernel::TallyLayout> tallies;
  std::vector<int> event_row_cells;  // for each event list
  int ranges = 0;                    // quantities whose limits a pilot run finds

  std::size_t slots() const;
  // Fills in the monitor's `tally` and `event_list`.
  const MonitorLayout& add(MonitorLayout monitor);
};

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool empty() const { return low > high; }
};

// The rays that met one component.
struct Traffic {
  std::uint64_t entered = 0;  // these three are counted only on request
  double weight = 0;
  std::uint64_t skipped = 0;                           // by `when`; on the CPU alone, for pilot runs
  std::array<std::uint64_t, kernel::kFates> faults{};  // by Fate, from kPastEntrance on
};

struct Tallies {
  std::vector<kernel::Bin> slots;
  std::vector<Traffic> traffic;  // for each component
  std::vector<Range> ranges;

  Tallies(const TallyPlan& plan, std::size_t components);
  // Adds the other's sums to these, and leaves it empty.
  void take(Tallies& other);
};

std::vector<MonitorResult> monitor_results(const TallyPlan& plan, const Tallies& tallies,
                                           std::uint64_t ncount);

}  // namespace psim
