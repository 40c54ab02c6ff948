#include "tests/components/moderators/tables.hpp"
#include "tests/components/sources/probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

class TabulatedModerators : public WithDataFolder {
 protected:
  static constexpr double kPerMicroampere = 6.2415093e12;

  TabulatedModerators() {
    folder.write("view.mcstas", isis_table());
    folder.write("TS1.maps", isis_table());
    folder.write("TS2.groove", isis_table());
    folder.write("sns.dat", sns_table());
  }

  // The clock stands on the source's face, and sees the rays that `timed` selects.
  Outcome watch(const std::string& type, const std::string& keys, const std::string& timed = "1",
                Precision precision = Precision::kDouble) const {
    const std::string size = "xwidth = 1\nyheight = 1\n";
    return run(
        component("source", type, keys) + whole_beam_probe() +
            source_probe("energies", "E_monitor", size + "Emin = 0\nEmax = 60\nnE = 60\n") +
            source_probe("clock", "TOF_monitor", size + "nt = 50\ndt = 1\nwhen = '" + timed + "'\n", 0),
        finding_files(options(), precision));
  }

  std::string complaint_of(const std::string& type, const std::string& keys) const {
    return refusal(component("source", type, keys), finding_files());
  }

  // An area of 1 cm^2 shines into 1e-8 sr.
  const std::string far_view =
      "Face = 'view'\nxwidth = 0.01\nyheight = 0.01\ndist = 1000\nfocus_xw = 0.1\nfocus_yh = 0.1\n";
  // The whole face shines into 1e-6 sr.
  const std::string far_sns = "filename = 'sns.dat'\ndist = 100\nfocus_xw = 0.1\nfocus_yh = 0.1\n";
};

::testing::AssertionResult is_near(const Estimate& measured, double expected) {
  return agrees(measured, Estimate{expected, 1e-6 * expected});
}

TEST_F(TabulatedModerators, IsisBinsGiveBackTheSlopeThatFilledThem) {
  constexpr double kScale = 1e-8 * 3 * kPerMicroampere;
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome =
        watch("ViewModISIS", far_view + "E0 = 50\nE1 = 10\nbeamcurrent = 3", "1", precision);
    EXPECT_TRUE(follows(outcome.monitor("energies"),
                        [](double e) { return e > 10 && e < 50 ? (e + 5) * 1e-11 * kScale : 0; }));
    EXPECT_TRUE(follows(outcome.monitor("clock"), [](double t) {
      return (t < 10 ? 5 / 4.0 / 10 : t < 20 ? 9 / 10.0 : t < 40 ? 5 * 3 / 4.0 / 20 : 0) * 1e-9 * kScale;
    }));
  }
}

TEST_F(TabulatedModerators, EachIsisBinHasItsOwnPulse) {
  const Outcome outcome = watch("ViewModISIS", far_view + "E0 = 10\nE1 = 50", "energy() > 30.001");
  EXPECT_TRUE(follows(outcome.monitor("clock"),
                      [](double t) { return t > 10 && t < 20 ? 9e-10 * 1e-8 * kPerMicroampere : 0; }));
}

TEST_F(TabulatedModerators, TheFaintTailOfAPulseGetsRays) {
  std::string table = "0.01 0 1e3\n0.02 0 1e3\n# pulses\n";
  for (const char* row : {"0 0.01 1", "10 0.01 1", "20 0.01 1e-14", "30 0.01 1e-14"})
    table += row + std::string("\n");
  folder.write("sns.dat", table);
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = watch("SNS_source", far_sns + "Emin = 10\nEmax = 20", "t > 20.001e-6", precision);
    EXPECT_GT(outcome.rays("clock"), 500);
    EXPECT_TRUE(agrees(outcome.intensity("clock"), outcome.intensity("all").value * 1e-13 / 15));
  }
}

TEST_F(TabulatedModerators, ARangeTakesItsShareOfAnIsisBinAndNothingBeyondTheTable) {
  const auto total = [&](const std::string& range) {
    return watch("ViewModISIS", far_view + range).intensity("all");
  };
  constexpr double kScale = 1e-9 * 1e-8 * kPerMicroampere;
  EXPECT_TRUE(is_near(total("E0 = 12\nE1 = 13"), 0.2 * kScale));
  EXPECT_TRUE(is_near(total("E0 = 45\nE1 = 500"), 8.5 * kScale));
  EXPECT_TRUE(is_near(total("E0 = -2\nE1 = 30"), (30 - 81.793936 / 4) * 0.3 * kScale));
}

TEST_F(TabulatedModerators, ANearFocusHasTheMeanOfTheInverseSquare) {
  // Between two segments of length 0.2, the offset has a triangular density.
  const auto offset = [](double x) { return 10 * (1 - x / 0.2); };
  const auto across = [&](double y) {
    return offset(y) *
           integrate([&](double x) { return offset(x) / (x * x + y * y + 0.05 * 0.05); }, 0, 0.2, 1000);
  };
  const Outcome outcome = watch(
      "Commodus_I3",
      "Face = 'view'\nE0 = 10\nE1 = 20\nmodXsize = 0.2\nmodZsize = 0.2\nxw = 0.2\nyh = 0.2\ndist = 0.05");
  EXPECT_TRUE(is_near(outcome.intensity("all"),
                      2e-9 * kPerMicroampere * 400 * 0.04 * integrate(across, 0, 0.2, 1000)));
}

TEST_F(TabulatedModerators, RaysFromTheShuttersWindowHaveFlownThere) {
  const Outcome outcome = run(
      component("source", "ViewModISIS",
                "Face = 'view'\nE0 = 30\nE1 = 50\nmodPosition = 1\ndist = -1\nextend = 't -= 1.5 / vz;'") +
          source_probe("middle", "TOF_monitor", "xwidth = 0.03\nyheight = 0.02\nnt = 30\ndt = 1\n", 0) +
          source_probe("focus", "Monitor", "xwidth = 0.09401\nyheight = 0.09401\n", 1.5),
      finding_files());
  EXPECT_EQ(outcome.rays("focus"), outcome.monitor("focus").ncount);
  const double total = outcome.intensity("focus").value;
  EXPECT_TRUE(
      follows(outcome.monitor("middle"), [&](double t) { return t > 10 && t < 20 ? total / 8 / 10 : 0; }));
}

TEST_F(TabulatedModerators, IsisModeratorKnowsEachStationsCurrentAndEachFacesSize) {
  const auto total = [&](const std::string& keys) {
    return watch("ISIS_moderator", "Emin = 10\nEmax = 20\nxwidth = -1\nyheight = 0\n" + keys)
        .intensity("all");
  };
  constexpr double kPerArea = 2e-9 * kPerMicroampere * 1.1879451;
  EXPECT_TRUE(is_near(total("Face = 'MAPS'\ndist = 100"), 160 * kPerArea * 12 * 11.5 * 1e-8));
  EXPECT_TRUE(is_near(total("Face = 'groove'\ndist = 100\nCAngle = 1"),
                      40 * kPerArea * 8.333 * 3 * std::cos(1) * 1e-8));
  EXPECT_TRUE(is_near(total("Face = 'groove'\ndist = 100\nSAC = 0"), 40 * kPerArea * 8.333 * 3));
  EXPECT_TRUE(is_near(total("Face = 'groove'\ndist = -1"), 40 * kPerArea));
}

TEST_F(TabulatedModerators, AnIsisTableMayComeFromWindowsAndLieInItsOwnFolder) {
  std::filesystem::create_directory(folder.path("ISIS_tables"));
  folder.write("ISIS_tables/saved", "\xEF\xBB\xBF" + isis_table("\r\n\r\n"));
  const std::string keys = "E0 = 5\nE1 = 55\nmodPosition = 1\n";
  EXPECT_TRUE(same_results(watch("ViewModISIS", keys + "Face = 'saved'"),
                           watch("ViewModISIS", keys + "Face = 'view'")));
}

TEST_F(TabulatedModerators, SayWhatIsWrongWithAnIsisTable) {
  const auto complaint_at = [&](const std::string& text, const std::string& keys = "") {
    folder.write("bad", text);
    return complaint_of("ViewModISIS", "Face = 'bad'\nE0 = 1\nE1 = 60\n" + keys);
  };
  const std::string table = isis_table();
  using ::testing::IsSubstring;
  EXPECT_PRED_FORMAT2(IsSubstring, "cut short", complaint_at(table.substr(0, table.rfind("total"))));
  EXPECT_PRED_FORMAT2(IsSubstring, "bad:3: the flux should be a number, not '1O'",
                      complaint_at("energy bin: 0 to 1\ntime\n1 1O\n"));
  EXPECT_PRED_FORMAT2(IsSubstring, "no line begins with 'energy bin:'", complaint_at(sns_table()));
  EXPECT_PRED_FORMAT2(IsSubstring, "TimeOffset",
                      complaint_at(table.substr(table.find("energy")), "modPosition = 1"));
  EXPECT_PRED_FORMAT2(IsSubstring, "no neutrons from 70 to 80 meV",
                      complaint_of("ViewModISIS", "Face = 'view'\nE0 = 70\nE1 = 80"));
  EXPECT_PRED_FORMAT2(IsSubstring, "'ISIS_tables/absent'",
                      complaint_of("ViewModISIS", "Face = 'absent'\nE0 = 1\nE1 = 2"));
  EXPECT_PRED_FORMAT2(IsSubstring, "Did you mean 'groove'?",
                      complaint_of("ISIS_moderator", "Face = 'grove'"));
}

TEST_F(TabulatedModerators, SnsSpectrumAndPulsesAreStraightBetweenTheirPoints) {
  const auto triangle = [](double t, double peak) { return std::max(0.0, 1 - std::abs(t - peak) / 10) / 10; };
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = watch("SNS_source", far_sns + "Emin = 12\nEmax = 36", "1", precision);
    EXPECT_TRUE(follows(outcome.monitor("energies"), [](double e) {
      return e < 12 || e > 36 ? 0 : 1e3 * (e < 20 ? 1 + (e - 10) / 5 : 3 - (e - 20) / 20);
    }));
    // Of 59.2 in all, 3.2 are from the point at 10 meV. That at 40 meV borrows its neighbour's pulse.
    EXPECT_TRUE(follows(outcome.monitor("clock"),
                        [&](double t) { return 1e3 * (3.2 * triangle(t, 10) + 56 * triangle(t, 30)); }));
  }
}

TEST_F(TabulatedModerators, SnsIntensityGoesWithAreaAndSmallAngles) {
  const Outcome outcome = watch(
      "SNS_source",
      "filename = 'sns.dat'\nxwidth = 0.05\ndist = 1\nfocus_xw = 0.4\nfocus_yh = 0.5\nEmin = 1\nEmax = 99");
  EXPECT_TRUE(agrees(outcome.intensity("all"), 70e9 * 0.5 * 0.2));
}

TEST_F(TabulatedModerators, SayWhatIsWrongWithAnSnsFile) {
  const auto complaint_at = [&](const std::string& text) {
    folder.write("sns.dat", text);
    return complaint_of("SNS_source", far_sns + "Emin = 1\nEmax = 50");
  };
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "no pulse shapes", complaint_at("0.01 1 1\n0.02 1 1\n"));
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "sns.dat:2: the energies",
                      complaint_at("0.02 1 1\n0.01 1 1\n"));
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "third column", complaint_at("0.01 1\n0.02 1\n"));
}

}  // namespace
}  // namespace psim::test
