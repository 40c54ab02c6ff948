#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/sidecar_file.hpp"
#include "lib/results/tally/event_sink.hpp"

namespace psim {

// A checkpoint records the file of its events, and how much of that file belongs to it.
struct KeptEvents {
  std::string name;
  std::uint64_t bytes = 0;
};

// With its ray's number, this says which source ray a row comes from.
struct RowOrigin {
  std::size_t point = 0;
  std::uint64_t seed = 0;
};

// This keeps event lists on disk until the run ends, so that a checkpoint is quick however many there are.
// Only `append`, or else `read`, may be called from several threads at once.
class EventSpool : public EventSink {
 public:
  static constexpr const char* kEnding = ".events";  // A kept file's name ends in this.

  explicit EventSpool(std::string output_path) : output_path_(std::move(output_path)) {}

  // Opens the events of a checkpoint, to read them or to add to them. `seed` is the checkpoint's own.
  void reopen(const KeptEvents& kept, std::uint64_t seed, bool to_continue);

  // Sets the origin of the rows that follow.
  void set_origin(RowOrigin origin) { origin_ = origin; }
  void append(int list, std::span<const kernel::Cell> rows) override;

  // These two take back the rows of a round that failed.
  std::size_t mark() const { return pieces_.size(); }
  void roll_back(std::size_t mark) { pieces_.resize(mark); }

  std::uint64_t cells(int list) const;
  // Returns nullopt if the cells do not make rows of that width.
  std::optional<std::map<std::size_t, std::uint64_t>> rows_by_point(int list, std::size_t width,
                                                                    std::size_t since_mark) const;
  // Gives the list's rows, in the order of their points, as many at a time as were appended together.
  using Reader = std::function<void(RowOrigin origin, std::span<const kernel::Cell> rows)>;
  void replay(int list, const Reader& reader, std::optional<std::size_t> only_point = {}) const;

  // A stretch is rows of one seed that lie together in the file.
  struct Stretch {
    std::uint64_t seed, offset, cells;
  };
  // Divides a point's rows into stretches of at most so many cells, which must make whole rows.
  std::vector<Stretch> stretches(int list, std::size_t point, std::size_t most_cells) const;
  void read(const Stretch& stretch, std::vector<kernel::Cell>& rows) const;

  // Makes the rows so far outlive the process. Returns nullopt if there are no rows.
  std::optional<KeptEvents> keep();

 private:
  // In the file, each header is followed by its cells.
  struct Header {
    std::uint64_t list, point, cells, offset;

    std::uint64_t end() const { return offset + sizeof(Header) + cells * sizeof(kernel::Cell); }
  };

  // A header of this list has no cells. In place of a point, it has the seed of the rows that follow.
  static constexpr std::uint64_t kSeedNote = ~std::uint64_t{0};

  struct Piece : Header {
    std::uint64_t seed;
  };

  void write_piece(std::uint64_t list, std::uint64_t point, std::span<const kernel::Cell> rows);
  std::uint64_t length() const { return pieces_.empty() ? 0 : pieces_.back().end(); }

  std::string output_path_;
  std::mutex mutex_;
  std::optional<SidecarFile> file_;
  std::vector<Piece> pieces_;
  RowOrigin origin_;
};

}  // namespace psim
