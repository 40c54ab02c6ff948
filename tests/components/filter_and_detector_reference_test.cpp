// These tests compare windows, simple samples and the gas detector with McStas 3.7.25, which traced 1e6 rays
// for each case (3e5 for the multilayer).
#include "tests/components/monitors/gas_tables.hpp"
#include "tests/components/samples/probes.hpp"
#include "tests/components/warnings.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

struct PassageReference {
  const char *type, *keys;
  Estimate all, turned, fast;  // These count the rays that go on.
  Estimate detected;
};

constexpr PassageReference kPassageReferences[] = {
    {"Filter_graphite",
     "length = 0.04\nxwidth = 0.012\nymin = -0.002\n",
     {0.434556, 0.00057},
     {0, 0},
     {0.169455, 0.00034}},
    {"Filter_gen",
     "filename = 'filter'\nthickness = 1.7\nscaling = 0.8\nxwidth = 0.01\n",
     {0.27779, 0.00034},
     {0, 0},
     {0.0593046, 0.0001}},
    {"V_sample",
     "radius = 0.008\nyheight = 0.008\nthickness = 0.003\nfrac = 0.7\nf_QE = 0.5\ngamma = 1\n",
     {0.68378, 0.00089},
     {0.0505669, 0.00013},
     {0.363089, 0.00069}},
    {"V_sample",
     "xwidth = 0.01\nyheight = 0.03\nzdepth = 0.006\nmultiples = 0\npack = 0.6\nfocus_aw = 10\nfocus_ah = "
     "6\n",
     {0.148173, 0.00038},
     {3.27903e-05, 6.4e-08},
     {0.0680865, 0.00026}},
    {"Sans_spheres",
     "radius = 0.006\nyheight = 0.02\nR = 40\nPhi = 0.01\nsigma_abs = 20\nfocus_r = 0.5\n",
     {0.0863317, 0.00026},
     {0.00461037, 1.4e-05},
     {0.0350228, 0.00018}},
    {"SANS_spheres2",
     "zthick = 0.002\nR = 30\nphi = 0.05\ndsdw_inc = 0.05\nQmaxd = 10\nsc_aim = 0.6\n",
     {0.986969, 0.0013},
     {0.0413294, 0.00025},
     {0.453528, 0.00091}},
    {"SANS_spheres2",
     "zthick = 0.004\nR = 30\nphi = 0.05\ndsdw_inc = 0.02\nQmaxd = 10\nQmind = 0.002\nsc_aim = 0.6\nsinglesp "
     "= 0\n",
     {0.999502, 0.0013},
     {0.0469737, 0.00025},
     {0.458517, 0.00091}},
    {"Multilayer_Sample",
     "xwidth = 0.2\nzlength = 0.8\nnlayer = 2\nsldPar = [0, 9.4e-06, -1.9e-06, 6.35e-06]\ndPar = [150, "
     "70]\nsigmaPar = [10, 5, 20]\nrotated = [-1, 0, 0]\n",
     {0.16249, 0.00066},
     {0.0460235, 0.00023},
     {0.0548599, 0.00042}},
    {"PSD_Detector",
     "xwidth = 0.008\nyheight = 0.008\nzdepth = 0.005\nnx = 16\nny = 16\nthreshold = 500\nxChDivRelSigma = "
     "0.1\nFN_Conv = 'converter'\nFN_Stop = 'stopper'\n",
     {0.678662, 0.00082},
     {0, 0},
     {0.353045, 0.00059},
     {0.196687, 0.00044}},
    {"PSD_Detector",
     "radius = 0.004\nyheight = 0.006\nnx = 1\nny = 20\nthreshold = 700\ninterpolate = 0\np_interact = "
     "1\nPressureStop = 2\nyChDivRelSigma = 0.2\nFN_Conv = 'converter'\nFN_Stop = 'stopper'\n",
     {0.731081, 0.0008},
     {0, 0},
     {0.366543, 0.00056},
     {0.149117, 0.00031}},
    {"PSD_Detector",
     "radius = 0.02\nangle = 14\nyheight = 0.006\nzdepth = 0.02\ndc = 0.015\nborderx = 0.002\nbordery = "
     "0.001\nnx = 20\nny = 20\nPressureConv = 2\np_interact = 0.95\nthreshold = 300\nFN_Conv = "
     "'converter'\nFN_Stop = 'stopper'\nat = [0, 0, -0.5]\n",
     {0.33621, 0.00041},
     {0, 0},
     {0.22413, 0.00035},
     {0.525779, 0.00062}},
};

using FiltersAndDetectors = WithDataFolder;

TEST_F(FiltersAndDetectors, AgreeWithMcStas) {
  write_gas_tables(folder);
  folder.write("filter", "# energy multiply\n1 0.9\n5 0.7\n9 0.2\n13 0.4\n");
  const std::string source =
      beam(1,
           "x = 0.003 * randpm1(); y = 0.003 * randpm1(); z = -0.5; vz /= 1.2 + 6 * rand01();"
           "vx = 0.01 * vz * randpm1(); vy = 0.01 * vz * randpm1();");
  const std::string probes = count_where("all", "1") + count_where("turned", "vy > 0.02 * fabs(vz)") +
                             count_where("fast", "vx * vx + vy * vy + vz * vz > 1e6");
  for (const PassageReference& reference : kPassageReferences) {
    SCOPED_TRACE(std::string(reference.type) + "\n" + reference.keys);
    const std::string instrument = fmt::format("{}{}{}{}", kInMcStasDialect, source,
                                               component("tried", reference.type, reference.keys), probes);
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome = run(instrument, finding_files(options(40000), precision));
      EXPECT_TRUE(agrees(outcome.intensity("all"), reference.all));
      EXPECT_TRUE(agrees(outcome.intensity("turned"), reference.turned));
      EXPECT_TRUE(agrees(outcome.intensity("fast"), reference.fast));
      if (reference.detected.value == 0) continue;
      EXPECT_TRUE(agrees(outcome.intensity("tried"), reference.detected));
    }
  }
}

}  // namespace
}  // namespace psim::test
