#include "lib/nexus/event_spool.hpp"

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"

namespace psim::nexus {
namespace {

bool seek_cell(std::FILE* file, std::uint64_t cell) {
  return fseeko(file, static_cast<off_t>(cell * sizeof(kernel::Cell)), SEEK_SET) == 0;
}

}  // namespace

void EventSpool::append(int list, std::span<const kernel::Cell> rows) {
  const std::lock_guard lock(mutex_);
  List& spooled = lists_[list];
  if (!spooled.file) {
    const AtomicFile never_committed(output_path_);
    spooled.file.reset(std::fopen(never_committed.temporary_path().c_str(), "r+b"));
    if (!spooled.file) throw_write_error(output_path_);
  }
  std::FILE* file = spooled.file.get();
  if (!seek_cell(file, spooled.cells) ||
      std::fwrite(rows.data(), 1, rows.size_bytes(), file) != rows.size_bytes() || std::fflush(file) != 0) {
    throw_write_error(output_path_);
  }
  spooled.cells += rows.size();
}

std::uint64_t EventSpool::cells(int list) const { return lists_.contains(list) ? lists_.at(list).cells : 0; }

void EventSpool::read(int list, std::uint64_t first_cell, std::span<kernel::Cell> into) const {
  std::FILE* file = lists_.at(list).file.get();
  if (!seek_cell(file, first_cell) ||
      std::fread(into.data(), 1, into.size_bytes(), file) != into.size_bytes()) {
    throw RunError({output_path_}, "cannot read back the events that were kept beside this file");
  }
}

}  // namespace psim::nexus
