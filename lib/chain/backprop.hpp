// ALLOW_BACKPROP holds until the ray's next flight, which may be the one to a later component. Kernels know
// nothing of that: a uservar carries the permission, and an Arm before the component takes the ray back.
#pragma once

#include "lib/instrument/instrument.hpp"
#include "lib/script/program.hpp"

namespace psim::backprop {

// This is appended to the `extend` that gives the permission.
inline constexpr const char* kKeepPermission = "\n;__may_fly_back = __backprop;";
// This is the Arm's `extend`.
inline constexpr const char* kFlyBack =
    "if (__may_fly_back && z * vz > 0) { ALLOW_BACKPROP; PROP_Z0; } __may_fly_back = 0;";
// The Arm takes over the component's `when`, which may be asked only once, and passes the answer on.
inline constexpr const char* kAdmit = "__admitted = 1;";
inline constexpr const char* kWasAdmitted = "__admitted && __admitted--";

// Declares the uservars, if any component needs them.
void declare_uservars(const Instrument& instrument, script::Program& scripts);

// Returns whether the component's `extend` has an ALLOW_BACKPROP that no flight follows.
bool is_left_allowed_by(const ComponentSpec& component);

}  // namespace psim::backprop
