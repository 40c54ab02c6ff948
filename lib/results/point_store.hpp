#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/sidecar_file.hpp"
#include "lib/results/overview.hpp"

namespace psim {

// This holds the results for an output file. The bins of one point are in memory, and the others' on disk.
class PointStore {
 public:
  PointStore(std::string output_path, Sweep sweep);

  Overview overview;

  bool has_heading() const { return has_heading_; }
  // Takes the heading from this result, unless the store already has a heading.
  void take_heading(const RunResult& result);

  // Adds rays to a point. The functions of combine.hpp say whether they fit.
  void add(std::size_t point, RunResult part);

  // The point must have a result. The reference is valid until the next call.
  const RunResult& result(std::size_t point) { return *shared_result(point); }
  // The bins of this one stay as they are for as long as it is held.
  std::shared_ptr<const RunResult> shared_result(std::size_t point);
  // Gives these components, which must be a copy of the heading's, the point's counts of rays. It reads no
  // bins.
  void read_losses(std::size_t point, std::vector<ComponentResult>& components);

 private:
  void note_provenance(const RunResult& part);
  void match_components(RunResult& part) const;
  RunResult& held_to_change();
  // Returns where in the file the point in memory must go, or nullopt if it is there already.
  std::optional<std::uint64_t> place_for_held();

  std::string output_path_;
  bool has_heading_ = false;
  std::shared_ptr<RunResult> held_;
  std::optional<std::size_t> held_point_;
  bool held_is_saved_ = false;
  std::optional<SidecarFile> file_;
  std::vector<std::optional<std::uint64_t>> offsets_;  // Each saved point has an offset in the file.
  std::uint64_t file_length_ = 0, point_bytes_ = 0;
  std::future<void> saving_;  // This saves the last point while the next is traced.
};

}  // namespace psim
