// Several readers share these limits. docs/limits.md lists all limits.
#pragma once

#include <cstddef>

namespace psim {

inline constexpr std::size_t kMegabyte = 1 << 20;
inline constexpr std::size_t kMostInstrumentMegabytes = 16;  // Included files count towards this.
inline constexpr std::size_t kMostDataMegabytes = 256;
inline constexpr int kMostComponents = 100000;

}  // namespace psim
