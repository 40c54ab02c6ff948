#include "lib/tally/tallies.hpp"

#include <algorithm>
#include <utility>

namespace psim {
namespace {

void add_to(kernel::Bin& sum, const kernel::Bin& part) {
  sum.rays += part.rays;
  sum.weight += part.weight;
  sum.weight2 += part.weight2;
}

// A tally's bins, followed by their total.
std::vector<kernel::Bin> bins_and_total(const kernel::TallyLayout& tally, const Tallies& tallies) {
  const auto first = tallies.slots.begin() + tally.first;
  std::vector<kernel::Bin> bins(first, first + tally.bins);
  kernel::Bin total{};
  for (const kernel::Bin& bin : bins) add_to(total, bin);
  if (tally.correlated && tally.bins > 1) total.weight2 = first[tally.bins + kernel::kTotalSlot].weight2;
  bins.push_back(total);
  return bins;
}

}  // namespace

std::size_t TallyPlan::slots() const {
  return tallies.empty() ? 0 : std::size_t{tallies.back().first} + tallies.back().bins + kernel::kExtraSlots;
}

const MonitorLayout& TallyPlan::add(MonitorLayout monitor) {
  int bins = 1;
  for (const AxisLayout& axis : monitor.axes) bins *= axis.bins;
  monitor.tally = static_cast<int>(tallies.size());
  for (int i = 0; i < (monitor.kind == MonitorLayout::Kind::kMean ? 3 : 1); ++i) {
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

void Tallies::take(Tallies& other) {
  for (std::size_t i = 0; i < slots.size(); ++i) add_to(slots[i], std::exchange(other.slots[i], {}));
  for (std::size_t i = 0; i < traffic.size(); ++i) {
    const Traffic part = std::exchange(other.traffic[i], {});
    traffic[i].entered += part.entered;
    traffic[i].weight += part.weight;
    traffic[i].skipped += part.skipped;
    for (std::size_t fate = 0; fate < part.faults.size(); ++fate)
      traffic[i].faults[fate].include(part.faults[fate]);
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) ranges[i].include(std::exchange(other.ranges[i], {}));
}

std::vector<MonitorResult> monitor_results(const TallyPlan& plan, const Tallies& tallies,
                                           std::uint64_t ncount) {
  std::vector<MonitorResult> results;
  for (const MonitorLayout& layout : plan.monitors) {
    const kernel::TallyLayout& tally = plan.tallies[layout.tally];
    std::vector<Sums> sums;
    for (const kernel::Bin& bin : bins_and_total(tally, tallies))
      sums.push_back({bin.rays, bin.weight, bin.weight2});
    if (layout.kind == MonitorLayout::Kind::kMean) {
      const auto a = bins_and_total(plan.tallies[layout.tally + 1], tallies);
      const auto a_plus_w = bins_and_total(plan.tallies[layout.tally + 2], tallies);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i].a = a[i].weight;
        sums[i].a2 = a[i].weight2;
        sums[i].aw = (a_plus_w[i].weight2 - a[i].weight2 - sums[i].w2) / 2;
      }
    }
    const Sums total = sums.back();
    sums.pop_back();
    const kernel::Bin* extra = &tallies.slots[tally.first + tally.bins];
    results.push_back({layout, std::move(sums), total, extra[kernel::kUnderSlot].weight,
                       extra[kernel::kOverSlot].weight, ncount});
  }
  return results;
}

}  // namespace psim
