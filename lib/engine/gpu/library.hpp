// The CUDA driver and NVRTC are opened when first needed, so that psim starts fast and runs without them.
#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

#include "lib/base/error.hpp"

// cuda.h renames many functions with macros, which the second step lets expand.
#define PSIM_SYMBOL_NAME(function) #function
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared
#define PSIM_IMPORT(function) \
  decltype(&::function) function = find<decltype(&::function)>(PSIM_SYMBOL_NAME(function));
// NOLINTEND(bugprone-macro-parentheses)

namespace psim::gpu {

// The message starts with the name of the file at fault.
struct LibraryError : RunError {
  using RunError::RunError;
};

class SharedLibrary {
 protected:
  // `remedy` is a sentence to end the message, should the library or one of its functions be missing.
  SharedLibrary(const std::string& name, std::string remedy)
      : handle_(dlopen(name.c_str(), RTLD_LAZY)), remedy_(std::move(remedy)) {
    if (handle_ == nullptr) fail();
  }

  template <class Function>
  Function find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) fail();
    return reinterpret_cast<Function>(symbol);
  }

  void* handle() const { return handle_; }

 private:
  [[noreturn]] void fail() const { throw LibraryError(dlerror() + (". " + remedy_)); }

  void* handle_;
  std::string remedy_;
};

}  // namespace psim::gpu
