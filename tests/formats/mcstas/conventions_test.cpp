// Some defaults are McStas's in its dialect and the physical ones in TOML, and a conversion keeps them.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/formats/dialect_defaults.hpp"
#include "lib/formats/mcstas/export.hpp"
#include "lib/formats/read.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/formats/toml/writer.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

// This holds the total of the monitor "out", in TOML and in McStas's dialect.
struct ByDialect {
  Estimate physical, mcstas;
};

// Each conversion must keep the total of its dialect, also where the TOML then loses its `dialect` line.
ByDialect convert_both_ways(const std::string& toml, bool gravity = false) {
  RunOptions run_options = options(4000);
  run_options.gravity = gravity;
  const auto total = [&](const Instrument& instrument) {
    const MonitorResult monitor = simulate(instrument, run_options).monitors.back();
    return monitor.estimate(monitor.total);
  };
  const Instrument physical = parse_toml_instrument(toml, "test.toml");
  const Instrument mcstas = parse_toml_instrument(kInMcStasDialect + toml, "test.toml");
  const ByDialect found{total(physical), total(mcstas)};

  const TemporaryFolder folder;
  for (const auto& [instrument, expected] : {std::pair{physical, found.physical}, {mcstas, found.mcstas}}) {
    const std::string text = export_mcstas(instrument);
    EXPECT_THAT(text, ::testing::Not(::testing::HasSubstr("gyromagnetic_ratio")));
    EXPECT_NEAR(total(read_instrument(folder.write("out.instr", text))).value, expected.value, 1e-9) << text;
  }
  Instrument converted =
      parse_toml_instrument(write_toml_instrument(with_dialect_defaults(mcstas)), "out.toml");
  converted.mcstas_rules = false;
  EXPECT_NEAR(total(converted).value, found.mcstas.value, 1e-9);
  return found;
}

std::string quarter_turn(const std::string& field, const std::string& reader = "") {
  return beam(4, "sz = 1;") + component("coil", "Pol_Bfield", "field_type = 1\nBy = " + field) +
         component("stop", "Pol_Bfield_stop", "at = [0, 0, 0.1]\n" + reader) +
         component("out", "Pol_monitor", "mx = 1");
}

TEST(Conventions, AQuarterTurnAboutYTakesZToXAndInMcStasToMinusX) {
  for (const char* field : {"8.48e-5", "'1e-4 - 1.52e-5'"}) {
    const ByDialect found = convert_both_ways(quarter_turn(field));
    EXPECT_NEAR(found.physical.value, 1, 1e-5);
    EXPECT_NEAR(found.mcstas.value, -1, 1e-5);
  }
  EXPECT_NEAR(convert_both_ways(quarter_turn("8.48e-5\ngyromagnetic_ratio = '29.16'")).physical.value, -1,
              1e-5);
}

TEST(Conventions, AFieldThatAScriptReadsIsNotReversedUnderIt) {
  for (const std::string& toml : {quarter_turn("1e-4\nextend = 'p *= By;'"),
                                  quarter_turn("1e-4", "when = 'COMP_GETPAR(coil, By) > 0'")}) {
    EXPECT_THROW(export_mcstas(parse_toml_instrument(toml, "test.toml")), InputError);
    EXPECT_NO_THROW(export_mcstas(parse_toml_instrument(kInMcStasDialect + toml, "test.toml")));
  }
}

// At 20 angstrom a ray falls by 0.5 mm in 2 m, which the monitor is too small for.
TEST(Conventions, AnEllipticGuideHasTheRunsGravityAndInMcStasItsOwn) {
  const std::string toml =
      beam(20) +
      component("guide", "Elliptic_guide_gravity",
                "l = 2\nxwidth = 0.03\nyheight = 0.03\nlinxw = 1\nloutxw = 1\nlinyh = 1\nloutyh = 1") +
      component("out", "Monitor", "at = [0, 0, 2.001]\nxwidth = 0.01\nyheight = 0.0005");
  const ByDialect without = convert_both_ways(toml), with = convert_both_ways(toml, true);
  EXPECT_NEAR(without.physical.value, 1, 1e-9);
  EXPECT_EQ(without.mcstas.value, 0);
  EXPECT_EQ(with.physical.value, 0);
  EXPECT_EQ(with.mcstas.value, 0);
}

TEST(Conventions, IncoherentPassesTheDirectBeamExceptInMcStas) {
  const ByDialect found =
      convert_both_ways(beam(4) +
                        component("plate", "Incoherent",
                                  "at = [0, 0, 1]\nxwidth = 0.02\nyheight = 0.02\nzdepth = 0.01\nsigma_abs = "
                                  "0\nsigma_inc = 1\nVc = 1") +
                        component("out", "Monitor", "at = [0, 0, 1]\nxwidth = 1e-5\nyheight = 1e-5"));
  EXPECT_TRUE(agrees(found.physical, std::exp(-1.0)));
  EXPECT_EQ(found.mcstas.value, 0);
}

}  // namespace
}  // namespace psim::test
