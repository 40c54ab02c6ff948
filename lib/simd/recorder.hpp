#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "lib/results/tally/event_sink.hpp"
#include "lib/results/tally/tallies.hpp"

namespace psim::cpu {

// This growing hash table holds what each source ray has brought to each slot so far.
class RaySums {
 public:
  // Returns the sum before this hit. The copies of a ray come in a row, so `hint` remembers the last entry.
  double add(std::uint64_t source, std::uint32_t slot, double weight, std::size_t& hint) {
    if (!entries_[hint].is_for(source, slot)) hint = find(source, slot);
    return std::exchange(entries_[hint].sum, entries_[hint].sum + weight);
  }
  std::size_t size() const { return used_.size(); }
  void clear();

 private:
  struct Entry {
    std::uint64_t source = 0;
    std::uint32_t slot_plus_one = 0;  // This is 0 in a free entry.
    double sum = 0;

    bool is_for(std::uint64_t ray, std::uint32_t slot) const {
      return source == ray && slot_plus_one == slot + 1;
    }
  };

  std::size_t find(std::uint64_t source, std::uint32_t slot);  // This opens the entry if need be.
  void grow();

  std::vector<Entry> entries_ = std::vector<Entry>(1024);
  std::vector<std::uint32_t> used_;
};

template <class T>
struct Batch;

// Holds one thread's tallies and events.
class Recorder {
 public:
  // Components only list their hits. Adding them up afterwards, in a loop of its own, lets the misses of the
  // cache overlap.
  struct Hit {
    double weight;
    int tally, slot;
    int ray;  // This is the ray's place in the batch.
  };
  static constexpr int kMostHits = 1024;

  Recorder(const TallyPlan& plan, std::size_t components, EventSink* sink);

  // This must be called before the rays move within their batch, and before the list of hits overflows.
  template <class T>
  void settle(const Batch<T>& batch);

  kernel::Cell* new_event(int list, std::uint64_t source, double weight);
  void flush_events();

  // This is called whenever no descendant of any source ray seen so far is still on its way.
  void close_rays() { ray_sums_.clear(); }
  std::size_t open_sums() const { return ray_sums_.size(); }

  Tallies tallies;
  std::vector<Hit> hits = std::vector<Hit>(kMostHits);
  int hit_count = 0;
  // So many of the first tallies get all the hits of one source ray before any of the next's.
  int tallies_in_order = 0;
  // A pilot run sets this, to be told of every hit within the bins of a tally.
  std::function<void(int tally, int slot, std::uint64_t source, kernel::U32 lineage, double weight)> on_hit;
  // `psim view` sets this, to be told where and when a ray turns within a component.
  std::function<void(kernel::U32 lineage, const kernel::Vec3<double>& place, double time)> on_turn;

 private:
  // Holds what the last source ray to hit a slot has brought to it. It replaces RaySums for tallies in order.
  struct LastSum {
    std::uint64_t source;
    double sum;
  };

  template <class T>
  void add_up(std::span<const Hit> listed, const Batch<T>& batch);
  void flush_events(int list);

  const TallyPlan& plan_;
  EventSink* sink_;
  std::vector<LastSum, ZeroPages<LastSum>> last_sums_;
  RaySums ray_sums_;
  std::size_t last_total_ = 0, last_bin_ = 0;  // These are the hints for ray_sums_.
  std::vector<std::vector<kernel::Cell>> events_;
};

}  // namespace psim::cpu
