// These functions find how a per-ray script treats one scalar uservar, or the velocity.
#pragma once

#include <string>

#include "lib/script/program.hpp"

namespace psim::script {

// A library function that is given the variable's address fills it in. Other code may also read through it.
struct VariableUse {
  bool reads_first = false;    // The first mention in the text reads the variable.
  bool reads_earlier = false;  // Some path reads what the variable held before the script.
  bool may_write = false;      // A write can be reached, given the values of the setup and the parameters.
  bool always_writes = false;  // Each path that the ray survives writes the variable.
  bool depends_on_itself = false;  // The new value derives from the old one, as in n++.
  bool is_needed = false;          // The value reaches something other than the variable itself.
};

VariableUse use_of(const Program& program, const RayScript& script, const std::string& uservar);

bool may_set_velocity(const Program& program, const RayScript& script);

}  // namespace psim::script
