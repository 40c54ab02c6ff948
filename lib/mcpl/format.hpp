// What reading and writing MCPL files have in common.
#pragma once

#include <mcpl.h>

#include <stdexcept>
#include <string_view>

#include "kernels/core/neutron.hpp"

namespace psim::mcpl {

inline constexpr int kNeutronCode = 2112;

// MCPL's units are cm, ms and MeV.
inline constexpr double kLengthUnit = 1e-2;
inline constexpr double kTimeUnit = 1e-3;
inline constexpr double kFileEnergyPerSpeed2 = kernel::kEnergyPerSpeed2 * 1e-9;

// MCPL 2 keeps sums in comments, with the number in 24 characters. MCPL 1 has no calls for them.
inline constexpr std::string_view kDivisorComment = "stat:sum:initial_ray_count:";

struct LibraryError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library would end the process. Its handler may not return.
inline void make_library_throw() {
  [[maybe_unused]] static const bool is_set = [] {
    mcpl_set_error_handler([](const char* message) { throw LibraryError(message); });
    return true;
  }();
}

}  // namespace psim::mcpl
