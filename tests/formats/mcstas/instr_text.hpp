// Runs .instr files that tests write as text.
#pragma once

#include <gmock/gmock.h>

#include "lib/formats/mcstas/reader.hpp"
#include "lib/runner/runner.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

// The instrument's first component emits 1 n/s along z, evenly over x from -0.5 to 0.5. `preamble` stands on
// line 2, and `trace` starts on line 5.
inline std::string instr(const std::string& trace, const std::string& preamble = "",
                         const std::string& parameters = "") {
  return "DEFINE INSTRUMENT demo(" + parameters + ")\n" + preamble +
         "\nTRACE\nCOMPONENT beam = Arm() AT (0, 0, 0) ABSOLUTE "
         "EXTEND %{ x = rand01() - 0.5; vz = 1000; p = 1.0 / mcget_ncount(); %}\n" +
         trace + "\nEND\n";
}

// Returns a Monitor that sees the whole beam and leaves it alone.
inline std::string counter(const std::string& name, const std::string& when = "1") {
  return "COMPONENT " + name + " = Monitor(xwidth=9, yheight=9, restore_neutron=1) WHEN (" + when +
         ") AT (0, 0, 50) ABSOLUTE\n";
}

inline std::string arm_with(const std::string& name, const std::string& extend) {
  return "COMPONENT " + name + " = Arm() AT (0, 0, 0) ABSOLUTE EXTEND %{ " + extend + " %}\n";
}

inline Instrument read_instr(const std::string& text) { return parse_mcstas_instrument(text, "t.instr"); }

struct InstrRun : Outcome {
  std::string printed;  // This has the warnings, and what scripts print.
};

inline InstrRun run_instr(const std::string& text, const RunOptions& run_options = options(1000)) {
  InstrRun outcome;
  ::testing::internal::CaptureStderr();
  const std::string error = input_error_of([&] {
    Simulation simulation(read_instr(text), run_options);
    static_cast<RunResult&>(outcome) = Runner().run(simulation);
    simulation.finish({});
  });
  outcome.printed = ::testing::internal::GetCapturedStderr();
  EXPECT_EQ(error, "");
  return outcome;
}

inline std::string instr_refusal(const std::string& text) {
  return input_error_of([&] { Simulation(read_instr(text), options()); });
}

}  // namespace psim::test
