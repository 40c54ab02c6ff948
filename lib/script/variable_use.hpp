// How a per-ray script treats one scalar uservar, or the velocity.
#pragma once

#include <string>

#include "lib/script/program.hpp"

namespace psim::script {

// A library function that is given the variable's address fills it in. Other code may also read through it.
struct VariableUse {
  bool reads_first = false;    // the first mention in the text reads it
  bool reads_earlier = false;  // some path reads what it held before the script
  bool may_write = false;      // with the values that the setup and the parameters have given
  bool always_writes = false;  // on each path that the ray survives
  bool feeds_itself = false;   // as in n++
  bool is_needed = false;      // its value reaches something other than itself
};

VariableUse use_of(const Program& program, const RayScript& script, const std::string& uservar);

bool may_set_velocity(const Program& program, const RayScript& script);

}  // namespace psim::script
