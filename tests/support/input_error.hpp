#pragma once

#include <string>

#include "lib/base/error.hpp"

namespace psim::test {

// Returns the message of the InputError that `action` throws, or "" if it throws none.
template <class Action>
std::string input_error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace psim::test
