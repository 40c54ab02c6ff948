// No ray is lost in silence, and no script hangs or crashes a run.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "lib/cli/report/ray_table.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/runner/simulation.hpp"
#include "tests/script/program_generator.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Losses : public ::testing::TestWithParam<Mode> {
 protected:
  static RunOptions counting(std::uint64_t ncount) {
    RunOptions run_options = options(ncount);
    run_options.mode = GetParam();
    run_options.losses = true;
    return run_options;
  }

  // The script is on line 10.
  static void run_script(const std::string& setup, const std::string& script) {
    run("[instrument]\nsetup = '''" + setup + "'''\n" + beam(2) +
            component("odd", "Arm", "extend = '''" + script + "'''"),
        counting(100000));
  }
};

TEST_P(Losses, TableHoldsWhatEntersEachComponent) {
  const Outcome outcome = run(beam(2, "x = _uid % 4; p *= 3;") + component("slit", "Slit", "radius = 2.5") +
                                  component("frame", "Arm", "at = [0, 0, 1]") +
                                  component("copier", "Arm", "split = 5\nextend = 'if (x == 0) ABSORB;'") +
                                  component("end", "Monitor"),
                              counting(4000));
  const std::vector<std::pair<std::uint64_t, double>> expected = {
      {4000, 1}, {4000, 3}, {3000, 2.25}, {15000, 2.25}, {10000, 1.5}};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(outcome.components[i].rays_entering, expected[i].first) << i;
    EXPECT_NEAR(outcome.components[i].intensity_entering, expected[i].second, 1e-10) << i;
  }
}

TEST_P(Losses, NaNsAreCountedWhereTheyArise) {
  ::testing::internal::CaptureStderr();
  const Outcome outcome =
      run(beam(2) +
              component("bad", "Arm",
                        "extend = 'if (_uid % 10 == 3) p = sqrt(-1 - t); if (_uid % 10 == 4) vx = 1 / t;'") +
              component("end", "Monitor", "at = [0, 0, 1]"),
          counting(1000));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("'bad': 200 rays were lost to a NaN"), HasSubstr("--trace-ray 3")));
  EXPECT_EQ(outcome.component("bad").not_a_number, 200);
  EXPECT_EQ(outcome.rays("end"), 800);
  EXPECT_TRUE(agrees({outcome.intensity("end").value, 0}, 0.8));
}

TEST_P(Losses, ARestoreHidesNoNaN) {
  const std::string toml =
      "[instrument]\nuservars = ['u']\n" + beam(2, "u = sqrt(_uid % 2 - 0.5);") +
      component("mean", "Monitor_nD",
                "xwidth = 1\nyheight = 1\nuser1 = 'u'\noptions = 'x signal=user1'\nrestore_neutron = 1") +
      component("borders", "Monitor_nD",
                "xwidth = 1\nyheight = 1\nuser1 = 'u'\noptions = 'user1 limits=[0 1] borders'");
  const Outcome outcome = run(toml, counting(1000));
  EXPECT_EQ(outcome.component("mean").not_a_number, 500);
  EXPECT_EQ(outcome.component("borders").rays_entering, 1000);
  EXPECT_EQ(outcome.rays("borders"), 500);
  EXPECT_EQ(outcome.monitor("borders").over, 500);
}

TEST_P(Losses, PilotRunsRaiseNoFalseAlarmAndOwnUpToNarrowLimits) {
  const std::string table = "[instrument]\nsetup = 'double table[100];'\n" + beam(2, "t = table[_uid];");
  EXPECT_EQ(run(table + component("end", "Monitor"), counting(100)).rays("end"), 100);

  const std::string clock = component("clock", "Monitor_nD", "xwidth = 1\nyheight = 1\noptions = 'auto t'");
  ::testing::internal::CaptureStderr();
  run(beam(2, "t = 1.0 * _uid / mcget_ncount();") + clock, counting(200000));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("fell outside the limits of 'clock'"));
}

TEST_P(Losses, RaysThatStartJustPastAnEntranceCountAsOnIt) {
  ::testing::internal::CaptureStderr();
  const Outcome outcome =
      run(beam(2, "z = _uid % 4 ? 9e-6 : 11e-6;") + component("end", "Monitor"), counting(1000));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              HasSubstr("(250 rays), because 'beam' has already put them past it"));
  EXPECT_EQ(outcome.rays("end"), 750);
  EXPECT_EQ(outcome.component("end").past_entrance, 250);
}

TEST_P(Losses, RaysCaughtInAJumpAreCounted) {
  const Outcome outcome =
      run(beam(2) + component("trap", "Arm", "jump = { to = 'trap', when = '_uid < 3' }") +
              component("end", "Monitor"),
          counting(1000));
  EXPECT_EQ(outcome.component("trap").loop_limit, 3);
  EXPECT_EQ(outcome.rays("end"), 997);
}

TEST_P(Losses, ManyCopiesOfAFewCaughtRaysAreNoEndlessJump) {
  const std::string trap = "split = 20\njump = { to = 'trap', when = '_uid % 20 == 0' }";
  EXPECT_EQ(run(beam(2) + component("trap", "Arm", trap), counting(120)).component("trap").loop_limit, 120);
}

TEST_P(Losses, AnEndlessJumpStopsTheRun) {
  EXPECT_THAT(
      [] {
        run(beam(2) + component("trap", "Arm", "jump = { to = 'trap', when = '1' }"), counting(1000000000));
      },
      ThrowsMessage<RunError>(HasSubstr("test.toml:5: component 'trap': the jump is an endless loop")));
}

TEST_P(Losses, FaultsInScriptsNameTheirLine) {
  const auto fails = [](const std::string& place) { return ThrowsMessage<RunError>(HasSubstr(place)); };
  EXPECT_THAT([] { run_script("", "while (vz > 0) t += 1;"); }, fails("test.toml:10: component 'odd'"));
  EXPECT_THAT([] { run_script("double table[3];", "x = table[_uid % 4];"); },
              fails("test.toml:10: component 'odd'"));
  EXPECT_THAT([] { run_script("int down(int n) { return n < 0 ? 0 : 1 + down(n + 1); }", "x = down(0);"); },
              fails("test.toml:2"));
  EXPECT_THAT([] { run_script("double sum; double* at = &sum;", "*at += p;"); },
              fails("test.toml:10: component 'odd'"));
  EXPECT_THAT([] { run_script("double sum;", "sum += p;"); },
              ThrowsMessage<InputError>(HasSubstr("test.toml:10: component 'odd'")));
}

TEST_P(Losses, ScriptsPrintToStandardError) {
  ::testing::internal::CaptureStderr();
  run_script("int steps(int n) { return n ? 1 + steps(n - 1) : 0; }",
             "if (_uid == 77) printf(\"%s %d %.1f\\n\", \"ray\", steps(5), wavelength());");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "ray 5 2.0\n");
}

INSTANTIATE_TEST_SUITE_P(Modes, Losses, ::testing::Values(Mode::kFused, Mode::kFunnel));

TEST(TraceRay, ShowsEachCopyToItsEnd) {
  const std::string toml = "[instrument]\nuservars = ['int n']\n" + beam(2, "x = _uid > 4294967296; n = 7;") +
                           component("slit", "Slit", "at = [0, 0, 2]\nradius = 0.5\nsplit = 2");
  const Simulation simulation(parse_toml_instrument(toml, "test.toml"), options());
  std::ostringstream passing;
  std::ostringstream absorbed;
  print_ray(passing, simulation, 5);
  print_ray(absorbed, simulation, (std::uint64_t{1} << 32) + 5);
  EXPECT_THAT(passing.str(), ::testing::ContainsRegex(
                                 "slit +1 +0 +0 +0 +0 +0 +1978.02 +0.00101111 +5e-06  n=7  SCATTERED=1\n"));
  EXPECT_THAT(absorbed.str(), ::testing::ContainsRegex("slit +0 +1 .*absorbed\nslit +1 +1 .*absorbed\n"));
}

TEST(TraceRay, CountsAmongAllRaysInAShardToo) {
  const auto path = [](kernel::Shard shard) {
    RunOptions run_options = options();
    run_options.shard = shard;
    std::ostringstream out;
    print_ray(out, Simulation(parse_toml_instrument(beam(2, "x = _uid;"), "test.toml"), run_options), 1030);
    return out.str();
  };
  EXPECT_EQ(path({1, 2}), path({}));
}

TEST(PilotRuns, SayWhereTheyFailBeyondTheNcount) {
  const std::string toml = "[instrument]\nsetup = 'double table[100];'\n" + beam(2, "t = table[_uid];") +
                           component("out", "Monitor", "split = 'auto'");
  EXPECT_THAT([&] { run(toml, options(100)); }, ThrowsMessage<RunError>(HasSubstr("in a pilot run")));
}

// The interpreter works the programs out in `setup`; the engine must get the same bits for each ray.
TEST(EngineScripts, EqualTheInterpreterOnGeneratedPrograms) {
  constexpr int kPrograms = 24;
  std::string setup;
  std::string components;
  for (int seed = 0; seed < kPrograms; ++seed) {
    const script::GeneratedProgram program = script::generate_program(seed);
    const std::string n = std::to_string(seed);
    setup += fmt::format(R"({1}
      long whole{0}[4]; double real{0}[2];
      void expect{0}() {{
        long whole[4] = {{0}}; double real[2] = {{0}};
        {{ {2} }}
        for (int k = 0; k < 4; k++) {{ whole{0}[k] = whole[k]; real{0}[k % 2] = real[k % 2]; }}
      }}
      expect{0}();
    )",
                         n, program.setup, program.statements);
    components +=
        component("clear" + n, "Arm", "extend = 'for (int k = 0; k < 4; k++) whole[k] = real[k % 2] = 0;'");
    components += component("program" + n, "Arm", "extend = '''" + program.statements + "'''");
    components += component("check" + n, "Monitor",
                            fmt::format("extend = 'for (int k = 0; k < 4; k++) if (whole[k] != whole{0}[k] "
                                        "|| real[k % 2] != real{0}[k % 2]) ABSORB;'",
                                        n));
  }
  const Outcome outcome =
      run("[instrument]\ndialect = 'mcstas'\nuservars = ['long whole[4]', 'double real[2]']\nsetup = '''" +
              setup + "'''\n" + components + component("end", "Monitor"),
          options(64));
  for (const MonitorResult& monitor : outcome.monitors)
    ASSERT_EQ(monitor.total.rays, 64) << "before " << monitor.layout.name;
}

}  // namespace psim::test
