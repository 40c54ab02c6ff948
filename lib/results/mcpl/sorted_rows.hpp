#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "lib/results/event_spool.hpp"

namespace psim::mcpl {

// This sorts any number of rows of an event list by their source rays. The rows of one ray are ordered by
// their contents, so the order does not depend on how the work was divided.
//
// It is a sample sort: rows that are drawn at random cut the order into parts that fit in memory. Workers
// take their rays in rising order, so the rows of a part lie in few blocks of the spool.
class SortedRows {
 public:
  // A row whose source ray is unknown has this ray number. Such rows keep the order that they had.
  static constexpr std::int64_t kUnknownRay = -1;

  // A row has `width` cells. The spool must outlive this.
  SortedRows(const EventSpool& events, int list, std::size_t point, std::size_t width,
             std::size_t rows_in_part = std::size_t{1} << 16);

  bool knows_rays() const { return knows_rays_; }
  std::size_t parts() const { return starts_.size() + 1; }
  // Any thread may call this. `follows` says that the row before, in whichever part, has the same source ray.
  void for_each(std::size_t part,
                const std::function<void(const kernel::Cell* row, bool follows)>& visit) const;

 private:
  struct Source {
    std::uint64_t seed;
    std::int64_t ray;
    std::uint64_t place;  // This tells unknown rays apart, and is otherwise 0.

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied 0 for a pointer.
    std::strong_ordering operator<=>(const Source&) const = default;
  };
  struct Row {
    Source source;
    std::uint64_t place;  // This is the row's offset in the spool.
    const kernel::Cell* cells;
  };
  struct Block {
    EventSpool::Stretch stretch;
    Source least{}, greatest{};
    Row sample{};
    bool knows_rays = true;
  };

  Row row_at(const Block& block, const std::vector<kernel::Cell>& cells, std::size_t first_cell) const;
  bool precedes(const Row& a, const Row& b) const;
  void survey(std::size_t first_block, std::size_t end_block);

  const EventSpool& events_;
  std::size_t width_;
  std::vector<Block> blocks_;
  std::vector<kernel::Cell> sample_cells_;
  std::vector<Row> starts_;  // Each part but the first starts with one of these.
  bool knows_rays_ = true;
};

}  // namespace psim::mcpl
