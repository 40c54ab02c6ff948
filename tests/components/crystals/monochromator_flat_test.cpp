#include <gmock/gmock.h>

#include <cmath>

#include "kernels/core/number.hpp"
#include "tests/components/samples/probes.hpp"

namespace psim::test {
namespace {

using kernel::kDegree;
using kernel::square;

// Angles are in degrees. The beam's speed makes `bragg` the Bragg angle of the order `harmonic`, and it meets
// the given face at that angle plus `offset`, give or take `scan`. `heading` turns it about the normal.
const Settings kCrystalDefaults = {{"bragg", 40}, {"harmonic", 1}, {"offset", 0}, {"scan", 0}, {"heading", 0},
                                   {"face", 1},   {"h", 30},       {"v", 30},     {"cut", 0.2}};

// Only reflected rays go on. `rock` is a ray's place in the scan, from -1 to 1; `aside` its angle out of the
// plane of incidence, and `azimuth` its place on the cone about the incoming ray, in radians.
std::string crystal_bench(const std::string& probes) {
  return "[instrument]\nuservars = ['rock', 'glancing', 'aside', 'azimuth', 'found']\n" +
         parameter_table(kCrystalDefaults) +
         beam(1,
              "rock = randpm1(); glancing = (bragg + offset + scan * rock) * DEG2RAD;"
              "double speed = harmonic * K2V * 1.8734 / 2 / sin(bragg * DEG2RAD);"
              "vx = -face * speed * sin(glancing);"
              "vy = speed * cos(glancing) * sin(heading * DEG2RAD);"
              "vz = speed * cos(glancing) * cos(heading * DEG2RAD);"
              "x = -vx * 1e-3; y = -vy * 1e-3; z = -vz * 1e-3;") +
         component("crystal", "Monochromator_flat", R"(
mosaich = 'h'
mosaicv = 'v'
extend = '''
  if (!SCATTERED) ABSORB;
  found = order;
  double along = vy * sin(heading * DEG2RAD) + vz * cos(heading * DEG2RAD);
  double across = vy * cos(heading * DEG2RAD) - vz * sin(heading * DEG2RAD);
  aside = across / sqrt(vx * vx + vy * vy + vz * vz) * RAD2DEG;
  azimuth = atan2(across, face * vx * cos(glancing) + along * sin(glancing));
'''
)") + probes;
}

double mosaic_spread(double arc_minutes) { return arc_minutes / 60 * kDegree / std::sqrt(8 * std::log(2.0)); }

// This is the model, written out plainly.
struct MosaicModel {
  explicit MosaicModel(Settings settings) {
    settings.insert(kCrystalDefaults.begin(), kCrystalDefaults.end());
    bragg = settings["bragg"] * kDegree;
    heading = settings["heading"] * kDegree;
    spread_y = mosaic_spread(settings["v"]);
    spread_z = mosaic_spread(settings["h"]);
  }

  // Returns how common the crystallites are that lean so far along the beam and across it.
  double abundance(double along, double across) const {
    const double y = along * std::sin(heading) + across * std::cos(heading);
    const double z = along * std::cos(heading) - across * std::sin(heading);
    return std::exp(-(square(y / spread_y) + square(z / spread_z)) / 2);
  }

  double reflectivity(double offset) const { return 0.7 * abundance(offset, 0); }

  // Returns the abundance of the crystallites that send a ray to this azimuth.
  double on_cone(double offset, double azimuth) const {
    const double glancing = bragg + offset;
    const double swing = std::cos(bragg) * std::cos(azimuth);
    const double out = std::sin(bragg) * std::sin(glancing) + swing * std::cos(glancing);
    const double along = swing * std::sin(glancing) - std::sin(bragg) * std::cos(glancing);
    return abundance(along / out, std::cos(bragg) * std::sin(azimuth) / out);
  }

  double bragg, heading, spread_y, spread_z;
};

TEST(MonochromatorFlat, TheRockingCurveIsTheMosaic) {
  for (Settings settings : std::vector<Settings>{{{"h", 20}, {"v", 50}},
                                                 {{"h", 20}, {"v", 50}, {"heading", 60}, {"face", -1}},
                                                 {{"harmonic", 3}, {"bragg", 70}}}) {
    settings["scan"] = 0.6;
    const MosaicModel model(settings);
    const Outcome outcome = run(crystal_bench(histogram_of("rock", -1, 1)), options_with(settings, 50000));
    EXPECT_TRUE(follows(outcome.monitor("histogram"),
                        [&](double rock) { return model.reflectivity(0.6 * rock * kDegree) / 2; }));
  }
}

class MonochromatorCone : public ::testing::TestWithParam<Settings> {};

TEST_P(MonochromatorCone, FollowsTheCrystallites) {
  const MosaicModel model(GetParam());
  const double offset = GetParam().at("offset") * kDegree;
  const double reach =
      std::min(6 * std::max(model.spread_y, model.spread_z) / std::cos(model.bragg), kernel::kPi);
  const auto on_cone = [&](double azimuth) { return model.on_cone(offset, azimuth); };
  const double scale = model.reflectivity(offset) / integrate(on_cone, -reach, reach);
  for (const Precision precision : kBothPrecisions) {
    const Outcome outcome = run(crystal_bench(histogram_of(fmt::format("azimuth / {:e}", reach), -1, 1)),
                                options_with(GetParam(), 50000, precision));
    EXPECT_TRUE(
        follows(outcome.monitor("histogram"), [&](double x) { return scale * reach * on_cone(x * reach); }));
    EXPECT_EQ(outcome.component("crystal").loop_limit, 0);
  }
}

const std::vector<Settings> kConeCases = {
    {{"offset", 0.1}},
    {{"offset", 0}, {"h", 1}, {"v", 1}, {"bragg", 5}},
    {{"offset", -0.2}, {"h", 60}, {"v", 20}, {"harmonic", 2}},
    {{"offset", 0.3}, {"h", 15}, {"v", 90}, {"heading", 70}, {"face", -1}},
    {{"offset", -0.15}, {"h", 60}, {"v", 15}, {"heading", 140}},
    {{"offset", 0.2}, {"bragg", 88}},
    {{"offset", -0.1}, {"bragg", 89.7}},
    {{"offset", 0.15}, {"bragg", 89.5}, {"h", 20}, {"v", 60}, {"heading", 20}},
    {{"offset", 0.2}, {"bragg", 89.8}, {"h", 30}, {"v", 15}},
};

INSTANTIATE_TEST_SUITE_P(MonochromatorFlat, MonochromatorCone, ::testing::ValuesIn(kConeCases));

TEST(MonochromatorFlat, ReflectsElasticallyAndTellsTheOrder) {
  const std::string toml = crystal_bench(
      count_where("all", "1") +
      count_where("right",
                  "found == harmonic && vx * face > 0 && x == 0 && fabs(t - 1e-3) < 1e-12 && "
                  "fabs(found * wavelength() * 1.8734 - 4 * PI * sin(bragg * DEG2RAD)) < 1e-6"));
  for (const double harmonic : {1, 2, 5}) {
    const Outcome outcome =
        run(toml, options_with({{"harmonic", harmonic}, {"face", harmonic == 2 ? -1 : 1}}, 5000));
    EXPECT_TRUE(agrees(outcome.intensity("all"), 0.7));
    EXPECT_EQ(outcome.rays("right"), outcome.rays("all"));
  }
}

// The beam runs along z from -1 m, and the crystal's planes are 3 angstrom apart.
Outcome run_turned_crystal(double wavelength, const std::string& script, const std::string& keys,
                           const RunOptions& run_options = options(20000)) {
  return run(
      beam(wavelength, "z = -1;" + script) + component("crystal", "Monochromator_flat", "DM = 3\n" + keys) +
          count_where("reflected", "t > 0") + count_where("untouched", "t == 0 && fabs(vx) < 1e-9 && p > 0"),
      run_options);
}

TEST(MonochromatorFlat, OnlyItsFaceReflectsAndTheRestPassesUntouched) {
  const Outcome outcome =
      run_turned_crystal(3, "x = 0.05 * randpm1(); y = 0.05 * randpm1();",
                         "rotated = [0, 30, 0]\nr0 = 0.8\nzwidth = 0.1\nymin = 0.01\nymax = 0.04\n");
  EXPECT_TRUE(agrees(outcome.intensity("reflected"), 0.8 * 0.5 * 0.3));
  EXPECT_EQ(outcome.rays("reflected") + outcome.rays("untouched"), 20000);
}

TEST(MonochromatorFlat, ReflectsNothingBeyondTwiceTheSpacing) {
  const std::string head_on = "rotated = [0, 90, 0]\nr0 = 1\n";
  EXPECT_EQ(run_turned_crystal(6.0001, "", head_on).rays("reflected"), 0);
  const double mismatch = std::acos(5.99999 / 6);
  EXPECT_TRUE(agrees(run_turned_crystal(5.99999, "", head_on).intensity("reflected"),
                     std::exp(-square(mismatch / mosaic_spread(30)) / 2)));
}

TEST(MonochromatorFlat, MeetsAFallingRayWhereItHasFallenTo) {
  RunOptions falling = options(1000);
  falling.gravity = true;
  // At 3 angstrom, 20 m take 15.17 ms, in which a neutron falls 1.128 mm.
  const Outcome outcome = run_turned_crystal(
      3, "z = -20;", "rotated = [0, 30, 0]\nr0 = 1\nymin = -0.00114\nymax = -0.00112\n", falling);
  EXPECT_EQ(outcome.rays("reflected"), 1000);
}

TEST(MonochromatorFlat, RefusesWhatMakesNoCrystal) {
  for (const std::string keys : {"Q = 0", "mosaich = 0", "zmin = 0.05", "r0 = 1.5"}) {
    EXPECT_THAT(refusal(beam(2) + component("c", "Monochromator_flat", keys + "\n")),
                ::testing::HasSubstr(keys));
  }
}

struct CrystalReference {
  Settings settings;
  Estimate all, core, narrow;
};

// McStas 3.7.25 traced 2e6 rays each. It draws the azimuth from a Gaussian of its own and clips the weight
// that corrects for it, so it loses neutrons where the two differ. In these cases the loss is below 0.4 %.
const std::vector<CrystalReference> kCrystalReferences = {
    {{{"bragg", 40}}, {0.308779, 0.00039}, {0.161505, 0.00028}, {0.165434, 0.00029}},
    {{{"bragg", 20}, {"harmonic", 2}, {"face", -1}, {"heading", 30}, {"cut", 0.1}},
     {0.309224, 0.00039},
     {0.161542, 0.00028},
     {0.157631, 0.00028}},
    {{{"h", 20}, {"v", 50}}, {0.206308, 0.00032}, {0.146698, 0.00027}, {0.0701672, 0.00019}},
    {{{"h", 45}, {"v", 30}}, {0.437554, 0.00047}, {0.168633, 0.00029}, {0.235064, 0.00034}},
    {{{"bragg", 80}}, {0.308179, 0.00039}, {0.161713, 0.00028}, {0.113384, 0.00024}},
};

TEST(MonochromatorFlat, AgreesWithMcStas) {
  const std::string toml = crystal_bench(count_where("all", "1") + count_where("core", "fabs(rock) < 0.25") +
                                         count_where("narrow", "fabs(aside) < cut"));
  for (CrystalReference reference : kCrystalReferences) {
    reference.settings["scan"] = 0.6;
    const Outcome outcome = run(toml, options_with(reference.settings, 100000));
    EXPECT_TRUE(agrees(outcome.intensity("all"), reference.all));
    EXPECT_TRUE(agrees(outcome.intensity("core"), reference.core));
    EXPECT_TRUE(agrees(outcome.intensity("narrow"), reference.narrow));
  }
}

}  // namespace
}  // namespace psim::test
