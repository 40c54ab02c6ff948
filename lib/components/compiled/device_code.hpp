#pragma once

#include <string>

#include "lib/components/compiled/program.hpp"

namespace psim::compiled {

struct DeviceCode {
  std::string type, source;  // The source is CUDA, and defines the kernel of that type.
  std::string refusal;       // This says why the class cannot run on a GPU, as far as its text shows.
};

// Turns the C that a class's rays can reach into C++ for a GPU: see kernels/compiled/device.hpp.
DeviceCode device_code_of(const Program& program, const Class& one, long component_bytes);

}  // namespace psim::compiled
