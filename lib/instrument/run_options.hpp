#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/engine/shard.hpp"

namespace psim {

class DataCache;
class SurveyCache;

enum class Backend { kAuto, kCpu, kGpu };
enum class Mode { kAuto, kFused, kFunnel };
enum class Precision { kDouble, kSingle };

// These functions return the names that users type.
constexpr const char* name_of(Backend backend) {
  return backend == Backend::kAuto ? "auto" : backend == Backend::kCpu ? "cpu" : "gpu";
}
constexpr const char* name_of(Mode mode) {
  return mode == Mode::kAuto ? "auto" : mode == Mode::kFused ? "fused" : "funnel";
}
constexpr const char* name_of(Precision precision) {
  return precision == Precision::kDouble ? "double" : "single";
}

// An Assignment is a name=value on the command line.
struct Assignment {
  std::string name, value;
};

inline constexpr std::uint64_t kDefaultNcount = 1000000;
inline constexpr std::uint64_t kMostShards = 1000000;
inline constexpr int kMostThreadsPerBlock = 1024;

// An option that changes results also needs a line in results/recorded_options.cpp.
// A size of 0 leaves the choice to psim.
struct RunOptions {
  std::vector<Assignment> assignments;
  std::optional<std::uint64_t> ncount;  // The default is what mcset_ncount asks for, or kDefaultNcount.
  std::optional<std::uint64_t> resumed_ncount;  // A resumed run goes on to this; scripts still see ncount.
  std::uint64_t seed = 1;
  Backend backend = Backend::kAuto;
  Mode mode = Mode::kAuto;
  Precision precision = Precision::kDouble;
  int threads = 0;
  std::vector<int> gpus;  // Each entry gets a worker. An empty list means every visible card.
  int numgangs = 0;
  int vecsize = 0;
  std::uint64_t innerloop = 0;
  std::optional<bool> gravity;  // The default is the file's.
  bool split_auto = false;
  std::vector<std::string> aim;        // The rays are aimed at these monitors.
  double roulette = 0;                 // Rays below this share of the typical weight play Russian roulette.
  bool losses = false;                 // The run counts the rays and intensity that enter each component.
  std::vector<std::string> data_path;  // These folders are searched for data files.
  std::shared_ptr<DataCache> data_cache;      // Runs that share a cache read each file once between them.
  std::shared_ptr<SurveyCache> survey_cache;  // Short runs that share one may also share their cuts.
  kernel::Shard shard;
  bool common_random = false;      // All points of a sweep then have the same random numbers.
  std::uint64_t stream_point = 0;  // This index gives each point of a sweep its own random numbers.
};

}  // namespace psim
