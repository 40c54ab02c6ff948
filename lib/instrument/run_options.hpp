#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/engine/shard.hpp"

namespace psim {

class DataCache;

enum class Backend { kAuto, kCpu, kGpu };
enum class Mode { kAuto, kFused, kFunnel };
enum class Precision { kDouble, kSingle };

// As users type them.
constexpr const char* name_of(Backend backend) {
  return backend == Backend::kAuto ? "auto" : backend == Backend::kCpu ? "cpu" : "gpu";
}
constexpr const char* name_of(Mode mode) {
  return mode == Mode::kAuto ? "auto" : mode == Mode::kFused ? "fused" : "funnel";
}
constexpr const char* name_of(Precision precision) {
  return precision == Precision::kDouble ? "double" : "single";
}

// name=value on the command line.
struct Assignment {
  std::string name, value;
};

inline constexpr std::uint64_t kDefaultNcount = 1000000;
inline constexpr std::uint64_t kMostShards = 1000000;
inline constexpr int kMostThreadsPerBlock = 1024;

// How to run an instrument. An option that changes results also needs a line in results/recorded_options.cpp.
// A size of 0 leaves the choice to psim.
struct RunOptions {
  std::vector<Assignment> assignments;
  std::optional<std::uint64_t> ncount;          // otherwise what mcset_ncount asks for, or kDefaultNcount
  std::optional<std::uint64_t> resumed_ncount;  // what a resumed run goes on to; scripts see the above
  std::uint64_t seed = 1;
  Backend backend = Backend::kAuto;
  Mode mode = Mode::kAuto;
  Precision precision = Precision::kDouble;
  int threads = 0;
  std::vector<int> gpus;  // one worker for each entry; none means every visible card
  int numgangs = 0;
  int vecsize = 0;
  std::uint64_t innerloop = 0;
  std::optional<bool> gravity;  // otherwise the file's
  bool split_auto = false;
  double roulette = 0;                    // the share of the typical weight below which rays play
  bool losses = false;                    // count the rays and intensity that enter each component
  std::vector<std::string> data_path;     // folders with data files
  std::shared_ptr<DataCache> data_cache;  // for runs that should read each file once between them
  kernel::Shard shard;
  bool common_random = false;      // All points of a sweep then have the same random numbers.
  std::uint64_t stream_point = 0;  // each point of a sweep has random numbers of its own
};

}  // namespace psim
