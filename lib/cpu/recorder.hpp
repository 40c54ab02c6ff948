#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "lib/tally/event_sink.hpp"
#include "lib/tally/tallies.hpp"

namespace psim::cpu {

// What each source ray has brought to each slot so far: a hash table that grows.
class RaySums {
 public:
  // Returns the sum before this hit. The copies of a ray come in a row, so `hint` remembers where the last
  // was.
  double add(std::uint64_t source, std::uint32_t slot, double weight, std::size_t& hint) {
    if (!entries_[hint].is_for(source, slot)) hint = find(source, slot);
    return std::exchange(entries_[hint].sum, entries_[hint].sum + weight);
  }
  std::size_t size() const { return used_.size(); }
  void clear();

 private:
  struct Entry {
    std::uint64_t source = 0;
    std::uint32_t slot_plus_one = 0;  // 0 in a free entry
    double sum = 0;

    bool is_for(std::uint64_t ray, std::uint32_t slot) const {
      return source == ray && slot_plus_one == slot + 1;
    }
  };

  std::size_t find(std::uint64_t source, std::uint32_t slot);  // opens it if need be
  void grow();

  std::vector<Entry> entries_ = std::vector<Entry>(1024);
  std::vector<std::uint32_t> used_;
};

// One thread's tallies and events.
class Recorder {
 public:
  Recorder(const TallyPlan& plan, std::size_t components, EventSink* sink);

  void score(int tally, std::uint64_t source, int slot, double weight) {
    const kernel::TallyLayout& layout = plan_.tallies[tally];
    kernel::Bin& bin = tallies.slots[layout.first + slot];
    ++bin.rays;
    bin.weight += weight;
    bin.weight2 += layout.correlated ? correlate(layout, source, slot, weight) : weight * weight;
  }

  kernel::Cell* new_event(int list, std::uint64_t source, double weight);
  void flush_events();

  // To be called whenever no descendant of any source ray seen so far is still on its way.
  void close_rays() { ray_sums_.clear(); }
  std::size_t open_sums() const { return ray_sums_.size(); }

  Tallies tallies;

 private:
  double correlate(const kernel::TallyLayout& layout, std::uint64_t source, int slot, double weight);
  void flush_events(int list);

  const TallyPlan& plan_;
  EventSink* sink_;
  RaySums ray_sums_;
  std::size_t last_total_ = 0, last_bin_ = 0;  // hints for it
  std::vector<std::vector<kernel::Cell>> events_;
};

}  // namespace psim::cpu
