// These functions make the text of a script's printf, and the messages of its faults.
#pragma once

#include <span>
#include <string>

#include "kernels/script/environment.hpp"
#include "kernels/script/memory.hpp"
#include "lib/base/error.hpp"

namespace psim::script {

struct Printed {
  kernel::PrintedKind kind;
  kernel::Cell value;
  std::string text;  // Only a string has a text.
};

// The first argument is the format. Throws std::invalid_argument if the rest do not suit it.
std::string format_like_printf(std::span<const Printed> arguments);

// Returns a pointer's string, which must end inside its object, or "(null)".
std::string read_string(const kernel::ScriptMemory& memory, kernel::Cell pointer);

std::string describe(kernel::ScriptFault fault, kernel::Cell detail);

// Says why a ray may not read a variable that other rays set, and that it has not set itself.
std::string describe_unset_read(const std::string& variable);

}  // namespace psim::script
