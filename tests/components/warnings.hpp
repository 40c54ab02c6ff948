#pragma once

#include <gmock/gmock.h>

#include "tests/support/run.hpp"

namespace psim::test {

inline constexpr const char* kInMcStasDialect = "[instrument]\ndialect = 'mcstas'\n";

// Returns what preparing a valid instrument prints.
inline std::string warnings_about(const std::string& toml, const RunOptions& run_options = options()) {
  ::testing::internal::CaptureStderr();
  const std::string refused = refusal(toml, run_options);
  std::string printed = ::testing::internal::GetCapturedStderr();
  EXPECT_EQ(refused, "");
  return printed;
}

}  // namespace psim::test
