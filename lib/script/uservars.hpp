#pragma once

#include <string>
#include <vector>

#include "lib/script/program.hpp"

namespace psim::script {

// This tells compiled C how to declare a uservar, and which of the ray's cells hold it.
struct UservarInC {
  struct Scalar {
    std::string path;  // This is the uservar's name, with any subscripts and members.
    int cell;
    std::string type;
  };

  std::string name, declaration;
  bool is_number = false;
  std::vector<Scalar> scalars{};
};

std::vector<UservarInC> uservars_in_c(const Program& program);

}  // namespace psim::script
