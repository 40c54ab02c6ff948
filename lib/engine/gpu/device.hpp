// This file wraps the part of CUDA's driver API that psim uses. Failures are RunErrors.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace psim::gpu {

// Returns NVRTC's name, such as "sm_90", or "compute_90" if $CUDA_FORCE_PTX_JIT asks for PTX.
std::string architecture_of(int ordinal);

// Returns the shared memory that each of two blocks can have, with some left over for the cache.
std::size_t shared_bytes_for_a_block(int ordinal);

class Device;

struct ReturnToDevice {
  const Device* device = nullptr;
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

// The host must not touch the elements of a DeviceArray.
template <class Element>
using DeviceArray = std::unique_ptr<Element[], ReturnToDevice>;

// A Device is one card and a stream on it. All work is queued on that stream, in order.
class Device {
 public:
  explicit Device(int ordinal);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Each thread must call this before it uses the device or its memory.
  void enter() const;

  const std::string& name() const { return name_; }
  int multiprocessors() const;
  // Returns the memory that was free when the Device was made.
  std::size_t free_bytes() const { return free_bytes_; }
  // Reserves a stack for each thread that the card can hold, perhaps gigabytes in all, until the Device ends.
  void reserve_stack(std::size_t bytes) const;

  // Memory that is returned is kept for the next request of its size, since CUDA takes milliseconds to give
  // it. So it may hold anything.
  template <class Element>
  DeviceArray<Element> allocate(std::size_t count) const {
    const std::size_t bytes = rounded_size(count * sizeof(Element));
    return DeviceArray<Element>(static_cast<Element*>(allocate_bytes(bytes)), {this, bytes});
  }

  // This memory is freed for good, and may outlive the Device. Returns null if the card has too little left.
  std::shared_ptr<std::byte> try_to_allocate(std::size_t bytes) const;

  void zero(void* target, std::size_t bytes) const;
  void copy(void* target, const void* source, std::size_t bytes) const;
  void upload(void* target, const void* host, std::size_t bytes) const;
  // Waits for all earlier work.
  void download(void* host, const void* source, std::size_t bytes) const;
  void launch(CUfunction kernel, int blocks, int threads, std::size_t shared_bytes, void* argument) const;

 private:
  friend ReturnToDevice;
  friend class Timestamp;
  static std::size_t rounded_size(std::size_t bytes);
  void* allocate_bytes(std::size_t bytes) const;
  void free_spares() const;

  CUdevice device_ = 0;
  std::string name_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::size_t free_bytes_ = 0;
  mutable std::optional<std::size_t> former_stack_bytes_;
  mutable std::multimap<std::size_t, void*> spares_;
};

// A timestamp is the moment at which a device finishes the work that it has been given so far.
class Timestamp {
 public:
  explicit Timestamp(const Device& device);
  // Both moments must have passed.
  double seconds_after(const Timestamp& earlier) const;

 private:
  std::shared_ptr<CUevent_st> event_;
};

class Module {
 public:
  // The image is a cubin or PTX.
  explicit Module(const std::string& image);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  CUfunction kernel(const std::string& name) const;
  void* symbol(const char* name) const;

 private:
  CUmodule module_ = nullptr;
};

// This call also allows the kernel that much shared memory.
int blocks_per_multiprocessor(CUfunction kernel, int threads, std::size_t shared_bytes);

}  // namespace psim::gpu
