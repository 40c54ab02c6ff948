#include "lib/results/event_spool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/base/error.hpp"

namespace psim {

void EventSpool::reopen(const KeptEvents& kept, std::uint64_t seed, bool to_continue) {
  file_.emplace(output_path_, kept.name, kept.bytes, to_continue);
  while (length() < kept.bytes) {
    Header header{};
    file_->read(length(), std::as_writable_bytes(std::span(&header, 1)));
    if (header.offset != length() || header.cells > kept.bytes || header.end() > kept.bytes ||
        (header.cells == 0) != (header.list == kSeedNote))
      throw InputError({output_path_},
                       fmt::format("the events of this checkpoint, in '{}', are damaged.", kept.name));
    if (header.list == kSeedNote) seed = header.point;
    pieces_.push_back({header, seed});
  }
}

void EventSpool::append(int list, std::span<const kernel::Cell> rows) {
  if (rows.empty()) return;
  const std::lock_guard lock(mutex_);
  if (!file_) file_.emplace(output_path_);
  if (pieces_.empty() || pieces_.back().seed != origin_.seed) write_piece(kSeedNote, origin_.seed, {});
  write_piece(list, origin_.point, rows);
}

void EventSpool::write_piece(std::uint64_t list, std::uint64_t point, std::span<const kernel::Cell> rows) {
  const Header header{list, point, rows.size(), length()};
  file_->write(header.offset, std::as_bytes(std::span(&header, 1)));
  file_->write(header.offset + sizeof header, std::as_bytes(rows));
  pieces_.push_back({header, origin_.seed});
}

std::uint64_t EventSpool::cells(int list) const {
  std::uint64_t sum = 0;
  for (const Header& piece : pieces_) sum += std::cmp_equal(piece.list, list) ? piece.cells : 0;
  return sum;
}

std::optional<std::map<std::size_t, std::uint64_t>> EventSpool::rows_by_point(int list, std::size_t width,
                                                                              std::size_t since_mark) const {
  std::map<std::size_t, std::uint64_t> rows;
  for (const Header& piece : std::span(pieces_).subspan(since_mark)) {
    if (!std::cmp_equal(piece.list, list)) continue;
    if (piece.cells % width != 0) return std::nullopt;
    rows[piece.point] += piece.cells / width;
  }
  return rows;
}

void EventSpool::replay(int list, const Reader& reader, std::optional<std::size_t> only_point) const {
  std::vector<Piece> pieces;
  std::ranges::copy_if(pieces_, std::back_inserter(pieces), [&](const Header& piece) {
    return std::cmp_equal(piece.list, list) && piece.point == only_point.value_or(piece.point);
  });
  std::ranges::stable_sort(pieces, {}, &Header::point);
  std::vector<kernel::Cell> rows;
  for (const Piece& piece : pieces) {
    read({piece.seed, piece.offset + sizeof(Header), piece.cells}, rows);
    reader({piece.point, piece.seed}, rows);
  }
}

std::vector<EventSpool::Stretch> EventSpool::stretches(int list, std::size_t point,
                                                       std::size_t most_cells) const {
  std::vector<Stretch> found;
  for (const Piece& piece : pieces_) {
    if (!std::cmp_equal(piece.list, list) || piece.point != point) continue;
    for (std::uint64_t first = 0; first < piece.cells; first += most_cells) {
      found.push_back({piece.seed, piece.offset + sizeof(Header) + first * sizeof(kernel::Cell),
                       std::min<std::uint64_t>(most_cells, piece.cells - first)});
    }
  }
  return found;
}

void EventSpool::read(const Stretch& stretch, std::vector<kernel::Cell>& rows) const {
  rows.resize(stretch.cells);
  file_->read(stretch.offset, std::as_writable_bytes(std::span(rows)));
}

std::optional<KeptEvents> EventSpool::keep() {
  if (pieces_.empty()) return std::nullopt;
  return KeptEvents{file_->keep(kEnding), length()};
}

}  // namespace psim
