#pragma once

#include <array>

#include "tests/support/run.hpp"

namespace psim::test {

inline constexpr std::array kBothModes{Mode::kFused, Mode::kFunnel};

inline RunOptions with_mode(Mode mode, RunOptions run_options) {
  run_options.mode = mode;
  return run_options;
}

}  // namespace psim::test
