// The limits that several readers share. docs/limits.md lists all of them.
#pragma once

#include <cstddef>

namespace psim {

inline constexpr std::size_t kMegabyte = 1 << 20;
inline constexpr std::size_t kMostInstrumentMegabytes = 16;  // with all that it includes
inline constexpr std::size_t kMostDataMegabytes = 256;
inline constexpr int kMostComponents = 100000;

}  // namespace psim
