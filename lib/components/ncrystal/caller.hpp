#pragma once

#include <string>

#include "lib/components/ncrystal/medium.hpp"

namespace psim::ncrystal {

// A thread has one of these while it calls NCrystal. The library then draws its numbers from `random`, and
// its warnings go to standard error.
class Caller {
 public:
  explicit Caller(Random random);
  ~Caller();
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

 private:
  Random random_;
};

// Only after a call that failed.
std::string last_error();

}  // namespace psim::ncrystal
