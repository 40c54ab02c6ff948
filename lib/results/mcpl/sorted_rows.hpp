#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/base/sidecar_file.hpp"

namespace psim::mcpl {

// This sorts any number of rows of an event list by their source rays, with a merge sort on disk. The rows of
// one ray are ordered by their contents, so the order does not depend on how the work was divided.
class SortedRows {
 public:
  // A row whose source ray is unknown has this ray number.
  static constexpr std::int64_t kUnknownRay = -1;

  SortedRows(const std::string& output_path, std::size_t width,
             std::size_t cells_in_memory = std::size_t{1} << 23);

  void add(std::uint64_t seed, std::span<const kernel::Cell> rows);
  // `follows` says that the row before has the same source ray.
  void for_each(const std::function<void(const kernel::Cell* row, bool follows)>& visit);

 private:
  struct Run;

  bool precedes(const kernel::Cell* a, const kernel::Cell* b) const;
  void write_run();

  SidecarFile file_;
  std::size_t width_;  // A record has so many cells: the seed and then the row.
  std::size_t cells_in_memory_;
  std::vector<kernel::Cell> unsorted_;
  std::vector<std::uint64_t> run_limits_ = {0};  // The runs' ends are counted in cells.
};

}  // namespace psim::mcpl
