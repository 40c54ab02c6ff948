#pragma once

#include <string>

#include "lib/components/ncrystal/medium.hpp"

namespace psim::ncrystal {

// A thread holds a CallScope while it calls NCrystal. The library then draws its numbers from `random`, and
// its warnings go to standard error.
class CallScope {
 public:
  explicit CallScope(Random random);
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

 private:
  Random random_;
};

// Call this only after a call to NCrystal has failed.
std::string last_error();

}  // namespace psim::ncrystal
