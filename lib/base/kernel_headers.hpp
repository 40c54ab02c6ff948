#pragma once

#include <span>
#include <string_view>

namespace psim {

struct KernelHeader {
  const char* path;  // The path is as an #include names it.
  const char* text;
};

// Returns every header of kernels/, which the build embeds.
std::span<const KernelHeader> kernel_headers();

// Returns a checksum of all those headers.
std::string_view kernel_headers_digest();

}  // namespace psim
