// These tests compare sources, apertures and the chopper with McStas 3.7.25, which traced 4e6 rays each.
#include <array>

#include "tests/support/run.hpp"

namespace psim::test {
namespace {

struct BeamReference {
  const char *type, *keys;
  std::array<Estimate, 4> intensities;  // These follow the order of kBeamProbes.
};

struct BeamProbe {
  const char *name, *type, *keys;
};

constexpr std::array<BeamProbe, 4> kBeamProbes = {{
    {"all", "Monitor", "xwidth = 2\nyheight = 2\n"},
    {"corner", "Monitor", "xmin = 0.004\nxmax = 1\nymin = 0.02\nymax = 1\n"},
    {"band", "L_monitor", "xwidth = 2\nyheight = 2\nnL = 1\nLmin = 3.5\nLmax = 4.2\n"},
    {"early", "TOF_monitor", "xmin = 0\nxmax = 1\nyheight = 2\nnt = 1\ntmax = 2400\n"},
}};

constexpr BeamReference kSourceReferences[] = {
    {"Source_simple",
     "radius = 0.03\ndist = 2\nfocus_xw = 0.03\nfocus_yh = 0.08\nlambda0 = 4\ndlambda = 1\nflux = 1e8\n",
     {{{3.39113e+06, 1.7e+03}, {400439, 5.8e+02}, {1.18708e+06, 1e+03}, {675304, 7.6e+02}}}},
    {"Source_simple",
     "xwidth = 0.02\nyheight = 0.06\ndist = 2\nE0 = 5\ndE = 0.8\ngauss = 1\nflux = 1e8\n",
     {{{2.5898e+06, 1.3e+03}, {406523, 5.1e+02}, {1.70052e+06, 1e+03}, {257923, 4.1e+02}}}},
    {"Source_simple",
     "radius = 0.1\ndist = 0.5\nfocus_xw = 0.15\nfocus_yh = 0.1\nlambda0 = 4\ndlambda = 0.5\nflux = 0\n",
     {{{0.00450108, 2.3e-06}, {0.00104534, 1.1e-06}, {0.00315146, 1.9e-06}, {0.00054743, 7.9e-07}}}},
    {"Source_simple",
     "xwidth = 0.02\nyheight = 0.06\ndist = 2\nlambda0 = 4\ndlambda = 0.5\ngauss = 1\nrotated = [0, 0, 30]\n",
     {{{0.0161862, 8.1e-06}, {0.00253158, 3.2e-06}, {0.00803581, 5.7e-06}, {0.00277012, 3.3e-06}}}},
    {"Source_div",
     "xwidth = 0.02\nyheight = 0.04\nfocus_aw = 3\nfocus_ah = 12\nlambda0 = 4\ndlambda = 1\nflux = 1e8\n",
     {{{1.75139e+07, 8.8e+03}, {3.80005e+06, 4.1e+03}, {6.12812e+06, 5.2e+03}, {3.46538e+06, 3.9e+03}}}},
    {"Source_div",
     "xwidth = 0.02\nyheight = 0.04\nfocus_aw = 1\nfocus_ah = 2\nE0 = 5\ndE = 0.8\ngauss = 1\n",
     {{{0.00779781, 3.9e-06}, {0.000991854, 1.4e-06}, {0.00511878, 3.2e-06}, {0.000778878, 1.2e-06}}}},
    {"Source_Maxwell_3",
     "size = 0.05\nLmin = 1\nLmax = 9\ndist = 2\nfocus_xw = 0.03\nfocus_yh = 0.05\nT1 = 300\nT2 = 40\nT3 = "
     "15\nI1 = 1e10\nI2 = 2e10\nI3 = 5e9\n",
     {{{2.96263e+08, 1.7e+05}, {2.09475e+07, 4.7e+04}, {4.08352e+07, 6.9e+04}, {8.71609e+07, 1.1e+05}}}},
    {"Source_gen",
     "radius = 0.04\ndist = 2\nLmin = 1\nLmax = 9\nT1 = 200\nI1 = 1e10\nT2 = 35\nI2 = 3e10\nT3 = 20\nI3 = "
     "1e9\n",
     {{{2.64506e+09, 1.6e+06}, {4.14846e+08, 6.3e+05}, {4.24627e+08, 7.2e+05}, {7.59323e+08, 9.3e+05}}}},
    {"Source_gen",
     "xwidth = 0.03\nzdepth = 0.01\ndist = 2\nEmin = 3\nEmax = 9\nI1 = 1e8\n",
     {{{8.92863e+06, 4.5e+03}, {1.40345e+06, 1.8e+03}, {2.833e+06, 2.5e+03}, {1.58052e+06, 1.9e+03}}}},
    {"Source_gen",
     "focus_aw = 4\nfocus_ah = 10\nE0 = 6\ndE = 2\nI1 = 0\nrotated = [0, 0, 30]\n",
     {{{0.000968397, 4.8e-07}, {0.000210083, 2.3e-07}, {0.000511584, 3.5e-07}, {0.000217483, 2.3e-07}}}},
};

// Each component stands 1 m from this source.
constexpr const char* kApertureReferenceSource =
    "xwidth = 0.06\nyheight = 0.1\ndist = 2\nfocus_xw = 0.06\nfocus_yh = 0.1\nlambda0 = 4\ndlambda = 1\nflux "
    "= 1e8\n";

constexpr BeamReference kApertureReferences[] = {
    {"Slit",
     "radius = 0.02\n",
     {{{8.88432e+06, 6.3e+03}, {1.32608e+06, 2.4e+03}, {3.11311e+06, 3.7e+03}, {1.76989e+06, 2.8e+03}}}},
    {"Beamstop",
     "radius = 0.015\n",
     {{{1.21857e+07, 7.4e+03}, {1.84236e+06, 2.9e+03}, {4.26535e+06, 4.4e+03}, {2.43152e+06, 3.3e+03}}}},
    {"Beamstop",
     "xmin = -0.01\nxmax = 0.02\nyheight = 0.05\n",
     {{{8.24685e+06, 6.1e+03}, {1.10592e+06, 2.2e+03}, {2.89206e+06, 3.6e+03}, {1.3562e+06, 2.5e+03}}}},
    {"Collimator_linear",
     "length = 0.4\ndivergence = 50\ntransmission = 0.9\n",
     {{{4.96322e+06, 3.7e+03}, {672160, 1.4e+03}, {1.73625e+06, 2.2e+03}, {991669, 1.6e+03}}}},
    {"Collimator_linear",
     "xmin = -0.01\nxmax = 0.03\nyheight = 0.07\ndivergence = 60\ndivergenceV = 90\ntransmission = 0.8\n",
     {{{1.29691e+06, 1.3e+03}, {179937, 4.9e+02}, {453002, 7.9e+02}, {363349, 7.1e+02}}}},
    {"DiskChopper",
     "theta_0 = 20\nradius = 0.3\nyheight = 0.06\nnu = 150\nnslit = 2\ndelay = 0.00095\n",
     {{{1.05678e+07, 6.9e+03}, {1.56542e+06, 2.7e+03}, {5.25344e+06, 4.9e+03}, {2.46146e+06, 3.3e+03}}}},
    {"DiskChopper",
     "xwidth = 0.05\nradius = 0.2\nyheight = 0.08\nnu = -200\nphase = 70\njitter = 5e-5\n",
     {{{8.33571e+06, 6.1e+03}, {1.22177e+06, 2.3e+03}, {4.88041e+06, 4.7e+03}, {2.29038e+06, 3.2e+03}}}},
    {"DiskChopper",
     "theta_0 = 30\nradius = 0.1\nyheight = 0.05\nnu = 100\nnslit = 1\ndelay = 0.001\nabs_out = 0\n",
     {{{1.32494e+07, 7.7e+03}, {2.3902e+06, 3.3e+03}, {4.8936e+06, 4.7e+03}, {2.28041e+06, 3.2e+03}}}},
    {"DiskChopper",
     "theta_0 = 15\nradius = 0.3\nyheight = 0.1\nnu = -250\nnslit = 4\ndelay = 0.0008\nisfirst = 1\nn_pulse "
     "= 3\njitter = 1e-4\n",
     {{{2.99651e+06, 1.5e+03}, {454910, 5.8e+02}, {1.049e+06, 8.9e+02}, {314569, 4.9e+02}}}},
    {"DiskChopper",
     "theta_0 = 6\nradius = 0.3\nyheight = 0.08\nnu = 0\nphase = 2\n",
     {{{1.04947e+07, 6.9e+03}, {1.11518e+06, 2.2e+03}, {3.67111e+06, 4.1e+03}, {1.53272e+06, 2.6e+03}}}},
};

void expect_beam_reference(std::string instrument, const BeamReference& reference) {
  SCOPED_TRACE(instrument);
  for (const BeamProbe& probe : kBeamProbes) {
    instrument +=
        component(probe.name, probe.type,
                  std::string(probe.keys) + "at = [0, 0, 2.5]\nrelative = 'absolute'\nrestore_neutron = 1\n");
  }
  for (const Precision precision : kBothPrecisions) {
    RunOptions settings = in_precision(precision, 200000);
    const Outcome outcome = run(instrument, settings);
    for (std::size_t i = 0; i < kBeamProbes.size(); ++i) {
      EXPECT_TRUE(agrees(outcome.intensity(kBeamProbes[i].name), reference.intensities[i]))
          << kBeamProbes[i].name << " in " << name_of(precision);
    }
  }
}

TEST(McStasReference, Sources) {
  for (const BeamReference& reference : kSourceReferences) {
    expect_beam_reference(component("source", reference.type, reference.keys), reference);
  }
}

TEST(McStasReference, AperturesAndChoppers) {
  for (const BeamReference& reference : kApertureReferences) {
    expect_beam_reference(
        component("source", "Source_simple", kApertureReferenceSource) +
            component("aperture", reference.type, std::string(reference.keys) + "at = [0, 0, 1]\n"),
        reference);
  }
}

}  // namespace
}  // namespace psim::test
