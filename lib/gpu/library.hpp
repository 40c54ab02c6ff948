// The CUDA driver and NVRTC are opened when first needed, so that psim starts fast and runs without them.
#pragma once

#include <dlfcn.h>

#include <string>

#include "lib/base/error.hpp"

// cuda.h renames many functions with macros, which the second step lets expand.
#define PSIM_SYMBOL_NAME(function) #function
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared
#define PSIM_IMPORT(function) \
  decltype(&::function) function = find<decltype(&::function)>(PSIM_SYMBOL_NAME(function));
// NOLINTEND(bugprone-macro-parentheses)

namespace psim::gpu {

class SharedLibrary {
 protected:
  explicit SharedLibrary(const std::string& name, const std::string& remedy = "")
      : handle_(dlopen(name.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) throw RunError(dlerror() + remedy);
  }

  template <class Function>
  Function find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) throw RunError(dlerror());
    return reinterpret_cast<Function>(symbol);
  }

 private:
  void* handle_;
};

}  // namespace psim::gpu
