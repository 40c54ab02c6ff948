// A ray that is already past a component is taken back along its last free flight.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/components/catalogue.hpp"
#include "tests/components/samples/probes.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

// The beam is 6 cm square and 1 degree wide, at 6 angstrom.
std::string wide_beam() {
  return beam(6,
              "x = 0.03 * randpm1(); y = 0.03 * randpm1(); vx = 0.0087 * vz * randpm1(); vy = 0.0087 * vz * "
              "randpm1();");
}

std::string placed(double z, const std::string& keys = "") {
  return fmt::format("relative = 'absolute'\nat = [0, 0, {}]\n{}\n", z, keys);
}

std::string flat_monitor(const std::string& name, double z, const std::string& keys = "") {
  return component(name, "Monitor", placed(z, "xwidth = 1\nyheight = 1\n" + keys));
}

constexpr const char* kPerfectWalls = "w1 = 0.06\nh1 = 0.06\nm = 4\nR0 = 1\nalpha = 0\nW = 1e-5\n";

std::string warnings_of_run(const std::string& toml, std::uint64_t ncount) {
  ::testing::internal::CaptureStderr();
  run(toml, options(ncount));
  return ::testing::internal::GetCapturedStderr();
}

TEST(TakingBack, AKinkedGuideLosesOnlyWhatReflectsInTheWedge) {
  for (const Precision precision : kBothPrecisions) {
    for (const bool gravity : {false, true}) {
      RunOptions chosen = in_precision(precision, 20000);
      chosen.gravity = gravity;
      const std::string walls = kPerfectWalls + std::string("l = 1\n");
      const Outcome outcome =
          run(wide_beam() + component("first", "Guide_gravity", walls) +
                  component("second", "Guide", walls + "at = [0, 0, 1]\nrotated = [0, 0.1, 0]") +
                  flat_monitor("after", 2.01),
              chosen);
      // The wedge is 52 microns deep at most, in which 1e-5 of the rays reflect.
      EXPECT_GE(outcome.rays("after"), 19997);
    }
  }
}

TEST(TakingBack, SinglePrecisionLosesNothingAfterALongGuide) {
  const Outcome outcome =
      run(wide_beam() + component("guide", "Guide_gravity", kPerfectWalls + std::string("l = 160")) +
              flat_monitor("end", 160),
          in_precision(Precision::kSingle, 20000));
  EXPECT_GE(outcome.rays("end"), 19997);
}

struct Overtaken {
  std::string type, keys;
};

// These planes, tilted planes, plates and bodies all stand at z = 1.
const std::vector<Overtaken>& overtaken_components() {
  static const std::vector<Overtaken> all = {
      {"Slit", "radius = 0.02\nrotated = [0, 30, 0]"},
      {"Beamstop", "radius = 0.02\nrotated = [20, 0, 0]"},
      {"Monitor", "rotated = [0, 45, 0]"},
      {"Monitor_nD", "xwidth = 0.05\nyheight = 0.05\nrotated = [0, 45, 0]\noptions = 'x bins=4'"},
      {"Monitor_nD", "radius = 0.02\noptions = 'sphere incoming z bins=4 limits=[-0.03 0.03]'"},
      {"Guide", std::string(kPerfectWalls) + "l = 3"},
      {"Guide_gravity", "w1 = 0.04\nh1 = 0.04\nl = 3\nnslit = 3"},
      {"Collimator_linear", "xwidth = 0.1\nyheight = 0.1\nlength = 0.2\ndivergence = 40"},
      {"DiskChopper", "theta_0 = 90\nradius = 0.5\nyheight = 0.1\nnu = 100\ndelay = 0.0015"},
      {"Vertical_T0a", "len = 0.3\nw1 = 0.05\nw2 = 0.06\nnu = 1\ntc = 0.0015\nymin = -0.1\nymax = 0.1"},
      {"Mirror", "xwidth = 2\nyheight = 0.1\ncenter = 1\nm = 5\nrotated = [0, 89, 0]"},
      {"Monochromator_flat", "zwidth = 0.1\nyheight = 0.1\nDM = 3.355\nrotated = [0, 63.4, 0]"},
      {"Monochromator_curved",
       "zwidth = 0.02\nyheight = 0.02\nNH = 5\nNV = 5\nRV = 2\nDM = 3.355\nrotated = [0, 63.4, 0]"},
      {"Pol_mirror", "zwidth = 2\nyheight = 0.1\nrotated = [0, 1, 0]"},
      {"Incoherent", "radius = 0.02\nyheight = 0.05"},
      {"Incoherent", "radius = 0.02\nthickness = 0.002\nconcentric = 1"},
      {"V_sample", "radius = 0.02\nyheight = 0.05"},
      {"Isotropic_Sqw", "radius = 0.02\nrho = 0.07\nsigma_inc = 5\nsigma_abs = 5"},
      {"Res_sample", "radius = 0.02\nyheight = 0.05\nfocus_r = 0.5\ntarget_z = 1"},
  };
  return all;
}

// The first probe has flown the rays to the component's centre, or a metre beyond. For the reference it
// stands at the start.
TEST(TakingBack, AnEarlierMonitorShieldsNoComponent) {
  for (const auto& [type, keys] : overtaken_components()) {
    const std::string toml =
        parameter_table({{"probe_z", 0}}) + wide_beam() +
        component("probe", "Monitor", "at = [0, 0, 'probe_z']\nxwidth = 1\nyheight = 1") +
        component("part", type, placed(1, keys) + "extend = 'p *= 1 + SCATTERED;'") +
        (keys.ends_with("concentric = 1") ? component("second_half", type, keys) : "") +
        count_where("turned", "vz < 650") + count_where("all", "1");
    for (const bool gravity : {false, true}) {
      const auto trace = [&](double probe_z) {
        RunOptions chosen = options_with({{"probe_z", probe_z}}, 2000);
        chosen.gravity = gravity;
        return run(toml, chosen);
      };
      const Outcome expected = trace(0);
      ASSERT_GT(expected.rays("all"), 0) << type;
      for (const double probe_z : {1.0, 2.0}) {
        const Outcome outcome = trace(probe_z);
        EXPECT_EQ(outcome.component("part").past_entrance, 0) << type;
        for (const char* name : {"turned", "all"}) {
          EXPECT_EQ(outcome.rays(name), expected.rays(name)) << type << ' ' << keys << ' ' << probe_z;
          EXPECT_NEAR(outcome.intensity(name).value, expected.intensity(name).value, 1e-5) << type;
        }
      }
    }
  }
}

TEST(TakingBack, RoundMonitorsCountARayThatHasLeftThem) {
  const Outcome outcome = run(
      beam(2) + flat_monitor("far", 3) + component("sphere", "PSD_monitor_4PI", placed(1, "radius = 0.5")) +
          flat_monitor("again", 3) + component("wall", "Cyl_monitor", placed(1, "radius = 0.5")),
      options(100));
  EXPECT_EQ(outcome.rays("sphere"), 100);
  EXPECT_EQ(outcome.rays("wall"), 100);
}

TEST(TakingBack, TheFlightSurvivesQueuesGroupsAndScripts) {
  const std::string toml =
      beam(2) + component("fly", "Arm", placed(2, "extend = 'PROP_Z0; t = 0; if (_uid % 4 == 0) vx += 1;'")) +
      component("split", "Arm", "split = 3") +
      component("wrong", "Slit", placed(1.5, "xmin = 1\nxmax = 2\nyheight = 1\ngroup = 'g'")) +
      component("right", "Slit", placed(1.5, "radius = 1\ngroup = 'g'")) +
      component("back", "Arm", placed(1, "extend = 'PROP_Z0;'")) + flat_monitor("early", 0.5);
  for (const Mode mode : kBothModes)
    EXPECT_EQ(run(toml, with_mode(mode, options(1000))).rays("early"), 3 * 750);
}

TEST(TakingBack, NoRayGoesBackBeyondAReflection) {
  // At this angle a ray crosses the guide in 2 m, so half of them reflect in its last metre.
  const std::string slanting = beam(6, "x = 0.03 * randpm1(); vx = 0.03 * vz;");
  for (const char* type : {"Guide_gravity", "Guide"}) {
    for (const bool gravity : {false, true}) {
      RunOptions chosen = options(20000);
      chosen.gravity = gravity;
      const Outcome outcome = run(slanting + component("guide", type, kPerfectWalls + std::string("l = 5")) +
                                      flat_monitor("exit", 5) + flat_monitor("within", 4),
                                  chosen);
      EXPECT_TRUE(agrees(outcome.intensity("within"), 0.5)) << type;
      EXPECT_EQ(outcome.rays("within") + outcome.component("within").past_entrance, 20000);
    }
  }
}

TEST(TakingBack, ADetectorForBackscatteringDoesNotCountTheIncomingBeam) {
  const std::string crystal =
      "zwidth = 0.1\nyheight = 0.1\nNH = 1\nNV = 1\nDM = 3\nr0 = 0.5\nrotated = [0, 89.9, 0]";
  const Outcome outcome =
      run(beam(6) + component("analyser", "Monochromator_curved", placed(2, crystal)) +
              count_where("reflected", "vz < 0") + flat_monitor("detector", 1, "rotated = [0, 180, 0]"),
          options(1000));
  EXPECT_GT(outcome.rays("reflected"), 0);
  EXPECT_EQ(outcome.rays("detector"), outcome.rays("reflected"));
}

TEST(TakingBack, ARayThatHasCrossedASampleGoesBackOnlyIntoIt) {
  const std::string absorber = "xwidth = 0.1\nyheight = 0.1\nzdepth = 0.02\nsigma_inc = 0";
  const Outcome outcome =
      run(beam(2) + component("sample", "Incoherent", placed(1, absorber)) +
              flat_monitor("before", 0.9, "restore_neutron = 1") + flat_monitor("centre", 1),
          options(100));
  EXPECT_EQ(outcome.rays("before"), 0);
  EXPECT_EQ(outcome.rays("centre"), 100);
}

// Whatever a component does to a ray, one that it has turned must not be traced back through it.
TEST(TakingBack, EveryComponentEndsTheFlightOfARayThatItTurns) {
  const std::string notes = "[instrument]\nuservars = ['u', 'v', 'w']\n" +
                            beam(4,
                                 "x = 0.004 * randpm1(); y = 0.004 * randpm1(); t = 0.02 * rand01();"
                                 "vx = u = 20 * randpm1(); vy = v = 20 * randpm1(); w = vz; z = -0.2;");
  // A ray whose flight reaches back to its start comes to this plane at its first velocity, or not at all.
  const std::string probe =
      component("start", "Arm", placed(-0.2, "extend = 'PROP_Z0;'")) +
      count_where("turned", "vz > 0 && fabs(vx - u) + fabs(vy - v) + fabs(vz - w) > 0.5");
  for (const ComponentType* type : Catalogue::built_in().types()) {
    const std::string toml = fmt::format(
        "{}{}{}", notes, component("part", std::string(type->name), std::string(type->example)), probe);
    if (!refusal(toml).empty()) continue;  // The type needs a file.
    RunOptions on_cpu = options(300);
    on_cpu.backend = Backend::kCpu;
    EXPECT_EQ(run(toml, on_cpu).rays("turned"), 0) << type->name;
  }
}

TEST(TakingBack, AFileInMcStasDialectIsToldWhereItMatters) {
  const auto instrument = [](double probe_z) {
    return beam(2) + flat_monitor("probe", probe_z) +
           component("sample", "Incoherent", placed(1, "radius = 0.01\np_interact = 0")) +
           count_where("all", "1");
  };
  EXPECT_THAT(warnings_about(kInMcStasDialect + instrument(1)),
              HasSubstr("'sample': expect another result than McStas"));
  EXPECT_EQ(warnings_about(kInMcStasDialect + instrument(0.9)), "");
  EXPECT_THAT(run(instrument(1), options(1000)).corrections, ::testing::Contains(HasSubstr("already past")));
  EXPECT_THAT(run(instrument(0.9), options(1000)).corrections, ::testing::IsEmpty());
}

TEST(TakingBack, ARealOverlapIsNamedWithItsShare) {
  // A thousandth of the rays enter the guide, and half of those reflect in the guide's last metre.
  const std::string toml =
      beam(6, "if (_uid % 1000) ABSORB; x = 0.03 * (_uid % 2000 ? 0.5 : -0.5); vx = 0.03 * vz;") +
      component("long", "Guide_gravity", kPerfectWalls + std::string("l = 5"));
  EXPECT_THAT(warnings_of_run(toml + component("late", "Slit", placed(4, "radius = 1")), 100000),
              ::testing::ContainsRegex(
                  "'late' loses about (49|50|51) % of the rays that come to it .50 rays., because 'long'"));
  for (const std::string& monitor :
       {flat_monitor("late", 4, "restore_neutron = 1"),
        component("late", "Monitor_nD", placed(4, "xwidth = 1\nyheight = 1\noptions = 'x'"))}) {
    EXPECT_THAT(warnings_of_run(toml + monitor, 100000), HasSubstr("'late' misses about"));
  }
  EXPECT_EQ(warnings_of_run(toml + flat_monitor("late", 5), 100000), "");
}

TEST(TakingBack, AFaultInThePilotForAnOverlapLosesNoResult) {
  const std::string toml = "[instrument]\nsetup = 'double table[100];'\n" +
                           beam(2, "t = table[_uid]; z = _uid % 2 ? 1e-3 : -1;") + flat_monitor("late", 0);
  EXPECT_THAT(warnings_of_run(toml, 100), HasSubstr("'late' loses about 5"));
}

}  // namespace
}  // namespace psim::test
