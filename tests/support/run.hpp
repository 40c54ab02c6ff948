// Runs instruments that tests write as text.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lib/results/run_result.hpp"
#include "lib/results/tally/event_sink.hpp"

namespace psim::test {

// Tests trace on the CPU. With PSIM_TEST_BACKEND=gpu, every test that traces needs a GPU, and fails without.
RunOptions options(std::uint64_t ncount = 100000, std::vector<Assignment> assignments = {});

inline constexpr std::array kBothPrecisions{Precision::kDouble, Precision::kSingle};
RunOptions in_precision(Precision precision, std::uint64_t ncount = 100000);

struct Outcome : RunResult {
  // The keys are the monitor and then the column. "ray_id" and "weight" are columns too.
  std::map<std::string, std::map<std::string, std::vector<double>>> events;

  const MonitorResult& monitor(const std::string& monitor_name) const;
  Estimate intensity(const std::string& monitor_name) const;
  std::uint64_t rays(const std::string& monitor_name) const { return monitor(monitor_name).total.rays; }
  const ComponentResult& component(const std::string& component_name) const;
};

RunResult simulate(const Instrument& instrument, const RunOptions& run_options = options(),
                   EventSink* events = nullptr);

// The text is called "test.toml".
Outcome run(const std::string& toml, const RunOptions& run_options = options());

// Returns the message of the InputError that preparing the instrument gives, or "" if there is none.
std::string refusal(const std::string& toml, const RunOptions& run_options = options());

// Returns a [[component]] table. `keys` are lines of TOML.
std::string component(const std::string& name, const std::string& type, const std::string& keys = "");

// Returns an Arm called "beam" that emits rays of total intensity 1/s along z from the origin at t = 0, with
// this wavelength. `script` may then change them.
std::string beam(double wavelength, const std::string& script = "");

// Values agree within 4.5 standard deviations, or rounding. A right value fails once in 150,000.
::testing::AssertionResult agrees(const Estimate& measured, const Estimate& expected);
::testing::AssertionResult agrees(const Estimate& measured, double expected);

// Makes a chi-square test of each bin's intensity, given the bin's number. Sparse bins are pooled.
::testing::AssertionResult bins_agree(const MonitorResult& monitor,
                                      const std::function<double(int)>& expected);

// Does the same for a monitor with one axis, against intensity per unit of that axis.
::testing::AssertionResult follows(const MonitorResult& monitor,
                                   const std::function<double(double)>& density);

// Every bin must have equal ray counts, and sums that differ by rounding alone (1e-10 relative).
::testing::AssertionResult same_results(const RunResult& a, const RunResult& b);

// Returns the text of a file of the repository, whose root is where tests run.
std::string file_text(const std::string& path);

// Integrates by the midpoint rule.
double integrate(const std::function<double(double)>& function, double low, double high, int points = 2000);

}  // namespace psim::test
