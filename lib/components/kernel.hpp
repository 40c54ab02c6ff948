#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/ray.hpp"

namespace psim {

namespace cpu {
template <class T>
struct Batch;
template <class T>
struct Context;
}  // namespace cpu

// A KernelForm is a component's struct from kernels/, filled in, in one precision.
template <class T>
struct KernelForm {
  std::string type;  // This is the struct's name in CUDA source.
  std::vector<std::byte> data;
  void (*trace_on_cpu)(const std::byte* data, cpu::Batch<T>&, cpu::Context<T>&) = nullptr;
  // An external field has this in place of trace_on_cpu.
  void (*act_on_cpu)(const std::byte* data, kernel::Ray<T>&, const kernel::FlightMark<T>&,
                     const cpu::Context<T>&) = nullptr;
};

// A Replay describes a component that reads a file of particles. Source ray i stands for the i-th source ray
// that left particles in the file, and its lineage says which of them a copy is, and which repeat.
struct Replay {
  std::uint64_t rays = 0;
  double emitted = 0;  // This has the same meaning as in ReplayedRays.
  double most_copies = 1;
  // This is empty if all rays have most_copies.
  std::function<std::uint32_t(std::uint64_t source)> copies_of{};
};

// A builder hands this to the engines: see make_kernel.
struct Kernel {
  KernelForm<double> in_double;
  KernelForm<float> in_single;
  unsigned traits = 0;
  std::string source{};                // This CUDA text defines the struct, or includes the header that does.
  std::shared_ptr<const void> host{};  // In a kernel for the CPU alone, the data point to this.
  Replay replay{};

  template <class T>
  const KernelForm<T>& form() const {
    if constexpr (sizeof(T) == sizeof(double)) {
      return in_double;
    } else {
      return in_single;
    }
  }
};

// NVRTC knows a header of kernels/ by its path within the project, wherever that was built.
inline std::string include_line_for(std::string_view header) {
  return "#include \"" + std::string(header.substr(header.rfind("kernels/"))) + '"';
}

}  // namespace psim
