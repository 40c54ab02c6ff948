// McStas 3.7.25 gave these totals for the same beam and monitors, with 4e6 rays and seed 918273645.
#include "tests/components/monitors/fixture.hpp"

namespace psim::test {
namespace {

struct MonitorReference {
  std::string type, keys, words;
  std::vector<Estimate> totals;  // There is one for each output.
};

std::vector<MonitorReference> monitor_references() {
  const std::string wide = "xwidth = 0.5\nyheight = 0.4";
  return {
      {"Monitor", "xmin = -0.1\nxmax = 0.3\nyheight = 0.4", "", {{0.615165, 0.00044}}},
      {"L_monitor", wide + "\nLmin = 2.5\nLmax = 5", "", {{0.418487, 0.00036}}},
      {"E_monitor", wide + "\nEmin = 3\nEmax = 9", "", {{0.24381, 0.00027}}},
      {"TOF_monitor", wide + "\ntmin = 900\ntmax = 1700", "", {{0.30849, 0.00031}}},
      {"TOF_monitor", wide + "\ndt = 60", "", {{0.280876, 0.00029}}},
      {"PSD_monitor", "xwidth = 0.2\nymin = 0\nymax = 0.1", "", {{0.121606, 0.00019}}},
      {"PSD_monitor_4PI", "radius = 0.2", "", {{0.656888, 0.00045}}},
      {"Divergence_monitor",
       wide + "\nmaxdiv_h = 10\nmaxdiv_v = 7\nnx = 1\nnz = 2",
       "",
       {{0.153632, 0.00022}}},
      {"Monitor_nD", wide, "per cm2, capture", {{0.000648543, 4.3e-07}}},
      {"Monitor_nD", wide, "dx dy all limits=[-5 5]", {{0.0673379, 0.00014}}},
      {"Monitor_nD", wide, "angle limits=[-5 20]", {{0.379587, 0.00034}}},
      {"Monitor_nD", wide, "abs angle limits=[10 20]", {{0.464439, 0.00038}}},
      {"Monitor_nD", wide, "xy limits=[-0.05 0.2] kxy limits=[0.2 0.6]", {{0.21171, 0.00026}}},
      {"Monitor_nD", wide, "log energy limits=[0.5 1], borders", {{0.774314, 0.00048}}},
      {"Monitor_nD",
       wide,
       "multiple lambda limits=[2 4] t limits=[0.001 0.002] kz limits=[2 3]",
       {{0.624812, 0.00044}, {0.312653, 0.00031}, {0.209275, 0.00025}}},
      {"Monitor_nD", wide + "\nbins = 7\nmin = 0.01\nmax = 0.15", "x y", {{0.109707, 0.00018}}},
      {"Monitor_nD", wide + "\nuser1 = \"tag\"", "user1 limits=[-0.1 0.4]", {{0.442686, 0.00037}}},
      {"Monitor_nD",
       "xmin = 0.05\nxmax = 0.3\nyheight = 0.4",
       "x, vy limits=[0 200]",
       {{0.0924085, 0.00017}}},
      {"Monitor_nD", "xwidth = 0.3", "disk, x, per cm2", {{0.000582992, 5e-07}}},
      {"Monitor_nD", "radius = 0.2", "theta limits=[10 60] phi, per cm2", {{0.000155477, 1.9e-07}}},
      {"Monitor_nD", "radius = 0.2\nyheight = 0.15", "sphere theta", {{0.278016, 0.00029}}},
      {"Monitor_nD",
       "radius = 0.3\nyheight = 0.2",
       "theta limits=[-40 15] y, per cm2",
       {{0.0001325, 1.8e-07}}},
      {"Monitor_nD",
       "radius = 0.3\nyheight = 0.2",
       "banana incoming, z limits=[-0.3 -0.25]",
       {{0.778156, 0.00049}}},
      {"Monitor_nD", "xwidth = 0.6\nyheight = 0.2", "cylinder, xz limits=[0.1 0.299]", {{0.373259, 0.00034}}},
      {"Monitor_nD",
       "xwidth = 0.3\nyheight = 0.2\nzdepth = 0.4",
       "radius limits=[0.15 0.23]",
       {{0.438044, 0.00036}}},
      {"Monitor_nD",
       "xwidth = 0.3\nyheight = 0.2\nzdepth = 0.02",
       "box pressure, lambda",
       {{0.251691, 0.00023}}},
      {"Monitor_nD", wide, "previous, t limits=[0 0.0005] vxz limits=[800 1500]", {{0.121054, 0.00019}}},
  };
}

TEST(Monitors, AgreeWithMcStas) {
  std::string instrument = "[instrument]\nuservars = [\"tag\"]\n" +
                           beam(1,
                                "x = 0.04 * randpm1(); y = 0.03 * randpm1(); t = 0.002 * rand01();"
                                "vx = 500 * randpm1(); vy = 400 * randpm1(); vz = 500 + 1500 * rand01();"
                                "p *= 1 + x / 0.05; tag = vx * t;");
  std::vector<Estimate> totals;
  for (const MonitorReference& reference : monitor_references()) {
    const std::string words = reference.words.empty() ? "" : "\noptions = \"" + reference.words + '"';
    instrument += placed(fmt::format("m{}", totals.size()), reference.type, 0.6,
                         "restore_neutron = 1\n" + reference.keys + words);
    totals.insert(totals.end(), reference.totals.begin(), reference.totals.end());
  }
  const Outcome outcome = run(instrument, options(300000));
  ASSERT_EQ(outcome.monitors.size(), totals.size());
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const MonitorResult& monitor = outcome.monitors[i];
    EXPECT_TRUE(agrees(monitor.estimate(monitor.total), totals[i])) << monitor.layout.name;
  }
}

}  // namespace
}  // namespace psim::test
