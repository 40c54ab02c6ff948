#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/polarisation/spin_probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

TEST(SetPol, KeepsTheLengthUnlessItIsTooLongOrAskedNotTo) {
  for (const auto& [keys, size] : {std::pair{"px = 0.3\npz = -0.4", 0.5},
                                   {"px = 0.3\npz = -0.4\nnormalize = 1", 1},
                                   {"px = 3\npz = -4", 1}}) {
    const Outcome outcome =
        run(beam(4) + component("s", "Set_pol", keys) + spin_probes("p", on_axis(1)), options(8));
    EXPECT_TRUE(has_spin(outcome, "p", Vector{0.6, 0, -0.8} * size, 1e-12)) << keys;
  }
}

TEST(SetPol, DrawsIsotropicSpins) {
  const auto spread = [](int normalize) {
    return run(
        beam(4) + component("s", "Set_pol", fmt::format("randomOn = 1\nnormalize = {}", normalize)) +
        component("m", "PolLambda_monitor", "mx = 1\nmy = 2\nmz = 2\nLmin = 3\nLmax = 5\nnL = 1\nnpol = 20"));
  };
  EXPECT_TRUE(bins_agree(spread(1).monitor("m"), [](int) { return 0.05; }));
  // With a uniform length, the projection's density is -ln|s| / 2.
  const auto up_to = [](double s) { return s == 0 ? 0 : s * (1 - std::log(std::abs(s))) / 2; };
  EXPECT_TRUE(bins_agree(spread(0).monitor("m"),
                         [&](int bin) { return up_to((bin - 9) / 10.0) - up_to((bin - 10) / 10.0); }));
}

TEST(PolMonitors, WeighTheMeanAndGiveItsError) {
  constexpr int kRays = 100000;
  const std::string bins = "my = 1\nLmin = 1\nLmax = 5\nnL = 2\n";
  // Half the rays are up with weight 3 at 4 angstrom, and half down with weight 1 at 2 angstrom.
  const std::string toml = beam(4, "sy = 1; if (rand01() < 0.5) p *= 3; else { sy = -1; vz *= 2; }") +
                           component("mean", "Pol_monitor", "my = 2\nat = [0, 0, 1]") +
                           component("bins", "MeanPolLambda_monitor", bins) +
                           component("map", "PolLambda_monitor", bins + "npol = 2") +
                           component("slow", "MeanPolLambda_monitor", "my = 1\nLmin = 3\nLmax = 5") +
                           component("beside", "Pol_monitor", "my = 1\nat = [0.06, 0, 0]");
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(toml, in_precision(precision, kRays));
    EXPECT_TRUE(agrees(outcome.intensity("mean"), 0.5));
    // Each ray's residual w (s - 1/2) is 3/2 in size, and the mean weight is 2.
    EXPECT_NEAR(outcome.intensity("mean").error * std::sqrt(kRays), 0.75, 0.01);
    const MonitorResult& by_wavelength = outcome.monitor("bins");
    EXPECT_NEAR(by_wavelength.estimate(by_wavelength.bins[0]).value, -1, 1e-12);
    EXPECT_NEAR(by_wavelength.estimate(by_wavelength.bins[1]).value, 1, 1e-12);
    const MonitorResult& map = outcome.monitor("map");
    EXPECT_EQ(map.bins[0].rays + map.bins[3].rays, kRays);
    EXPECT_TRUE(agrees(map.estimate(map.bins[3]), 1.5));
    EXPECT_NEAR(outcome.intensity("slow").value, 1, 1e-12);
    EXPECT_EQ(outcome.rays("beside"), 0);
  }
}

TEST(PolAnalyserIdeal, FollowsMalussLaw) {
  for (const double angle : {0.0, 1.0, 2.5}) {
    const Vector axis{std::sin(angle), std::cos(angle), 0};
    const Outcome outcome =
        run(polarised_beam(4, {0, 1, 0}) +
                component("a", "PolAnalyser_ideal", fmt::format("mx = {}\nmy = {}", axis.x, axis.y)) +
                spin_probes("p", on_axis(1)),
            options(8));
    EXPECT_NEAR(outcome.intensity("p").value, kernel::square(std::cos(angle / 2)), 1e-12);
    EXPECT_TRUE(has_spin(outcome, "p", axis, 1e-12));
  }
  EXPECT_NE(refusal(component("a", "PolAnalyser_ideal")).find("Give a direction"), std::string::npos);
}

TEST(PolSfIdeal, FlipsWhatPassesThroughAbsorbsAtItsSidesAndLeavesTheRest) {
  const auto through = [](double x, double slope, Precision precision) {
    return run(polarised_beam(4, {0.6, 0, 0.8}, fmt::format("vx = {} * vz; x = {};", slope, x - slope)) +
                   component("f", "Pol_SF_ideal", on_axis(1) + "nx = 2\nny = 2") +
                   spin_probes("p", on_axis(2)),
               in_precision(precision, 8));
  };
  for (const Precision precision : kBothPrecisions) {
    EXPECT_TRUE(has_spin(through(0.04, 0.1, precision), "p", {0, -0.6, 0.8}, 1e-6));
    EXPECT_TRUE(has_spin(through(0.06, 0.1, precision), "p", {0.6, 0, 0.8}, 1e-6));
    EXPECT_EQ(through(0.048, 0.1, precision).rays("p"), 0);
    EXPECT_EQ(through(-0.048, 0.1, precision).rays("p"), 0);
  }
}

// Checks what a process that takes these shares of the two states makes of spin (0.5, 0.4, 0.5), which is 70
// % up. A share's sign is that of its amplitude, and the probe is turned by so many degrees about y.
void expect_spin_states(const Outcome& outcome, const std::string& probe, double up, double down,
                        double turn = 0) {
  const double total = 0.7 * up + 0.3 * std::abs(down);
  const double across = 0.5 * std::copysign(std::sqrt(std::abs(up * down)), down) / total;
  const kernel::SinCos<double> angle = kernel::sin_cos(turn * kernel::kDegree);
  const Vector spin{across * (angle.cos - angle.sin), (0.7 * up - 0.3 * std::abs(down)) / total,
                    across * (angle.cos + angle.sin)};
  EXPECT_TRUE(agrees(outcome.intensity(probe), total)) << probe;
  EXPECT_TRUE(has_spin(outcome, probe, spin, 1e-4)) << probe;
}

// A plate stands at 1 m, with probes in the direct and the reflected beam.
std::string plate_bench(double wavelength, double degrees, const std::string& type, const std::string& keys) {
  return polarised_beam(wavelength, {0.5, 0.4, 0.5}) + component("plate", type, on_axis(1, degrees) + keys) +
         spin_probes("direct", on_axis(2), 0.01) + component("arm", "Arm", on_axis(1, 2 * degrees)) +
         spin_probes("reflected", "at = [0, 0, 1]", 0.01);
}

const std::string kTestMirror = "zwidth = 1\nyheight = 0.1\n";

TEST(PolMirror, SharesEachSpinStateBetweenTheBeams) {
  const double q = 4 * kernel::kPi * std::sin(kernel::kDegree) / 5;
  const double up = 0.9 * (1 - 4 * (q - 0.02));
  for (const Precision precision : kBothPrecisions) {
    for (const double forced : {-1.0, 0.2}) {
      const std::string keys = fmt::format(
          "{}rUpPar = [0.9, 0.02, 4, 4, 0.001]\nrDownPar = [0.2, 0.05, 4, 2, 0.001]\np_reflect = {}",
          kTestMirror, forced);
      const Outcome outcome = run(plate_bench(5, 1, "Pol_mirror", keys), in_precision(precision, 20000));
      expect_spin_states(outcome, "reflected", up, 0.2, 2);
      expect_spin_states(outcome, "direct", 1 - up, 0.8);
    }
  }
}

TEST(PolMirror, LeavesTheSpinIfTheStatesAreAlike) {
  const Outcome outcome = run(plate_bench(5, 1, "Pol_mirror", kTestMirror), options(1000));
  EXPECT_TRUE(has_spin(outcome, "direct", {0.5, 0.4, 0.5}, 1e-12));
}

TEST(PolMirror, TellsScriptsWhatHappenedAndRestoresWhatMisses) {
  const std::string extend = "extend = 'if (SCATTERED != (fabs(y) > 0.05 ? 0 : vx > 0 ? 1 : 2)) ABSORB;'";
  const Outcome outcome = run(beam(5, "y = 0.1 * randpm1();") +
                                  component("m", "Pol_mirror", on_axis(1, 1) + kTestMirror + extend) +
                                  component("turn", "Arm", "extend = 'vy += 1e-6;'") +
                                  spin_probes("before", on_axis(0.5)) + spin_probes("after", on_axis(2)),
                              options(10000));
  EXPECT_TRUE(agrees(outcome.intensity("before"), 0.5));
  EXPECT_EQ(outcome.rays("after"), 10000);
}

TEST(PolarisingPlates, AbsorbWhatLeavesTheirPlaneOnEitherSide) {
  for (const char* type : {"Pol_mirror", "Monochromator_pol"}) {
    const Outcome outcome =
        run(beam(5, "x = _uid % 2 ? 0.01 : -0.01; vx = x * vz;") +
                component("plate", type, on_axis(1) + kTestMirror) + spin_probes("after", on_axis(2)),
            options(100));
    EXPECT_EQ(outcome.rays("after"), 0) << type;
    EXPECT_EQ(outcome.component("plate").past_entrance, 0) << type;
  }
}

TEST(PolarisingPlates, KeepAPureStatePure) {
  const std::pair<const char*, std::string> devices[] = {
      {"Pol_mirror", on_axis(1, 1) + kTestMirror + "rDownPar = [0.2, 0.05, 4, 2, 0.001]\n"},
      {"Monochromator_pol", on_axis(1, 30) + "DM = 5\nRup = 0.8\nRdown = -0.3\n"},
      {"Pol_guide_vmirror", on_axis(1) + "nvs = 4\nlength = 1\n"}};
  for (const auto& [type, keys] : devices) {
    const Outcome outcome =
        run(polarised_beam(5, {0.6, 0, 0.8}, "x = 0.001;") + component("device", type, keys) +
                component("pure", "Monitor_nD",
                          "options = 'previous'\nwhen = 'fabs(sx * sx + sy * sy + sz * sz - 1) < 1e-9'") +
                component("all", "Monitor_nD", "options = 'previous'"),
            options(1000));
    EXPECT_GT(outcome.rays("all"), 100) << type;
    EXPECT_EQ(outcome.rays("pure"), outcome.rays("all")) << type;
  }
}

TEST(PolMirror, RefusesAListOfTheWrongLength) {
  EXPECT_NE(refusal(component("m", "Pol_mirror", kTestMirror + "rUpPar = [1, 2]")).find("Give five"),
            std::string::npos);
}

TEST(MonochromatorPol, HasAGaussianResponseAndConservesEachSpinState) {
  constexpr double kSigmasPerWidth = 2.354820045;
  const double sigma = 2 * 3 * std::hypot(0.5 * 0.02, std::sqrt(0.75) * kernel::kDegree) / kSigmasPerWidth;
  for (const Precision precision : kBothPrecisions) {
    for (const double sigmas : {0.0, -1.5}) {
      const std::string keys = "DM = 3\nmosaic = 60\ndspread = 0.02\nRup = 0.8\nRdown = -0.1\n";
      const double response = std::exp(-sigmas * sigmas / 2);
      const auto trace = [&](const std::string& more) {
        return run(plate_bench(3 + sigmas * sigma, 30, "Monochromator_pol", keys + more),
                   in_precision(precision, 20000));
      };
      const Outcome outcome = trace("");
      expect_spin_states(outcome, "reflected", 0.8 * response, -0.1 * response, 60);
      expect_spin_states(outcome, "direct", 1 - 0.8 * response, 1 - 0.1 * response);
      const Outcome forced = trace("pThreshold = 0.01");
      EXPECT_EQ(forced.rays("reflected"), 20000);
      EXPECT_NEAR(forced.intensity("reflected").value, 0.59 * response, 1e-4);
    }
  }
}

// The cavity's faces reflect the same at every angle, and its walls absorb. The probes see only the rays that
// have crossed so many arms and kept their slope.
std::string cavity_bench(const std::string& x, double slope, int vs, int crossings) {
  return polarised_beam(5, {0.5, 0.4, 0.5}, fmt::format("x = {}; vx = {} * vz;", x, slope)) +
         component(
             "v", "Pol_guide_vmirror",
             fmt::format(
                 "xwidth = 0.04\nlength = 1\nnvs = {}\ninputType = 2\nrmSM = 0\nrUpQc = 9\nrUpR0 = 0.6\n"
                 "rDownQc = 9\nrDownR0 = 0.1\n"
                 "extend = 'if (SCATTERED != {} || fabs(vx / vz - ({})) > 1e-5) ABSORB;'",
                 vs, 2 * crossings, slope)) +
         spin_probes("p", on_axis(2));
}

TEST(PolGuideVmirror, AParallelBeamCrossesTwoFacesWhereverItEnters) {
  for (const Precision precision : kBothPrecisions) {
    for (const int vs : {1, 2, 5}) {
      const Outcome outcome = run(cavity_bench("0.02 * randpm1()", 0, vs, 1), in_precision(precision, 20000));
      expect_spin_states(outcome, "p", 0.4 * 0.4, 0.9 * 0.9);
    }
  }
}

// The ray meets the arms of one V at z = 0.125 and 0.25, and an arm of the other at 0.625.
TEST(PolGuideVmirror, ASteepRayCrossesEveryArmInItsWay) {
  expect_spin_states(run(cavity_bench("0.015", -0.03, 2, 3), options(20000)), "p", std::pow(0.4, 6),
                     std::pow(0.9, 6));
}

TEST(PolGuideVmirror, PerfectWallsLoseNothingEvenUnderGravity) {
  for (const Precision precision : kBothPrecisions) {
    RunOptions run_options = in_precision(precision, 5000);
    run_options.gravity = true;
    const Outcome outcome = run(
        polarised_beam(100, {0, 0.4, 0},
                       "x = 0.01 * randpm1(); y = 0.01 * randpm1(); vx = randpm1(); vy = 0.5 * randpm1();") +
            component("v", "Pol_guide_vmirror",
                      "xwidth = 0.02\nyheight = 0.02\nlength = 4\nnvs = 3\ninputType = 2\nrQc = 9") +
            spin_probes("p", on_axis(4), 0.02001, 0.02001),
        run_options);
    EXPECT_EQ(outcome.rays("p"), 5000);
    EXPECT_TRUE(agrees(outcome.intensity("py"), 0.4));
  }
}

using PolarisingTables = WithDataFolder;

TEST_F(PolarisingTables, ReplaceTheFormula) {
  folder.write("up.rfl", "0 0.6\n1 0.6\n");
  folder.write("down.rfl", "0 0.1\n1 0.1\n");
  folder.write("wall.rfl", "0 0\n1 0\n");
  const std::string mirror = kTestMirror + "rUpData = 'up.rfl'\nrDownData = 'down.rfl'";
  expect_spin_states(run(plate_bench(5, 1, "Pol_mirror", mirror), finding_files(options(20000))), "reflected",
                     0.6, 0.1, 2);
  const std::string cavity =
      "inputType = 1\nrParFile = 'wall.rfl'\nrUpParFile = 'up.rfl'\nrDownParFile = 'down.rfl'";
  expect_spin_states(run(polarised_beam(5, {0.5, 0.4, 0.5}, "x = 0.01;") +
                             component("v", "Pol_guide_vmirror", cavity) + spin_probes("p", on_axis(2)),
                         finding_files(options(20000))),
                     "p", 0.4 * 0.4, 0.9 * 0.9);
}

}  // namespace
}  // namespace psim::test
