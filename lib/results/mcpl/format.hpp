// This file holds what the reader and the writer of MCPL files have in common.
#pragma once

#include <mcpl.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "kernels/core/neutron.hpp"
#include "kernels/core/photon.hpp"

namespace psim::mcpl {

inline constexpr int kNeutronCode = 2112, kPhotonCode = 22;

// MCPL's units are cm, ms and MeV.
inline constexpr double kLengthUnit = 1e-2;
inline constexpr double kTimeUnit = 1e-3;
inline constexpr double kFileEnergyPerSpeed2 = kernel::kEnergyPerSpeed2 * 1e-9;
inline constexpr double kFileEnergyPerWavenumber = kernel::kEnergyPerWavenumber * 1e-3;

// MCPL 2 merges files whose headers differ only in comments of this form, and adds up their numbers. Each has
// 24 characters, and is -1 where it is unknown. MCPL 1 has no calls for them.
inline constexpr std::string_view kDivisorSum = "stat:sum:initial_ray_count:";
inline constexpr std::string_view kNcountSum = "stat:sum:psim_ncount:";
// This counts from the first source, through any earlier files.
inline constexpr std::string_view kEmittedSum = "stat:sum:psim_rays_emitted:";
inline constexpr std::string_view kRaysSum = "stat:sum:psim_rays_in_file:";
inline constexpr std::string_view kNegativeFlagsSum = "stat:sum:psim_negative_userflags:";
inline constexpr std::string_view kOriginSum = "stat:sum:psim_origin:";

inline constexpr std::string_view kComponentComment = "component: ";
inline constexpr std::string_view kFlagsComment = "userflags: ";
inline constexpr std::string_view kUservarComment = "userflags from uservar: ";
inline constexpr std::string_view kIntensitiesComment =
    "weights are the intensities of one run, and initial_ray_count counts the runs";
inline constexpr std::string_view kMarksComment =
    "a particle whose time has an odd last bit has the same source ray as the one before";
// The files of psim 0.1 have these two comments.
inline constexpr std::string_view kOldNcountComment = "weights divided by source rays: ";
inline constexpr std::string_view kOldOriginComment = "source rays: ";

// MCPL has no field for a particle's source ray but the user's own flags, and a table in the header would
// keep files from merging. So the last bit of the stored time tells whether a particle follows one of the
// same ray.
template <class Real>
struct TimeMark {
  using Bits = std::conditional_t<sizeof(Real) == sizeof(double), std::uint64_t, std::uint32_t>;
  // This stands for a time of 0, whose odd neighbour is denormal and may be flushed.
  static constexpr Real kNoTime = 0x1p-100F;

  static double marked(double time, bool follows) {
    const Real stored = follows && std::abs(time) < kNoTime ? kNoTime : static_cast<Real>(time);
    return std::bit_cast<Real>((std::bit_cast<Bits>(stored) & ~Bits{1}) | (follows ? 1 : 0));
  }
  static bool follows(double time) { return (std::bit_cast<Bits>(static_cast<Real>(time)) & 1) != 0; }
  static double unmarked(double time) {
    const double even = marked(time, false);
    return even == kNoTime ? 0 : even;
  }
};

struct LibraryError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// By default the library ends the process on an error. Its error handler must not return.
inline void make_library_throw() {
  [[maybe_unused]] static const bool is_set = [] {
    mcpl_set_error_handler([](const char* message) { throw LibraryError(message); });
    return true;
  }();
}

}  // namespace psim::mcpl
