// A stand-in for libcuda.so.1 whose kernels do nothing, and whose memory reads as zeros. Variables set it up:
//   MOCK_CARDS         the cards' compute capabilities, as in "61,90"
//   MOCK_VERSION       the driver's version of CUDA, as in 12040
//   MOCK_COMPUTE_MODE  a CUcomputemode
//   MOCK_INIT, MOCK_CONTEXT, MOCK_ALLOC, MOCK_LOAD   the CUresult of that step
// It notes each context and each module in the file driver.log.
#include <cuda.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

int setting(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : usual;
}

CUresult outcome(const char* name) { return static_cast<CUresult>(setting(name, CUDA_SUCCESS)); }

std::vector<int> capabilities() {
  const char* text = std::getenv("MOCK_CARDS");
  std::istringstream list(text != nullptr ? text : "90");
  std::vector<int> cards;
  for (std::string card; std::getline(list, card, ',');) cards.push_back(std::stoi(card));
  return cards;
}

void note(const std::string& line) { std::ofstream("driver.log", std::ios::app) << line + '\n'; }

template <class Target, class Value>
CUresult answer(Target* target, Value value) {
  *target = value;
  return CUDA_SUCCESS;
}

constexpr CUdeviceptr kAddress = 1 << 20;

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return outcome("MOCK_INIT"); }
CUresult cuDriverGetVersion(int* version) { return answer(version, setting("MOCK_VERSION", CUDA_VERSION)); }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, "a mock fault"); }
CUresult cuDeviceGetCount(int* count) { return answer(count, static_cast<int>(capabilities().size())); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }

CUresult cuDeviceGetName(char* name, int length, CUdevice /*device*/) {
  std::strncpy(name, "Mock", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return answer(uuid, CUuuid{{static_cast<char>(device)}});
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, capabilities().at(device) / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, capabilities().at(device) % 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return answer(value, setting("MOCK_COMPUTE_MODE", CU_COMPUTEMODE_DEFAULT));
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return answer(value, 65536);
    default: return answer(value, 1);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice device) {
  note("context on " + std::to_string(device));
  return outcome("MOCK_CONTEXT");
}

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* image) {
  const std::string_view text = static_cast<const char*>(image);
  const std::size_t target = text.find(".target");
  note(target == std::string_view::npos
           ? "cubin"
           : "PTX " + std::string(text.substr(target, text.find('\n', target) - target)));
  return outcome("MOCK_LOAD");
}

CUresult cuMemGetInfo(size_t* free, size_t* total) { return answer(free, *total = 1 << 30); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t /*bytes*/) {
  *address = kAddress;
  return outcome("MOCK_ALLOC");
}

CUresult cuMemcpyDtoHAsync(void* host, CUdeviceptr /*source*/, size_t bytes, CUstream /*stream*/) {
  std::fill_n(static_cast<char*>(host), bytes, 0);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t* value, CUlimit /*limit*/) { return answer(value, 1024); }
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule, const char*) {
  return answer(address, kAddress);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  return answer(blocks, 1);
}

// NVRTC asks for the driver's own cache.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit, size_t) { return CUDA_SUCCESS; }
CUresult cuStreamCreate(CUstream*, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuMemFree(CUdeviceptr) { return CUDA_SUCCESS; }
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void*, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char*) { return CUDA_SUCCESS; }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream, void**, void**) {
  return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent*, unsigned) { return CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent) { return CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_SUCCESS; }
CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_SUCCESS; }
