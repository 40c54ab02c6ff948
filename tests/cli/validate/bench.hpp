#pragma once

#include <fmt/core.h>

#include "lib/cli/validate/report.hpp"
#include "lib/formats/read.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/write_result.hpp"

namespace psim::test {

// One half of a Gaussian spot of 1/s is kept. `gain` and `shift` plant faults, and the copies of a split land
// near each other, which correlates the bins.
inline constexpr const char* kSpotInstrument = R"([parameters]
gain = 1.0
shift = 0.0
copies = 1
[[component]]
name = "beam"
type = "Arm"
extend = """
if (rand01() < 0.5) ABSORB;
x = 0.01 * randnorm() + shift; y = 0.01 * randnorm(); vz = 1000; p = 2 * gain * rand01() / mcget_ncount();
"""
[[component]]
name = "blur"
type = "Arm"
split = "copies"
extend = "x += 0.004 * randpm1();"
[[component]]
name = "image"
type = "PSD_monitor"
at = [0, 0, 1]
xwidth = 0.2
yheight = 0.1
nx = 50
ny = 9
)";

// This folder holds that instrument as spot.toml, and takes references and suites.
struct ValidationBench : TemporaryFolder {
  ValidationBench() { write("spot.toml", kSpotInstrument); }

  void write_reference(const std::string& name, std::uint64_t seed, std::uint64_t ncount,
                       std::vector<Assignment> assignments = {}) const {
    RunOptions run_options = options(ncount, std::move(assignments));
    run_options.seed = seed;
    write_result(OutputFile(path(name), false), simulate(read_instrument(path("spot.toml")), run_options),
                 "");
  }

  std::vector<CaseResult> validate(const std::string& suite_text, std::uint64_t seed = 1) const {
    const Suite suite = read_suite(write("suite.toml", suite_text));
    std::vector<OptionValue> given;
    given.push_back({"seed", std::to_string(seed)});
    given.push_back({"backend", name_of(options().backend)});
    Runner runner;
    std::vector<CaseResult> results;
    results.reserve(suite.cases.size());
    for (const Case& one : suite.cases)
      results.push_back(run_case(runner, one, given, suite.false_alarm_per_case()));
    return results;
  }
};

// Returns a [[case]] of spot.toml, with more lines.
inline std::string spot_case(const std::string& name, const std::string& keys, int ncount = 10000) {
  return fmt::format("[[case]]\nname = '{}'\ninstrument = 'spot.toml'\nncount = {}\n{}\n", name, ncount,
                     keys);
}

}  // namespace psim::test
