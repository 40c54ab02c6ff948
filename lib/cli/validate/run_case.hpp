#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/cli/validate/compare.hpp"
#include "lib/cli/validate/suite.hpp"
#include "lib/runner/runner.hpp"

namespace psim {

struct CaseResult {
  std::string name;
  Verdict verdict = Verdict::kFailed;
  bool passes = false;  // A case passes if it agrees, or lacks types in a suite that allows that.
  std::string message;  // This tells of the error that stopped the case.
  std::vector<std::string> missing_types;
  std::uint64_t ncount = 0;
  double seconds = 0;
  std::vector<Comparison> monitors;
};

// `options` are those of the command line. An error in the case becomes its result, and is not thrown.
CaseResult run_case(Runner& runner, const Case& one, const std::vector<OptionValue>& options,
                    double false_alarm);

}  // namespace psim
