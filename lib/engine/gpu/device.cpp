#include "lib/engine/gpu/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "lib/engine/gpu/library.hpp"
#include "lib/engine/gpu/visible_cards.hpp"

namespace psim::gpu {
namespace {

constexpr std::string_view kDriverLibrary = "libcuda.so.1";
constexpr int kCudaMajor = CUDA_VERSION / 1000;

// Returns an empty text for a fault that users cannot mend.
std::string_view remedy_for(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return "The card is full: see with nvidia-smi what else uses it. Choose another with --gpus, or use "
             "fewer bins.";
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return "Another process holds the card: see which with nvidia-smi. Wait for it, or choose another card "
             "with --gpus.";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "NVIDIA's driver library does not match its kernel module. After an update, restart the "
             "machine.";
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return "Take CUDA's compat folder off LD_LIBRARY_PATH, and update NVIDIA's driver.";
    case CUDA_ERROR_STUB_LIBRARY: return "Take CUDA's stubs folder off LD_LIBRARY_PATH.";
    case CUDA_ERROR_NO_DEVICE:
      return "See that nvidia-smi shows a card, and that CUDA_VISIBLE_DEVICES does not hide it.";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE:
      return "Update NVIDIA's driver, or build psim with the CUDA Toolkit of the version that nvidia-smi "
             "shows.";
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return "This card needs the driver's PTX compiler: install all of NVIDIA's driver and unset "
             "CUDA_DISABLE_PTX_JIT, or build psim with a newer CUDA Toolkit.";
    default: return "";
  }
}

// Drivers of any age have these functions, so an old driver is reported before a newer function is missed.
struct DriverStart : SharedLibrary {
  DriverStart() : SharedLibrary(std::string(kDriverLibrary), "Install NVIDIA's driver.") {
    if (const CUresult result = cuInit(0); result != CUDA_SUCCESS) {
      const std::string message = explain(result,
                                          "NVIDIA's driver does not start. If nvidia-smi fails too, restart "
                                          "the machine or install the driver again.");
      if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY) throw NoGpu(message);
      throw RunError(message);
    }
    int version = 0;
    check(cuDriverGetVersion(&version));
    if (version / 1000 >= kCudaMajor) return;
    throw RunError(fmt::format(
        "NVIDIA's driver is too old: it serves CUDA {}.{}, and this psim was built with CUDA {}. Update the "
        "driver{}.",
        version / 1000, version % 1000 / 10, kCudaMajor,
        version / 1000 >= 12 ? fmt::format(", or build psim with the CUDA Toolkit {}", version / 1000) : ""));
  }

  std::string explain(CUresult result, std::string_view usual_remedy) const {
    const char* text = nullptr;
    cuGetErrorString(result, &text);
    const std::string_view remedy = remedy_for(result).empty() ? usual_remedy : remedy_for(result);
    return fmt::format("CUDA reports: {} (error {}). {}", text != nullptr ? text : "an unknown error",
                       static_cast<int>(result), remedy);
  }

  void check(CUresult result) const {
    if (result != CUDA_SUCCESS)
      throw RunError(explain(result, "See whether nvidia-smi shows a fault.") +
                     " --backend cpu needs no GPU.");
  }

  PSIM_IMPORT(cuInit)
  PSIM_IMPORT(cuGetErrorString)
  PSIM_IMPORT(cuDriverGetVersion)
};

struct Driver : DriverStart {
  PSIM_IMPORT(cuDeviceGetCount)
  PSIM_IMPORT(cuDeviceGet)
  PSIM_IMPORT(cuDeviceGetName)
  PSIM_IMPORT(cuDeviceGetAttribute)
  PSIM_IMPORT(cuDeviceGetUuid_v2)
  PSIM_IMPORT(cuDevicePrimaryCtxRetain)
  PSIM_IMPORT(cuCtxSetCurrent)
  PSIM_IMPORT(cuCtxGetLimit)
  PSIM_IMPORT(cuCtxSetLimit)
  PSIM_IMPORT(cuStreamCreate)
  PSIM_IMPORT(cuStreamDestroy)
  PSIM_IMPORT(cuStreamSynchronize)
  PSIM_IMPORT(cuEventCreate)
  PSIM_IMPORT(cuEventDestroy)
  PSIM_IMPORT(cuEventRecord)
  PSIM_IMPORT(cuEventElapsedTime)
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

// Returns ten times the compute capability.
int capability_of(int ordinal) {
  return 10 * attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::string name_of_card(CUdevice device) {
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, device));
  return name.data();
}

// Returns a label such as "GPU 0 (NVIDIA H100)".
std::string label_of(int ordinal) {
  return fmt::format("GPU {} ({})", ordinal, name_of_card(device_at(ordinal)));
}

std::string fault_of(int ordinal) {
  // The kernels need Volta's __match_any_sync, and NVRTC 13 starts at Turing.
  constexpr int kVolta = 70, kOldest = kCudaMajor < 13 ? kVolta : 75;
  if (const int capability = capability_of(ordinal); capability < kOldest) {
    return fmt::format("{} is too old: its compute capability is {:.1f}, and this psim needs {:.1f}. {}",
                       label_of(ordinal), capability / 10.0, kOldest / 10.0,
                       capability < kVolta ? "Use a newer card." : "Build psim with the CUDA Toolkit 12.");
  }
  if (attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) != CU_COMPUTEMODE_PROHIBITED)
    return "";
  return label_of(ordinal) +
         " is in the compute mode 'Prohibited'. Use another card, or ask the machine's administrator.";
}

int count_devices() {
  int count = 0;
  try {
    check(driver().cuDeviceGetCount(&count));
  } catch (const LibraryError& error) {
    // A library that is there, but damaged, is named by its whole path.
    if (std::string_view(error.what()).starts_with(kDriverLibrary)) throw NoGpu(error.what());
    throw;
  }
  if (count == 0) throw NoGpu(driver().explain(CUDA_ERROR_NO_DEVICE, ""));
  return count;
}

}  // namespace

std::vector<VisibleCard> visible_cards() {
  std::vector<VisibleCard> cards;
  for (int ordinal = 0, count = count_devices(); ordinal < count; ++ordinal) {
    CUuuid uuid{};
    check(driver().cuDeviceGetUuid_v2(&uuid, device_at(ordinal)));
    cards.push_back(
        {fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<unsigned char, sizeof uuid>>(uuid), "")),
         fault_of(ordinal)});
  }
  return cards;
}

std::string architecture_of(int ordinal) {
  const char* forces_ptx = std::getenv("CUDA_FORCE_PTX_JIT");
  return fmt::format("{}_{}", forces_ptx != nullptr && *forces_ptx == '1' ? "compute" : "sm",
                     capability_of(ordinal));
}

std::size_t shared_bytes_for_a_block(int ordinal) {
  return attribute_of(device_at(ordinal), CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) *
         std::size_t{3} / 8;
}

// The context is never released: that is slow, and the next run in this process would only make it again.
Device::Device(int ordinal) : device_(device_at(ordinal)), name_(name_of_card(device_)) {
  if (const CUresult result = driver().cuDevicePrimaryCtxRetain(&context_, device_); result != CUDA_SUCCESS) {
    throw RunError(fmt::format("{} cannot be used now. {} --backend cpu needs no GPU.", label_of(ordinal),
                               driver().explain(result, remedy_for(CUDA_ERROR_DEVICE_UNAVAILABLE))));
  }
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
  check(driver().cuStreamSynchronize(stream_));  // The caller may then free `host`.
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

// Rounds to a few sizes, so that spare allocations fit.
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

std::shared_ptr<std::byte> Device::try_to_allocate(std::size_t bytes) const {
  CUdeviceptr address = 0;
  if (driver().cuMemAlloc(&address, std::max<std::size_t>(bytes, 1)) != CUDA_SUCCESS) return nullptr;
  return {static_cast<std::byte*>(pointer_to(address)), [context = context_](std::byte* memory) {
            driver().cuCtxSetCurrent(context);
            driver().cuMemFree(address_of(memory));
          }};
}

void Device::free_spares() const {
  for (const auto& spare : std::exchange(spares_, {})) driver().cuMemFree(address_of(spare.second));
}

Timestamp::Timestamp(const Device& device) {
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DEFAULT));
  event_.reset(event, [](CUevent own) { driver().cuEventDestroy(own); });
  check(driver().cuEventRecord(event, device.stream_));
}

double Timestamp::seconds_after(const Timestamp& earlier) const {
  float milliseconds = 0;
  check(driver().cuEventElapsedTime(&milliseconds, earlier.event_.get(), event_.get()));
  return 1e-3 * milliseconds;
}

Module::Module(const std::string& image) { check(driver().cuModuleLoadData(&module_, image.data())); }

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
