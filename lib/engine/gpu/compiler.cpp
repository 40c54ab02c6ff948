#include "lib/engine/gpu/compiler.hpp"

#include <cuda.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>

#include "lib/base/kernel_headers.hpp"
#include "lib/engine/gpu/delayed_free.hpp"
#include "lib/engine/gpu/library.hpp"

namespace psim::gpu {
namespace {

struct Nvrtc : SharedLibrary {
  Nvrtc()
      : SharedLibrary(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000),
                      "Put the CUDA Toolkit's libraries on LD_LIBRARY_PATH, or use --backend cpu.") {
    delay_frees_of(handle());
  }

  PSIM_IMPORT(nvrtcGetErrorString)
  PSIM_IMPORT(nvrtcCreateProgram)
  PSIM_IMPORT(nvrtcDestroyProgram)
  PSIM_IMPORT(nvrtcCompileProgram)
  PSIM_IMPORT(nvrtcGetProgramLogSize)
  PSIM_IMPORT(nvrtcGetProgramLog)
  PSIM_IMPORT(nvrtcGetCUBINSize)
  PSIM_IMPORT(nvrtcGetCUBIN)
  PSIM_IMPORT(nvrtcGetPTXSize)
  PSIM_IMPORT(nvrtcGetPTX)
  PSIM_IMPORT(nvrtcGetNumSupportedArchs)
  PSIM_IMPORT(nvrtcGetSupportedArchs)

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS)
      throw RunError(fmt::format("NVRTC reports: {}", nvrtcGetErrorString(result)));
  }

  // A card that NVRTC does not know gets the PTX of the nearest older one, which its driver compiles.
  std::string target_for(const std::string& architecture) const {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(count);  // NVRTC lists them in ascending order.
    check(nvrtcGetSupportedArchs(known.data()));
    const int capability = std::stoi(architecture.substr(architecture.find('_') + 1));
    const auto newer = std::upper_bound(known.begin(), known.end(), capability);
    if (newer == known.begin()) {
      throw RunError(
          fmt::format("the GPU is too old: its compute capability is {:.1f}, and this NVRTC needs {:.1f}. "
                      "Build psim with an older CUDA Toolkit, or use --backend cpu.",
                      capability / 10.0, known.at(0) / 10.0));
    }
    return newer[-1] == capability ? architecture : fmt::format("compute_{}", newer[-1]);
  }
};

}  // namespace

std::string compile(const ChainSource& source, const std::string& architecture) {
  static const Nvrtc nvrtc;
  const std::string target = nvrtc.target_for(architecture);
  std::vector<const char*> paths;
  std::vector<const char*> texts;
  for (const KernelHeader& header : kernel_headers()) {
    paths.push_back(header.path);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&program, source.text.c_str(), "chain.cu",
                                       static_cast<int>(paths.size()), texts.data(), paths.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&program,
                                                                                 nvrtc.nvrtcDestroyProgram);

  const std::string target_option = "--gpu-architecture=" + target;
  std::vector<const char*> options = {target_option.c_str()};
  for (const std::string& option : source.options) options.push_back(option.c_str());
  // So many threads then share the kernels of a funnel. The number is fixed, since the code may depend on it.
  if (CUDA_VERSION >= 13000)
    options.insert(options.end(), {"--split-compile=8", "--ptxas-options=--split-compile=8"});
  std::size_t size = 0;
  if (nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
    nvrtc.check(nvrtc.nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    nvrtc.check(nvrtc.nvrtcGetProgramLog(program, log.data()));
    throw RunError(
        fmt::format("the GPU kernel did not compile for {}; --backend cpu needs none. NVRTC says:\n{}",
                    target, log.c_str()));
  }
  const bool is_ptx = target.starts_with("compute_");
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size));
  std::string image(size, '\0');
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, image.data()));
  return image;
}

std::string compile_cached(const ChainSource& source, const std::string& architecture,
                           const std::string& folder) {
  const std::string key = fmt::format("{} {} {} {}\n{}", CUDA_VERSION, architecture,
                                      fmt::join(source.options, " "), kernel_headers_digest(), source.text);
  return cached(
      key, ".kernel", [&] { return compile(source, architecture); }, folder);
}

}  // namespace psim::gpu
