#include "lib/results/mcpl/sorted_rows.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <utility>

#include "kernels/tally/bin.hpp"
#include "lib/results/ordered_tasks.hpp"

namespace psim::mcpl {

using kernel::Cell;

SortedRows::SortedRows(const EventSpool& events, int list, std::size_t point, std::size_t width,
                       std::size_t rows_in_part)
    : events_(events), width_(width) {
  constexpr std::size_t kBlocksInPart = 16, kBlocksInTask = 64;
  for (const EventSpool::Stretch& stretch :
       events.stretches(list, point, (rows_in_part / kBlocksInPart + 1) * width))
    blocks_.push_back({stretch});
  sample_cells_.resize(blocks_.size() * width);
  OrderedTasks<bool> surveys([](bool /*done*/) {});
  for (std::size_t first = 0; first < blocks_.size(); first += kBlocksInTask) {
    surveys.add([this, first] {
      survey(first, std::min(first + kBlocksInTask, blocks_.size()));
      return true;
    });
  }
  surveys.finish();

  std::ranges::sort(blocks_, [&](const Block& a, const Block& b) { return precedes(a.sample, b.sample); });
  std::size_t rows = 0;
  for (const Block& block : blocks_) {
    if (rows >= rows_in_part * parts()) starts_.push_back(block.sample);
    rows += block.stretch.cells / width;
    knows_rays_ = knows_rays_ && block.knows_rays;
  }
}

SortedRows::Row SortedRows::row_at(const Block& block, const std::vector<Cell>& cells,
                                   std::size_t first_cell) const {
  const std::uint64_t place = block.stretch.offset + first_cell * sizeof(Cell);
  const std::int64_t ray = cells[first_cell + kernel::kEventRayCell].integer;
  return {{block.stretch.seed, ray, ray == kUnknownRay ? place : 0}, place, &cells[first_cell]};
}

bool SortedRows::precedes(const Row& a, const Row& b) const {
  if (const auto order = a.source <=> b.source; std::is_neq(order)) return std::is_lt(order);
  for (std::size_t i = 0; i < width_; ++i) {
    if (a.cells[i].integer != b.cells[i].integer) return a.cells[i].integer < b.cells[i].integer;
  }
  return a.place < b.place;  // Even equal rows can then be divided among parts.
}

void SortedRows::survey(std::size_t first_block, std::size_t end_block) {
  std::mt19937_64 random(first_block);
  std::vector<Cell> cells;
  for (std::size_t i = first_block; i < end_block; ++i) {
    Block& block = blocks_[i];
    events_.read(block.stretch, cells);
    block.sample = row_at(block, cells, random() % (cells.size() / width_) * width_);
    std::copy_n(std::exchange(block.sample.cells, &sample_cells_[i * width_]), width_,
                &sample_cells_[i * width_]);
    block.least = block.greatest = block.sample.source;
    for (std::size_t at = 0; at < cells.size(); at += width_) {
      const Source source = row_at(block, cells, at).source;
      if (source < block.least) block.least = source;
      if (source > block.greatest) block.greatest = source;
      if (source.ray == kUnknownRay) block.knows_rays = false;
    }
  }
}

void SortedRows::for_each(std::size_t part,
                          const std::function<void(const Cell* row, bool follows)>& visit) const {
  const Row* start = part > 0 ? &starts_[part - 1] : nullptr;
  const Row* end = part < starts_.size() ? &starts_[part] : nullptr;
  std::vector<Cell> cells;
  std::vector<std::vector<Cell>> kept;  // This holds the part's rows from each block.
  std::vector<Row> rows;
  std::optional<Source> last;
  for (const Block& block : blocks_) {
    if ((start != nullptr && block.greatest < start->source) || (end != nullptr && block.least > end->source))
      continue;
    events_.read(block.stretch, cells);
    const std::size_t first = rows.size();
    for (std::size_t at = 0; at < cells.size(); at += width_) {
      const Row row = row_at(block, cells, at);
      if (start != nullptr && precedes(row, *start)) {
        if (row.source == start->source) last = row.source;
      } else if (end == nullptr || precedes(row, *end)) {
        rows.push_back(row);
      }
    }
    Cell* copy = kept.emplace_back((rows.size() - first) * width_).data();
    for (Row& row : std::span(rows).subspan(first))
      copy = std::copy_n(std::exchange(row.cells, copy), width_, copy);
  }
  // The rows come in long stretches that are in order, which a merge sort is quick to see.
  std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) { return precedes(a, b); });
  for (const Row& row : rows) visit(row.cells, std::exchange(last, row.source) == row.source);
}

}  // namespace psim::mcpl
