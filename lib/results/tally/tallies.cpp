#include "lib/results/tally/tallies.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace psim {
namespace {

void add_to(kernel::Bin& sum, const kernel::Bin& part) {
  sum.rays += part.rays;
  sum.weight += part.weight;
  sum.weight2 += part.weight2;
}

std::span<const kernel::Bin> bins_of(const kernel::TallyLayout& tally, const Tallies& tallies) {
  return std::span(tallies.slots).subspan(tally.first, tally.bins);
}

kernel::Bin total_of(const kernel::TallyLayout& tally, const Tallies& tallies) {
  kernel::Bin total{};
  for (const kernel::Bin& bin : bins_of(tally, tallies)) add_to(total, bin);
  if (tally.correlated && tally.bins > 1)
    total.weight2 = tallies.slots[tally.first + tally.bins + kernel::kTotalSlot].weight2;
  return total;
}

void add_mean_sums(Sums& sums, const kernel::Bin& a, const kernel::Bin& a_plus_w) {
  sums.a = a.weight;
  sums.a2 = a.weight2;
  sums.aw = (a_plus_w.weight2 - a.weight2 - sums.w2) / 2;
}

}  // namespace

std::size_t TallyPlan::slots() const {
  return tallies.empty() ? 0 : std::size_t{tallies.back().first} + tallies.back().bins + kernel::kExtraSlots;
}

bool TallyPlan::has_correlated() const {
  return std::any_of(tallies.begin(), tallies.end(), [](const auto& tally) { return tally.correlated; });
}

const MonitorLayout& TallyPlan::add(MonitorLayout monitor) {
  const auto bins = static_cast<int>(monitor.bin_count());
  monitor.tally = static_cast<int>(tallies.size());
  for (int i = 0; i < (MonitorLayout::has_two_sums(monitor.kind) ? 3 : 1); ++i) {
    tallies.push_back({static_cast<kernel::U32>(slots()), bins, false});
  }
  if (monitor.kind == MonitorLayout::Kind::kEvents || monitor.particle_file) {
    monitor.event_list = static_cast<int>(event_row_cells.size());
    event_row_cells.push_back(kernel::kEventHeaderCells + static_cast<int>(monitor.columns.size()));
  }
  return monitors.emplace_back(std::move(monitor));
}

Tallies::Tallies(const TallyPlan& plan, std::size_t components)
    : slots(plan.slots()), traffic(components), ranges(plan.ranges) {}

void Tallies::take(std::size_t first_slot, std::span<kernel::Bin> parts) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].rays != 0 || parts[i].weight2 != 0)
      add_to(slots[first_slot + i], std::exchange(parts[i], {}));  // Empty pages stay unwritten.
  }
}

void Traffic::include(const Traffic& other) {
  entered += other.entered;
  weight += other.weight;
  skipped += other.skipped;
  for (std::size_t fate = 0; fate < faults.size(); ++fate) faults[fate].include(other.faults[fate]);
}

void Tallies::take(Tallies& other) {
  take(0, other.slots);
  take_counts(other);
}

void Tallies::take_counts(Tallies& other) {
  for (std::size_t i = 0; i < traffic.size(); ++i) traffic[i].include(std::exchange(other.traffic[i], {}));
  for (std::size_t i = 0; i < other.ranges.size(); ++i) ranges[i].include(std::exchange(other.ranges[i], {}));
}

std::vector<MonitorResult> monitor_results(const TallyPlan& plan, const Tallies& tallies,
                                           std::uint64_t ncount) {
  std::vector<MonitorResult> results;
  for (const MonitorLayout& layout : plan.monitors) {
    const kernel::TallyLayout& tally = plan.tallies[layout.tally];
    const auto as_sums = [](const kernel::Bin& bin) { return Sums{bin.rays, bin.weight, bin.weight2}; };
    std::vector<Sums> sums;
    sums.reserve(tally.bins);
    for (const kernel::Bin& bin : bins_of(tally, tallies)) sums.push_back(as_sums(bin));
    Sums total = as_sums(total_of(tally, tallies));
    if (MonitorLayout::has_two_sums(layout.kind)) {
      const kernel::TallyLayout &a = plan.tallies[layout.tally + 1],
                                &a_plus_w = plan.tallies[layout.tally + 2];
      for (std::size_t i = 0; i < sums.size(); ++i)
        add_mean_sums(sums[i], bins_of(a, tallies)[i], bins_of(a_plus_w, tallies)[i]);
      add_mean_sums(total, total_of(a, tallies), total_of(a_plus_w, tallies));
    }
    const kernel::Bin* extra = &tallies.slots[tally.first + tally.bins];
    results.push_back({layout, std::move(sums), total, extra[kernel::kUnderSlot].weight,
                       extra[kernel::kOverSlot].weight, ncount});
  }
  return results;
}

}  // namespace psim
