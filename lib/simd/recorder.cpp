#include "lib/simd/recorder.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "lib/simd/batch.hpp"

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
    : tallies(plan, components),
      plan_(plan),
      sink_(sink),
      last_sums_(plan.has_correlated() ? plan.slots() : 0),
      events_(plan.event_row_cells.size()) {}

template <class T>
void Recorder::settle(const Batch<T>& batch) {
  const std::span listed(hits.data(), std::exchange(hit_count, 0));
  if (listed.empty()) return;
  add_up(listed, batch);
  if (plan_.history_cell < 0) return;
  std::size_t divided = 0;
  for (Hit hit : listed) {
    const int step = plan_.tallies[hit.tally].history_step;
    if (step == 0) continue;
    hit.tally += step * (1 + static_cast<int>(batch.cells_of(hit.ray)[plan_.history_cell].integer));
    listed[divided++] = hit;
  }
  if (divided > 0) add_up(listed.first(divided), batch);
}

// The tallies of one link are all correlated, and all in order, or none is.
template <class T>
void Recorder::add_up(std::span<const Hit> listed, const Batch<T>& batch) {
  const kernel::TallyLayout* layouts = plan_.tallies.data();
  for (const Hit& hit : on_hit ? listed : listed.first(0)) {
    const kernel::Stream<T> stream = batch.stream_of(hit.ray);
    if (hit.slot < layouts[hit.tally].bins)
      on_hit(hit.tally, hit.slot, stream.source, stream.lineage, hit.weight);
  }
  kernel::Bin* slots = tallies.slots.data();
  const auto add_all = [&](const auto& square_of) {
    for (const Hit hit : listed) {
      const std::size_t slot = layouts[hit.tally].first + hit.slot;
      const double square = square_of(hit, slot);
      ++slots[slot].rays;
      slots[slot].weight += hit.weight;
      slots[slot].weight2 += square;
    }
  };
  // `sum_before` adds a hit to its source ray's sum in a slot.
  const auto add_correlated = [&](const auto& sum_before) {
    add_all([&](const Hit& hit, std::size_t slot) {
      const kernel::TallyLayout& layout = layouts[hit.tally];
      const std::uint64_t source = batch.stream_of(hit.ray).source;
      if (layout.bins > 1 && hit.slot < layout.bins) {
        const std::size_t total = layout.first + layout.bins + kernel::kTotalSlot;
        slots[total].weight2 +=
            kernel::gain_in_square(sum_before(source, total, hit.weight, last_total_), hit.weight);
      }
      return kernel::gain_in_square(sum_before(source, slot, hit.weight, last_bin_), hit.weight);
    });
  };
  // Each addition to one bin in memory would have to wait for the last.
  const auto is_like_first = [first = listed[0]](const Hit& hit) {
    return hit.tally == first.tally && hit.slot == first.slot;
  };
  if (!layouts[listed[0].tally].correlated && std::ranges::all_of(listed, is_like_first)) {
    kernel::Bin& bin = slots[layouts[listed[0].tally].first + listed[0].slot];
    kernel::Bin sum = bin;
    for (const Hit& hit : listed) {
      sum.weight += hit.weight;
      sum.weight2 += hit.weight * hit.weight;
    }
    sum.rays += listed.size();
    bin = sum;
    return;
  }
  if (!layouts[listed[0].tally].correlated)
    return add_all([](const Hit& hit, std::size_t /*slot*/) { return hit.weight * hit.weight; });
  if (listed[0].tally < tallies_in_order) {
    add_correlated([sums = last_sums_.data()](std::uint64_t source, std::size_t slot, double weight,
                                              std::size_t& /*hint*/) {
      // A mask replaces a branch, which could not be predicted.
      const std::uint64_t kept = sums[slot].source == source ? ~std::uint64_t{0} : 0;
      const auto before = std::bit_cast<double>(std::bit_cast<std::uint64_t>(sums[slot].sum) & kept);
      sums[slot] = {source, before + weight};
      return before;
    });
  } else {
    add_correlated([&](std::uint64_t source, std::size_t slot, double weight, std::size_t& hint) {
      return ray_sums_.add(source, slot, weight, hint);
    });
  }
}

template void Recorder::settle(const Batch<double>&);
template void Recorder::settle(const Batch<float>&);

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
