#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace psim {

namespace cpu {
template <class T>
struct Batch;
template <class T>
struct Context;
}  // namespace cpu

// A component's struct from kernels/, filled in, in one precision.
template <class T>
struct KernelForm {
  std::string type;  // as CUDA source names it
  std::vector<std::byte> data;
  void (*trace_on_cpu)(const std::byte* data, cpu::Batch<T>&, cpu::Context<T>&) = nullptr;
};

// Of a component that takes source ray i from particle i of a file, and a repeat's number from its lineage.
struct Replay {
  std::uint64_t particles = 0;
  int repeats = 1;
};

// What a builder hands to the engines; see make_kernel.
struct Kernel {
  KernelForm<double> in_double;
  KernelForm<float> in_single;
  unsigned traits = 0;
  std::shared_ptr<const void> host{};  // what the data point to, in a kernel for the CPU alone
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

}  // namespace psim
