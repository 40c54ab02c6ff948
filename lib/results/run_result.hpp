// A result holds what a run found, with all that is needed to say how.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lib/base/placement.hpp"
#include "lib/data/files.hpp"
#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/recorded_options.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

// A chopper is described as NeXus has it. Angles are in degrees from the top of the disc, and count
// anticlockwise for one who looks along the beam.
struct Chopper {
  double rotation_speed = 0;  // Hz
  double delay = 0;           // s; the middle of the first opening is then on the beam.
  // The rest is for a disc, and a Fermi chopper has no edges.
  std::vector<double> slit_edges{};
  double beam_position = 0, radius = 0, slit_height = 0;
  double axle_height = 0;  // m, above the component's origin
};

struct ComponentResult {
  std::string name, type;
  Placement placement;
  // These two are zero without RunResult::has_traffic. Each copy and each pass of a source ray counts.
  std::uint64_t rays_entering = 0;
  double intensity_entering = 0;  // 1/s
  // These rays were lost to faults, and are always counted.
  std::uint64_t past_entrance = 0, loop_limit = 0, not_a_number = 0;
  std::string repeat_of{};  // If `repeat` made the component, this is its name in the instrument file.
  std::vector<ResolvedParameter> settings{};  // These are the values that the instrument gives it.
  std::optional<Chopper> chopper{};
  std::optional<double> distance{};  // m, along the beam; the results of psim 0.1 lack it.
};

struct Seconds {
  double setup = 0;
  double trace = 0;  // This runs from the first launch until the tallies are on the host.
  double total = 0;
};

// A stream is the first `rays` rays of a shard of one seed.
struct RayStream {
  std::uint64_t seed = 0, first_block = 0, stride = 1, rays = 0;

  bool operator==(const RayStream&) const = default;
};

// A release that corrects any model raises this. psim 0.1 had revision 0.
inline constexpr std::int64_t kModelRevision = 1;

struct RunResult {
  std::string name, description;
  Particle particle = Particle::kNeutron;
  std::vector<SourceFile> sources;
  std::vector<DataFileNote> data_files;
  std::int64_t model_revision = kModelRevision;  // This is the revision of the oldest rays.
  std::set<std::string> corrections;  // These models are in use, and an earlier release gave other results.
  bool lost_rays_past_entrance = false;  // Only revision 0 lost such rays, since it took none back.
  std::vector<ResolvedParameter> parameters;
  std::uint64_t ncount = 0;
  std::uint64_t seed = 0;
  Backend backend = Backend::kCpu;
  Mode mode = Mode::kFused;
  RecordedValues options;
  int ranks = 1;
  Seconds seconds;
  bool has_traffic = false;
  std::vector<ComponentResult> components;
  std::vector<MonitorResult> monitors;
  std::vector<RayStream> streams;  // These say which rays were traced.
  std::uint64_t ncount_of_scripts = 0;
  std::string monitor_of_weight;  // This names any monitor that records p in a way that fits no other ncount.
  bool scripts_overwrite_weight = false;  // The intensities then depend on ncount_of_scripts.
  bool replays_particles = false;         // The particles come from a file, and are the same for every seed.
  ReplayedRays replayed{};
  std::vector<ResolvedParameter> variables{};  // These have the values that the setup left.
  std::string source{}, sample{};              // These name components, or are empty if there are none.
  double counting_time = 0;                    // s; only a virtual measurement has one.

  // Returns null if there is no such component.
  const ComponentResult* find_component(const std::string& component) const {
    const auto found = std::ranges::find(components, component, &ComponentResult::name);
    return found == components.end() ? nullptr : &*found;
  }
};

inline constexpr const char* kRandomGenerator = "philox4x32-10";

}  // namespace psim
