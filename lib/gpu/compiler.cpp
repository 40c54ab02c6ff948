#include "lib/gpu/compiler.hpp"

#include <cuda.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "lib/base/atomic_file.hpp"
#include "lib/base/sha256.hpp"
#include "lib/gpu/kernel_headers.hpp"
#include "lib/gpu/library.hpp"

namespace psim::gpu {
namespace {

struct Nvrtc : SharedLibrary {
  Nvrtc()
      : SharedLibrary(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000),
                      ". Put the CUDA Toolkit's libraries on LD_LIBRARY_PATH, or use --backend cpu.") {}

  PSIM_IMPORT(nvrtcGetErrorString)
  PSIM_IMPORT(nvrtcCreateProgram)
  PSIM_IMPORT(nvrtcDestroyProgram)
  PSIM_IMPORT(nvrtcCompileProgram)
  PSIM_IMPORT(nvrtcGetProgramLogSize)
  PSIM_IMPORT(nvrtcGetProgramLog)
  PSIM_IMPORT(nvrtcGetCUBINSize)
  PSIM_IMPORT(nvrtcGetCUBIN)
};

// An entry is the cubin's checksum, then the cubin.
std::string read_entry(const std::string& path) {
  constexpr std::size_t kChecksumLength = 64;
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  if (entry.size() <= kChecksumLength) return "";
  std::string cubin = entry.substr(kChecksumLength);
  return entry.starts_with(sha256(cubin)) ? cubin : "";
}

void write_entry(const std::string& path, const std::string& cubin) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  AtomicFile file(path);
  if (!(std::ofstream(file.temporary_path(), std::ios::binary) << sha256(cubin) << cubin << std::flush))
    throw_write_error(path);
  file.commit();
}

}  // namespace

std::string compile(const ChainSource& source, const std::string& architecture) {
  static const Nvrtc nvrtc;
  const auto check = [](nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
      throw RunError(fmt::format("NVRTC reports: {}", nvrtc.nvrtcGetErrorString(result)));
  };
  std::vector<const char*> paths;
  std::vector<const char*> texts;
  for (const KernelHeader& header : kernel_headers()) {
    paths.push_back(header.path);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtc.nvrtcCreateProgram(&program, source.text.c_str(), "chain.cu", static_cast<int>(paths.size()),
                                 texts.data(), paths.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&program,
                                                                                 nvrtc.nvrtcDestroyProgram);

  const std::string target = "--gpu-architecture=" + architecture;
  std::vector<const char*> options = {target.c_str()};
  for (const std::string& option : source.options) options.push_back(option.c_str());
  std::size_t size = 0;
  if (nvrtc.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
    check(nvrtc.nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check(nvrtc.nvrtcGetProgramLog(program, log.data()));
    throw RunError(
        fmt::format("the GPU kernel did not compile for {}; --backend cpu needs none. NVRTC says:\n{}",
                    architecture, log.c_str()));
  }
  check(nvrtc.nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, '\0');
  check(nvrtc.nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

std::string cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"PSIM_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/psim"}, {"HOME", "/.cache/psim"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      return std::string(value) + below;
  }
  return ".psim-cache";
}

std::string compile_cached(const ChainSource& source, const std::string& architecture,
                           const std::string& folder) {
  const std::string key = fmt::format("{} {} {} {}\n{}", CUDA_VERSION, architecture,
                                      fmt::join(source.options, " "), kernel_headers_digest(), source.text);
  const std::string path = fmt::format("{}/{}.kernel", folder, sha256(key));
  std::string cubin = read_entry(path);
  if (!cubin.empty()) return cubin;
  cubin = compile(source, architecture);
  try {
    write_entry(path, cubin);
  } catch (const std::runtime_error& error) {
    warn({}, fmt::format("the kernel cannot be cached; set PSIM_CACHE_DIR to a folder that you can write. {}",
                         error.what()));
  }
  return cubin;
}

}  // namespace psim::gpu
