#include "lib/results/mcpl/sorted_rows.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "kernels/tally/bin.hpp"

namespace psim::mcpl {

using kernel::Cell;

// This is the part of a sorted run that is still to be merged, with its next few records in memory.
struct SortedRows::Run {
  std::uint64_t next, end;
  std::vector<Cell> records{};
  std::size_t at = 0;

  // Returns false at the end.
  bool advance(const SidecarFile& file, std::size_t width) {
    constexpr std::uint64_t kRecordsAtOnce = 512;
    if ((at += width) < records.size()) return true;
    records.resize(std::min(end - next, kRecordsAtOnce * width));
    file.read(next * sizeof(Cell), std::as_writable_bytes(std::span(records)));
    next += records.size();
    at = 0;
    return !records.empty();
  }
};

SortedRows::SortedRows(const std::string& output_path, std::size_t width, std::size_t cells_in_memory)
    : file_(output_path), width_(1 + width), cells_in_memory_(cells_in_memory) {
  file_.unlink_name();
}

void SortedRows::add(std::uint64_t seed, std::span<const Cell> rows) {
  for (; !rows.empty(); rows = rows.subspan(width_ - 1)) {
    unsorted_.push_back({.integer = static_cast<kernel::I64>(seed)});
    unsorted_.insert(unsorted_.end(), rows.data(), rows.data() + width_ - 1);
    if (unsorted_.size() + width_ > cells_in_memory_) write_run();
  }
}

bool SortedRows::precedes(const Cell* a, const Cell* b) const {
  return std::lexicographical_compare(a, a + width_, b, b + width_,
                                      [](Cell x, Cell y) { return x.integer < y.integer; });
}

void SortedRows::write_run() {
  if (unsorted_.empty()) return;
  std::vector<const Cell*> records;
  for (std::size_t i = 0; i < unsorted_.size(); i += width_) records.push_back(&unsorted_[i]);
  // The rows come in long stretches that are in order, which a merge sort is quick to see.
  std::ranges::stable_sort(records, [&](const Cell* a, const Cell* b) { return precedes(a, b); });
  std::vector<Cell> sorted;
  sorted.reserve(unsorted_.size());
  for (const Cell* record : records) sorted.insert(sorted.end(), record, record + width_);
  file_.write(run_limits_.back() * sizeof(Cell), std::as_bytes(std::span(sorted)));
  run_limits_.push_back(run_limits_.back() + sorted.size());
  unsorted_.clear();
}

void SortedRows::for_each(const std::function<void(const Cell* row, bool follows)>& visit) {
  write_run();
  std::vector<Run> runs;
  for (std::size_t i = 1; i < run_limits_.size(); ++i) runs.push_back({run_limits_[i - 1], run_limits_[i]});
  const auto is_later = [&](const Run* a, const Run* b) {
    return precedes(&b->records[b->at], &a->records[a->at]);
  };
  std::priority_queue<Run*, std::vector<Run*>, decltype(is_later)> queue(is_later);
  for (Run& run : runs) {
    if (run.advance(file_, width_)) queue.push(&run);
  }
  std::pair<kernel::I64, kernel::I64> last(0, kUnknownRay);
  while (!queue.empty()) {
    Run* const run = queue.top();
    queue.pop();
    const Cell* record = &run->records[run->at];
    const std::pair ray(record[0].integer, record[1 + kernel::kEventRayCell].integer);
    visit(record + 1, std::exchange(last, ray) == ray && ray.second != kUnknownRay);
    if (run->advance(file_, width_)) queue.push(run);
  }
}

}  // namespace psim::mcpl
