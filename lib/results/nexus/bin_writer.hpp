#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/results/early_flush.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/ordered_tasks.hpp"
#include "lib/results/overview.hpp"

namespace psim::nexus {

struct Accumulator {
  const char* name;
  double Sums::*member;
};

std::span<const Accumulator> accumulators_of(MonitorLayout::Kind kind);

// This writes the monitors' arrays that have bins, and compresses the large ones on all cores. The arrays get
// their names later, so that points can be written before the rest of the file is known.
class BinWriter {
 public:
  // In a hurry, only what is nearly empty is compressed.
  BinWriter(const hdf5::Group& file, const Overview& overview, EarlyFlush& flush, bool is_hurried);

  bool has(std::size_t point) const { return is_written_[point]; }
  // The bins are sure to be in the file only after `finish`.
  void write(std::size_t point, const std::shared_ptr<const RunResult>& result);
  void finish() { chunks_.finish(); }

  void add_links(std::size_t monitor, const hdf5::Group& data, const hdf5::Group& sums) const;

 private:
  struct Arrays {
    std::vector<hdf5::Dataset> datasets;  // The accumulators come first, and then any estimates.
    std::size_t accumulators = 0, bins_in_row = 1;
    std::size_t bins_in_chunk = 0;  // This is 0 for a monitor that is too small to compress.
    std::string empty_chunk;
  };
  // This holds the same chunk of each of a monitor's arrays. An empty text stands for a chunk of zeros.
  struct Chunks {
    std::size_t point, monitor, row;
    std::vector<std::string> deflated{};
  };

  void store(const Chunks& chunks);

  hdf5::Shape points_;
  std::vector<bool> is_written_;
  std::vector<Arrays> monitors_;
  EarlyFlush& flush_;
  double least_zeros_;  // A chunk is compressed if this share of its bytes is zero.
  OrderedTasks<Chunks> chunks_;
};

}  // namespace psim::nexus
