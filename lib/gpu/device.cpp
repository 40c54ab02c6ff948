#include "lib/gpu/device.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "lib/gpu/library.hpp"

namespace psim::gpu {
namespace {

struct Driver : SharedLibrary {
  Driver() : SharedLibrary("libcuda.so.1") { check(cuInit(0)); }

  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      throw RunError("the GPU is out of memory. Use fewer bins, a card that is less busy, or --backend cpu.");
    }
    const char* text = "an unknown error";
    cuGetErrorString(result, &text);
    throw RunError(fmt::format("CUDA reports: {}", text != nullptr ? text : "an unknown error"));
  }

  PSIM_IMPORT(cuInit)
  PSIM_IMPORT(cuGetErrorString)
  PSIM_IMPORT(cuDeviceGetCount)
  PSIM_IMPORT(cuDeviceGet)
  PSIM_IMPORT(cuDeviceGetAttribute)
  PSIM_IMPORT(cuDeviceGetUuid_v2)
  PSIM_IMPORT(cuDevicePrimaryCtxRetain)
  PSIM_IMPORT(cuCtxSetCurrent)
  PSIM_IMPORT(cuCtxGetLimit)
  PSIM_IMPORT(cuCtxSetLimit)
  PSIM_IMPORT(cuStreamCreate)
  PSIM_IMPORT(cuStreamDestroy)
  PSIM_IMPORT(cuStreamSynchronize)
  PSIM_IMPORT(cuMemGetInfo)
  PSIM_IMPORT(cuMemAlloc)
  PSIM_IMPORT(cuMemFree)
  PSIM_IMPORT(cuMemsetD8Async)
  PSIM_IMPORT(cuMemcpyDtoDAsync)
  PSIM_IMPORT(cuMemcpyHtoDAsync)
  PSIM_IMPORT(cuMemcpyDtoHAsync)
  PSIM_IMPORT(cuModuleLoadData)
  PSIM_IMPORT(cuModuleUnload)
  PSIM_IMPORT(cuModuleGetFunction)
  PSIM_IMPORT(cuModuleGetGlobal)

  PSIM_IMPORT(cuFuncSetAttribute)
  PSIM_IMPORT(cuOccupancyMaxActiveBlocksPerMultiprocessor)
  PSIM_IMPORT(cuLaunchKernel)
};

const Driver& driver() {
  static const Driver instance;
  return instance;
}

void check(CUresult result) { driver().check(result); }

CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

void* pointer_to(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): the driver API's convention
}

CUdevice device_at(int ordinal) {
  CUdevice device = 0;
  check(driver().cuDeviceGet(&device, ordinal));
  return device;
}

int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, attribute, device));
  return value;
}

}  // namespace

int count_devices() {
  int count = 0;
  check(driver().cuDeviceGetCount(&count));
  return count;
}

std::string architecture_of(int ordinal) {
  return fmt::format("sm_{}{}",
                     attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                     attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

std::size_t shared_bytes_for_a_block(int ordinal) {
  return attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) *
         std::size_t{3} / 8;
}

std::string identity_of(int ordinal) {
  CUuuid uuid{};
  check(driver().cuDeviceGetUuid_v2(&uuid, device_at(ordinal)));
  return {uuid.bytes, sizeof uuid.bytes};
}

// The context is never released: that is slow, and the next run in this process would only make it again.
Device::Device(int ordinal) : device_(device_at(ordinal)) {
  check(driver().cuDevicePrimaryCtxRetain(&context_, device_));
  enter();
  check(driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
  std::size_t total = 0;
  check(driver().cuMemGetInfo(&free_bytes_, &total));
}

Device::~Device() {
  driver().cuCtxSetCurrent(context_);
  free_spares();
  if (former_stack_bytes_) driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, *former_stack_bytes_);
  driver().cuStreamDestroy(stream_);
}

void Device::enter() const { check(driver().cuCtxSetCurrent(context_)); }

int Device::multiprocessors() const {
  return attribute_of(device_, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

void Device::reserve_stack(std::size_t bytes) const {
  std::size_t present = 0;
  check(driver().cuCtxGetLimit(&present, CU_LIMIT_STACK_SIZE));
  if (bytes <= present) return;
  check(driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes));
  if (!former_stack_bytes_) former_stack_bytes_ = present;
}

void Device::zero(void* target, std::size_t bytes) const {
  if (bytes > 0) check(driver().cuMemsetD8Async(address_of(target), 0, bytes, stream_));
}

void Device::copy(void* target, const void* source, std::size_t bytes) const {
  if (bytes > 0) check(driver().cuMemcpyDtoDAsync(address_of(target), address_of(source), bytes, stream_));
}

void Device::upload(void* target, const void* host, std::size_t bytes) const {
  if (bytes > 0) check(driver().cuMemcpyHtoDAsync(address_of(target), host, bytes, stream_));
  check(driver().cuStreamSynchronize(stream_));  // so that the caller may free `host`
}

void Device::download(void* host, const void* source, std::size_t bytes) const {
  if (bytes > 0) check(driver().cuMemcpyDtoHAsync(host, address_of(source), bytes, stream_));
  check(driver().cuStreamSynchronize(stream_));
}

void Device::launch(CUfunction kernel, int blocks, int threads, std::size_t shared_bytes,
                    void* argument) const {
  check(driver().cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, stream_, &argument,
                                nullptr));
}

void ReturnToDevice::operator()(void* memory) const { device->spares_.emplace(bytes, memory); }

// Few sizes, so that spares fit.
std::size_t Device::rounded_size(std::size_t bytes) {
  constexpr std::size_t kStep = std::size_t{1} << 25;
  return bytes == 0 ? 0 : bytes < kStep ? std::bit_ceil(bytes) : (bytes + kStep - 1) / kStep * kStep;
}

void* Device::allocate_bytes(std::size_t bytes) const {
  if (bytes == 0) return nullptr;
  if (const auto spare = spares_.find(bytes); spare != spares_.end()) return spares_.extract(spare).mapped();
  CUdeviceptr address = 0;
  if (driver().cuMemAlloc(&address, bytes) != CUDA_SUCCESS) {
    free_spares();
    check(driver().cuMemAlloc(&address, bytes));
  }
  return pointer_to(address);
}

void Device::free_spares() const {
  for (const auto& spare : std::exchange(spares_, {})) driver().cuMemFree(address_of(spare.second));
}

Module::Module(const std::string& cubin) { check(driver().cuModuleLoadData(&module_, cubin.data())); }

Module::~Module() { driver().cuModuleUnload(module_); }

CUfunction Module::kernel(const std::string& name) const {
  CUfunction function = nullptr;
  check(driver().cuModuleGetFunction(&function, module_, name.c_str()));
  return function;
}

void* Module::symbol(const char* name) const {
  CUdeviceptr address = 0;
  check(driver().cuModuleGetGlobal(&address, nullptr, module_, name));
  return pointer_to(address);
}

int blocks_per_multiprocessor(CUfunction kernel, int threads, std::size_t shared_bytes) {
  check(driver().cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(shared_bytes)));
  int blocks = 0;
  check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
  return blocks;
}

}  // namespace psim::gpu
