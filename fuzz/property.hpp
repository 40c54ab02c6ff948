// Each fuzz target takes any bytes and must return: an exception that leaves it is a fault.
#pragma once

#include <stdexcept>

#include "lib/base/error.hpp"
#include "lib/base/message_scope.hpp"

namespace psim::fuzz {

// Returns whether the step gave a result. The only other way in which it may end is an InputError.
template <class Step>
bool is_accepted(const Step& step) {
  const MessageScope quiet(true);
  try {
    step();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

}  // namespace psim::fuzz
