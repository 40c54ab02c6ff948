// These types hold everything that an engine adds up.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <set>
#include <span>
#include <vector>

#include "kernels/core/ray.hpp"
#include "kernels/tally/bin.hpp"
#include "lib/results/tally/monitor.hpp"
#include "lib/results/tally/zero_pages.hpp"

namespace psim {

// The plan lists the monitors of a chain, and the room that they need.
struct TallyPlan {
  std::vector<MonitorLayout> monitors;
  std::vector<kernel::TallyLayout> tallies;
  std::vector<int> event_row_cells;  // This is the width of each event list.
  int ranges = 0;                    // A pilot run finds the limits of so many quantities.
  std::set<int> default_ranges;      // These ranges have default limits, which the pilot only widens.
  int history_cell = -1;             // This cell holds a ray's history, if a monitor is divided by it.

  std::size_t slots() const;
  bool has_correlated() const;
  // Fills in the monitor's `tally` and `event_list`.
  const MonitorLayout& add(MonitorLayout monitor);
};

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  std::uint64_t values = 0;
  double weight = 0, weighted_sum = 0;

  bool empty() const { return low > high; }
  double mean() const { return weight == 0 ? 0 : weighted_sum / weight; }
  void include(const Range& other) {
    *this = {std::min(low, other.low), std::max(high, other.high), values + other.values,
             weight + other.weight, weighted_sum + other.weighted_sum};
  }
};

// This counts the rays that one component lost to one kind of fault.
struct Faults {
  std::uint64_t rays = 0;
  std::uint64_t first_source = std::numeric_limits<std::uint64_t>::max();  // This is a ray for --trace-ray.

  void include(const Faults& other) {
    *this = {rays + other.rays, std::min(first_source, other.first_source)};
  }
};

// This counts the rays that met one component.
struct Traffic {
  std::uint64_t entered = 0;  // The first three are counted only on request.
  double weight = 0;
  std::uint64_t skipped = 0;  // `when` skipped these. Only the CPU counts them, for pilot runs.
  std::array<Faults, kernel::kFates> faults{};  // The index is a Fate, from kPastEntrance on.

  void include(const Traffic& other);
};

struct Tallies {
  std::vector<kernel::Bin, ZeroPages<kernel::Bin>> slots;
  std::vector<Traffic> traffic;  // Each component has one.
  std::vector<Range> ranges;

  Tallies(const TallyPlan& plan, std::size_t components);
  // Adds the other's sums to these, and leaves it empty.
  void take(Tallies& other);
  void take(std::size_t first_slot, std::span<kernel::Bin> parts);
  // Takes the traffic and the ranges alone.
  void take_counts(Tallies& other);
};

std::vector<MonitorResult> monitor_results(const TallyPlan& plan, const Tallies& tallies,
                                           std::uint64_t ncount);

}  // namespace psim
