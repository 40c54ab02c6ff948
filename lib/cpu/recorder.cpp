#include "lib/cpu/recorder.hpp"

#include <algorithm>
#include <utility>

namespace psim::cpu {

std::size_t RaySums::find(std::uint64_t source, std::uint32_t slot) {
  if (2 * used_.size() >= entries_.size()) grow();
  const std::size_t last = entries_.size() - 1;
  for (std::size_t i = kernel::spread(source, slot) & last;; i = (i + 1) & last) {
    Entry& entry = entries_[i];
    if (entry.slot_plus_one == 0) {
      entry = {source, slot + 1, 0};
      used_.push_back(static_cast<std::uint32_t>(i));
    }
    if (entry.is_for(source, slot)) return i;
  }
}

void RaySums::clear() {
  for (const std::uint32_t i : used_) entries_[i] = {};
  used_.clear();
}

void RaySums::grow() {
  const auto old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
  used_.clear();
  for (const Entry& entry : old) {
    if (entry.slot_plus_one != 0) entries_[find(entry.source, entry.slot_plus_one - 1)].sum = entry.sum;
  }
}

Recorder::Recorder(const TallyPlan& plan, std::size_t components, EventSink* sink)
    : tallies(plan, components), plan_(plan), sink_(sink), events_(plan.event_row_cells.size()) {}

double Recorder::correlate(const kernel::TallyLayout& layout, std::uint64_t source, int slot, double weight) {
  if (layout.bins > 1 && slot < layout.bins) {
    const std::uint32_t total = layout.first + layout.bins + kernel::kTotalSlot;
    tallies.slots[total].weight2 +=
        kernel::gain_in_square(ray_sums_.add(source, total, weight, last_total_), weight);
  }
  return kernel::gain_in_square(ray_sums_.add(source, layout.first + slot, weight, last_bin_), weight);
}

kernel::Cell* Recorder::new_event(int list, std::uint64_t source, double weight) {
  constexpr std::size_t kBufferCells = 1 << 16;
  if (sink_ == nullptr) return nullptr;
  std::vector<kernel::Cell>& rows = events_[list];
  if (rows.size() >= kBufferCells) flush_events(list);
  const std::size_t start = rows.size();
  rows.resize(start + plan_.event_row_cells[list]);
  rows[start].integer = static_cast<kernel::I64>(source);
  rows[start + 1].real = weight;
  return rows.data() + start + kernel::kEventHeaderCells;
}

void Recorder::flush_events(int list) {
  if (!events_[list].empty()) sink_->append(list, events_[list]);
  events_[list].clear();
}

void Recorder::flush_events() {
  for (int list = 0; list < std::ssize(events_); ++list) flush_events(list);
}

}  // namespace psim::cpu
