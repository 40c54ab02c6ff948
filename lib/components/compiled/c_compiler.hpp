// This calls the machine's C compiler, which is $CC or cc, through the cache.
#pragma once

#include <string>
#include <vector>

#include "lib/components/compiled/definition.hpp"

namespace psim::compiled {

// The compiler is missing, or has refused the code.
struct CompileError : InputError {
  using InputError::InputError;
};

struct Flags {
  std::string resources;  // This is the folder of McStas or McXtrace, or is empty.
  std::vector<std::string> compiling, linking;
  std::string library;  // This names a library that is linked besides C's own, if there is one.
  script::Source
      unsafe_library;  // This names one that may keep a state of its own, which all threads would share.
};

// Expands what McStas expands in a DEPENDENCY, such as GETPATH(data) within its folder of resources.
std::string expand_dependency(std::string text, const Location& where, const std::string& resources);

// Reads the texts of DEPENDENCY. A flag that could make the compiler start another program is left out.
Flags flags_from(const Code& dependencies, Particle particle);

// Returns the bytes of a shared library, which exports psim_exported.
std::string compile_library(const std::string& source, const Flags& flags);

// Returns the source with its macros expanded and its directives carried out. System headers count as empty.
std::string preprocess(const std::string& source, const Flags& flags);

}  // namespace psim::compiled
