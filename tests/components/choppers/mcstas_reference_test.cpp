// Choppers, selectors, radial collimators and focusing monochromators against McStas 3.7.25, with 1e6 rays.
#include "tests/components/choppers/bench.hpp"

namespace psim::test {
namespace {

const std::pair<const char*, const char*> kBenchProbes[] = {
    {"all", "1"},
    {"corner", "slow + 0.7 * wait - 0.5 * turn + 0.4 * side > 0.1"},
    {"rising", "fabs(vy) > steep"},
    {"later", "t > late"},
    {"met", "hits > 0"}};

struct BenchReference {
  std::string type, keys;
  Settings beam;
  std::vector<Estimate> intensities;  // for each probe
};

const std::vector<BenchReference> kBenchReferences = {
    {"Monochromator_curved",
     "width = 0.15; height = 0.12; NH = 7; NV = 5; RH = 2; RV = 1.5; gap = 0.002; DM = 3.355; mosaic = 40; "
     "t0 = 0.6; rotated = [0, 36.6, 0]",
     {{"band", 0.03}, {"width", 0.12}, {"height", 0.14}, {"fan", 0.5}, {"tilt", 0.5}, {"steep", 30}},
     {{0.8078, 0.00083}, {0.3659, 0.00056}, {0.023279, 0.00015}, {0.44706, 0.00058}, {0.15884, 0.0004}}},
    {"Monochromator_curved",
     "zwidth = 0.03; yheight = 0.02; NH = 4; NV = 6; RV = -2; DM = 6.71; order = 2; r0 = 0.9; rotated = [0, "
     "-36.6, 0]",
     {{"band", 0.03}, {"width", 0.08}, {"height", 0.1}, {"fan", 0.5}, {"steep", 15}},
     {{0.9999, 0.001}, {0.4533, 0.00067}, {0.079489, 0.00028}, {0.88751, 0.00094}, {0.19401, 0.00044}}},
    {"Monochromator_curved",
     "DM = 6.71; order = 1; t0 = 0.5; rotated = [0, 36.6, 0]",
     {{"band", 0.03}, {"width", 0.08}, {"height", 0.1}},
     {{0.6103, 0.00064}, {0.27669, 0.00043}, {0, 0}, {0.46782, 0.00052}, {0.078123, 0.00028}}},
    {"Monochromator_2foc",
     "width = 0.15; height = 0.12; NH = 7; NV = 5; RH = -3; RV = -1.5; gap = 0.002; DM = 3.355; mosaich = "
     "90; mosaicv = 50; rotated = [0, -36.6, 0]",
     {{"band", 0.01}, {"width", 0.07}, {"height", 0.14}, {"fan", 0.2}, {"tilt", 0.5}, {"steep", 25}},
     {{0.6023, 0.00067}, {0.27132, 0.00045}, {0.1543, 0.00029}, {0.32336, 0.00042}, {0.32336, 0.00042}}},
    {"Monochromator_2foc",
     "r0 = 1; mosaic = 60; DM = 2.4; rotated = [0, 56.4, 0]",
     {{"band", 0.01}, {"width", 0.05}, {"height", 0.05}, {"fan", 0.5}, {"steep", 4}},
     {{0.59112, 0.00068}, {0.26133, 0.00045}, {0.27967, 0.00046}, {0.50547, 0.00061}, {0.50547, 0.00061}}},
    {"V_selector",
     "nu = 530",
     {{"band", 0.15}, {"width", 0.04}, {"height", 0.06}, {"fan", 0.6}, {"tilt", 0.5}},
     {{0.17686, 0.00034}, {0.078147, 0.00022}, {0.072177, 0.00021}, {0.17686, 0.00034}, {0.17686, 0.00034}}},
    {"V_selector",
     "nu = -400; alpha = -36; nslit = 40; d = 0.002; radius = 0.1; zdepth = 0.1",
     {{"band", 0.3}, {"width", 0.04}, {"height", 0.06}, {"fan", 0.6}, {"tilt", 0.5}},
     {{0.1749, 0.00032}, {0.074526, 0.00021}, {0.072727, 0.00021}, {0.1749, 0.00032}, {0.1749, 0.00032}}},
    {"Selector",
     "nu = 530; xmin = -0.01; d = 0.001",
     {{"band", 0.15}, {"width", 0.04}, {"height", 0.06}, {"fan", 0.6}, {"tilt", 0.5}},
     {{0.1302, 0.00034}, {0.060417, 0.00023}, {0.052694, 0.00022}, {0.1302, 0.00034}, {0.1302, 0.00034}}},
    {"Collimator_radial",
     "divergence = 30; theta_min = -10; theta_max = 40; radius = 0.4; length = 0.2; yheight = 0.1; "
     "transmission = 0.9",
     {{"back", 0},
      {"width", 0.02},
      {"height", 0.02},
      {"heading", 20},
      {"fan", 40},
      {"tilt", 9},
      {"steep", 60}},
     {{0.67356, 0.00081}, {0.29503, 0.00054}, {0.4682, 0.00068}, {0.46909, 0.00067}, {0.1726, 0.00039}}},
    {"Collimator_radial",
     "nslit = 6; nchan = 10; xwidth = 0.03; roc = 3; theta_min = -10; theta_max = 40; radius = 0.4; length = "
     "0.2; yheight = 0.1; yheight_inner = 0.06",
     {{"back", 0},
      {"width", 0.03},
      {"height", 0.02},
      {"heading", 20},
      {"fan", 40},
      {"tilt", 6},
      {"steep", 60}},
     {{0.6306, 0.00079}, {0.27338, 0.00052}, {0.2507, 0.0005}, {0.6306, 0.00079}, {0.2603, 0.00051}}},
    {"Collimator_radial",
     "nslit = 30; focusing = 1; theta_min = 150; theta_max = 178; radius = 0.3; length = 0.2",
     {{"width", 0.04}, {"height", 0.2}, {"heading", -15}, {"fan", 1}, {"tilt", 6}, {"steep", 60}},
     {{0.28881, 0.00054}, {0.13171, 0.00036}, {0.11837, 0.00034}, {0.28881, 0.00054}, {0.28881, 0.00054}}},
    {"Exact_radial_coll",
     "nslit = 40; d = 0.002; theta_min = -10; theta_max = 40; radius = 0.4; length = 0.2; h_in = 0.1; h_out "
     "= 0.1",
     {{"back", 0},
      {"width", 0.03},
      {"height", 0.02},
      {"heading", 20},
      {"fan", 40},
      {"tilt", 3},
      {"steep", 30}},
     {{0.33734, 0.00058}, {0.16155, 0.0004}, {0.14201, 0.00038}, {0.33734, 0.00058}, {0.33734, 0.00058}}},
    {"MultiDiskChopper",
     "slit_center = '20 -100 170'; slit_width = '10 25 40'; nslits = 3; nu = 60; phase = 30; delay = 0.002; "
     "radius = 0.33",
     {{"width", 0.1}, {"height", 0.1}, {"span", 0.005}, {"start", 0.008}, {"late", 0.008}},
     {{0.45064, 0.00067}, {0.22089, 0.00047}, {0, 0}, {0.33028, 0.00057}, {0.45064, 0.00067}}},
    {"MultiDiskChopper",
     "nu = -40; delta_y = 0.2; radius = 0.23; abs_out = 1; jitter = 3e-4; delay = 0.001",
     {{"width", 0.1}, {"height", 0.1}, {"span", 0.001}, {"start", -0.0005}, {"late", 0.001}},
     {{0.1977, 0.00044}, {0.11099, 0.00033}, {0, 0}, {0.065378, 0.00026}, {0.1977, 0.00044}}},
    {"MultiDiskChopper",
     "slit_center = '20 -100 170'; slit_width = '10 25 40'; nslits = 3; nu = 60; phase = 30; delay = 0.002; "
     "isfirst = 1; equal = 1; nrev = 1; ratio = 2",
     {{"width", 0.1}, {"height", 0.1}, {"late", 0.0018}},
     {{0.20832, 0.00023}, {0.094354, 0.00016}, {0, 0}, {0.071492, 0.00013}, {0, 0}}},
    {"FermiChopper",
     "nu = 100; xwidth = 0.04; nslit = 40; delay = 0.001",
     {{"band", 0.1},
      {"width", 0.06},
      {"height", 0.09},
      {"fan", 0.5},
      {"tilt", 0.5},
      {"span", 0.0002},
      {"late", 0.00105}},
     {{0.2916, 0.00053}, {0.12513, 0.00035}, {0.12671, 0.00035}, {0.073071, 0.00026}, {0.17391, 0.00041}}},
    {"FermiChopper",
     "nu = -200; w = 0.002; nslit = 20; length = 0.04; radius = 0.05; curvature = 2.5; phase = 70; eff = 0.8",
     {{"band", 0.03}, {"width", 0.05}, {"height", 0.05}, {"fan", 0.5}, {"span", 6e-05}, {"late", 0.00102}},
     {{0.15405, 0.00035}, {0.027116, 0.00015}, {0, 0}, {0.098763, 0.00028}, {0.15405, 0.00035}}},
    {"FermiChopper",
     "nu = 50; xwidth = 0.05; nslit = 1; radius = 0.07; zero_time = 1",
     {{"band", 0.1},
      {"width", 0.05},
      {"height", 0.05},
      {"fan", 0.5},
      {"span", 0.02},
      {"start", 0.03},
      {"late", 0}},
     {{0.10069, 0.00031}, {0.052952, 0.00022}, {0, 0}, {0.056216, 0.00023}, {0.10069, 0.00031}}},
    {"FermiChopper",
     "nu = 300; xwidth = 0.04; nslit = 20; zero_time = 2",
     {{"band", 0.03},
      {"width", 0.03},
      {"height", 0.05},
      {"fan", 0.5},
      {"span", 0.0001},
      {"start", 0.0031},
      {"late", 0.00415}},
     {{0.38297, 0.0006}, {0.17186, 0.0004}, {0, 0}, {0.199, 0.00043}, {0.38297, 0.0006}}},
};

TEST(ChoppersAndMonochromators, AgreeWithMcStas) {
  std::string probes;
  for (const auto& [name, condition] : kBenchProbes) probes += count_where(name, condition);
  for (const BenchReference& reference : kBenchReferences) {
    const Outcome outcome =
        run(spread_bench(reference.type, reference.keys, probes), options_with(reference.beam, 50000));
    for (std::size_t i = 0; i < reference.intensities.size(); ++i) {
      EXPECT_TRUE(agrees(outcome.intensity(kBenchProbes[i].first), reference.intensities[i]))
          << reference.type << ": " << reference.keys << ": " << kBenchProbes[i].first;
    }
  }
}

}  // namespace
}  // namespace psim::test
