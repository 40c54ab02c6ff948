#pragma once

#include "lib/chain/chain.hpp"
#include "lib/engine/cpu/queue.hpp"
#include "lib/simd/batch.hpp"

namespace psim::cpu {

// Holds the rays that wait for one link. They leave in the order in which they came, each as all its copies.
template <class T>
class LinkQueue {
 public:
  LinkQueue(const Chain& chain, int link, kernel::RandomKey key);

  bool splits() const { return split_.most > 1; }
  std::uint64_t waiting() const { return waiting_; }

  void admit(const kernel::ParkedRay<T>& ray, const kernel::Cell* cells);
  void admit_all(Batch<T>& batch);
  // Adds rays to a batch, from its next free pack up to this size. Returns how many.
  int top_up(Batch<T>& batch, int capacity);

 private:
  void count_copies(std::size_t index);
  kernel::I64& copies_of(std::size_t index) { return rays_.cells(index)[cells_per_ray_].integer; }

  int link_, cells_per_ray_, reach_cell_;
  kernel::RandomKey key_;
  const Replay* replay_;
  kernel::Split<T> split_{};
  Queue<T> rays_;              // Each ray has one more cell here, for the number of its copies.
  kernel::U32 next_copy_ = 0;  // This is the next copy of the first ray.
  std::uint64_t waiting_ = 0;
};

}  // namespace psim::cpu
