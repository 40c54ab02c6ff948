// Writes the CUDA source for a chain. The text follows from the instrument's structure alone: every value
// is in `data`, so that other parameters need no other kernel.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "lib/engine/worker.hpp"

namespace psim::gpu {

// The links between two fixed cuts share one kernel; each section among them is a launch of it.
struct KernelSpan {
  std::string name;
  int begin = 0, end = 0;
  int first_tally = 0, end_tally = 0;
  int shared_slots = 0;
  int most_threads = kMostThreadsPerBlock;  // The kernel is compiled for so many on each multiprocessor.
  bool lists_hits = false;  // Some of the tallies may be correlated: see kernels/gpu/scoring.hpp.
};

// Holds the bytes that must be uploaded to a variable of the module.
struct DataSymbol {
  std::string name;
  std::vector<std::byte> bytes;

  bool operator==(const DataSymbol&) const = default;
};

inline const std::vector<std::string> kNvrtcOptions = {"--std=c++20", "--device-as-default-execution-space"};

struct ChainSource {
  std::string text;
  std::vector<std::string> options;  // These are NVRTC's options, without the architecture.
  std::vector<DataSymbol> data;
  std::vector<KernelSpan> spans;
  std::size_t stack_bytes = 0;
  bool has_scripts = false;
};

// `shared_bytes` are what a block may use for tallies. They do not change the text.
ChainSource write_source(const Job& job, std::size_t shared_bytes);

}  // namespace psim::gpu
