#pragma once

#include <span>
#include <string_view>

namespace psim::gpu {

struct KernelHeader {
  const char* path;  // as an #include names it
  const char* text;
};

// Every header of kernels/, embedded by the build.
std::span<const KernelHeader> kernel_headers();

// A checksum of them all.
std::string_view kernel_headers_digest();

}  // namespace psim::gpu
