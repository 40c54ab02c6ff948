// Writes the CUDA source for a chain. The text follows from the instrument's structure alone: every value
// is in `data`, so that other parameters need no other kernel.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "lib/engine/tracer.hpp"

namespace psim::gpu {

// The links between two fixed cuts share one kernel; each section among them is a launch of it.
struct KernelSpan {
  std::string name;
  int begin = 0, end = 0;
  int first_tally = 0, end_tally = 0;
  int shared_slots = 0;
};

struct ChainSource {
  std::string text;
  std::vector<std::string> options;  // for NVRTC, less the architecture
  std::vector<std::byte> data;       // for the symbol kDataSymbol
  std::vector<KernelSpan> spans;
  std::size_t stack_bytes = 0;
  bool has_scripts = false;
};

inline constexpr const char* kDataSymbol = "chain_data";

ChainSource write_source(const Job& job);

}  // namespace psim::gpu
