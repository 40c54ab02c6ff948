#include "tests/script/host_compiler.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

namespace psim::script {

HostLibrary::HostLibrary(const std::string& compiler, const std::string& text) {
  static int built = 0;
  const std::string path = fmt::format("{}psim_script_{}_{}.so", testing::TempDir(), getpid(), ++built);
  const std::string command =
      fmt::format("{} -w -fwrapv -ffp-contract=off -shared -fPIC - -lm -o '{}'", compiler, path);
  FILE* input = popen(command.c_str(), "w");
  std::fputs(text.c_str(), input);
  if (pclose(input) != 0) throw std::runtime_error("failed: " + command);
  void* handle = dlopen(path.c_str(), RTLD_NOW);
  std::remove(path.c_str());
  if (handle == nullptr) throw std::runtime_error(dlerror());
  handle_.reset(handle, dlclose);
}

void* HostLibrary::symbol(const std::string& name) const { return dlsym(handle_.get(), name.c_str()); }

}  // namespace psim::script
