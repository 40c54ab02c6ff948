// An overview is all of an output file but its bins, losses and events, which stay on disk until asked for.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lib/results/run_result.hpp"
#include "lib/results/search.hpp"
#include "lib/results/sweep.hpp"

namespace psim {

// A point's status is one of the first three, or the last and then the error's message.
inline constexpr const char* kDone = "done";
inline constexpr const char* kStopped = "stopped";  // The point stopped early, and has the rays so far.
inline constexpr const char* kPending = "pending";  // The point was not reached, or is another shard's.
inline constexpr const char* kFailedPrefix = "failed: ";

struct MonitorTotal {
  Sums total;
  double under = 0, over = 0;
  std::array<std::array<double, 2>, 2> limits{};  // Each axis has a low and a high limit.
  std::shared_ptr<const Pixels> pixels{};
};

// This says how the instrument at a point differs from the heading's.
struct Changes {
  static constexpr int kVariables = -1;

  struct Value {
    int owner;  // This is the index of a component, or kVariables.
    std::size_t index;
    script::Value value;
  };
  std::vector<Value> values;
  std::vector<std::pair<std::size_t, Placement>> placements;  // Each pair starts with a component's index.

  // The point must have the heading's components.
  static Changes between(const RunResult& heading, const RunResult& point);
};

struct PointSummary {
  std::string status = kPending;
  std::vector<RayStream> streams;  // A point without a result has none.
  std::uint64_t ncount_of_scripts = 0;
  std::vector<MonitorTotal> monitors;
  ReplayedRays replayed{};
  Changes changes{};

  bool has_result() const { return !streams.empty(); }
  bool has_failed() const { return status.starts_with(kFailedPrefix); }
  std::uint64_t ncount() const;
};

// This records a --shard that went into a file.
struct ShardNote {
  std::uint64_t seed = 0, index = 0, count = 1;

  bool operator==(const ShardNote&) const = default;
};

// This maps the name of each MCPL file that a result has written to its SHA-256.
using ParticleChecksums = std::map<std::string, std::string>;

struct Overview {
  // The heading is what the points have in common, taken from the first that was traced. Its seconds are the
  // whole file's, and its backend and mode are `auto` where parts of the file differ in them.
  RunResult heading;
  Sweep sweep;
  std::vector<PointSummary> points;
  std::vector<ShardNote> shards;
  bool lacks_only_shards = false;  // The run is merged, and `stopped` though each of its parts was done.
  // The file is a checkpoint, whose event lists and MCPL files are still to be written.
  bool lacks_events = false;
  std::optional<ParticleChecksums> particle_checksums;  // Files before layout 3 have none.
  // These are the -n of the first run, which scripts see, and of the last, if it was given.
  std::optional<std::uint64_t> first_ncount, last_ncount;
  std::string command, start_time;
  std::optional<Search> search;
  std::vector<double> learned_aim;  // See lib/runner/aim/stored.hpp.

  std::uint64_t ncount_requested() const;
  // Returns the status that users see. A point whose events are still to be written is not done.
  std::string status_of(const PointSummary& point) const {
    return lacks_events && point.status == kDone ? kStopped : point.status;
  }
  // Returns the total of the point's monitor, or NaN if the point has no result.
  Estimate total(std::size_t point, std::size_t monitor) const;
  std::size_t index_of(const std::string& monitor) const;
  // Makes a copy of the heading into the point's result, but for its bins and losses.
  void describe_point(std::size_t point, RunResult& result) const;
};

}  // namespace psim
