// These tests compare guides and mirrors with McStas 3.7.25, which traced 6e5 rays for each case.
#include <array>

#include "tests/support/data_folder.hpp"

namespace psim::test {
namespace {

struct GuideReference {
  const char *type, *keys;
  std::array<Estimate, 5> intensities;  // These follow the order of kGuideMonitors.
};

constexpr std::array<std::pair<const char*, const char*>, 5> kGuideMonitors = {{
    {"all", "xwidth = 9\nyheight = 9\n"},
    {"to_plus_x", "xwidth = 9\nyheight = 9\nwhen = 'vx > 0'\n"},
    {"rising", "xwidth = 9\nyheight = 9\nwhen = 'vy > 0'\n"},
    {"spot", "xmin = 0.005\nxmax = 0.03\nymin = -0.005\nymax = 0.015\n"},
    {"scatterings", "xwidth = 9\nyheight = 9\n"},
}};

constexpr GuideReference kGuideReferences[] = {
    {"Guide_simple",
     "w1 = 0.04\nh1 = 0.05\nw2 = 0.02\nl = 4\nm = 3\n",
     {{{0.51821, 8.8e-04}, {0.25734, 6.2e-04}, {0.25043, 6.1e-04}, {0.050188, 2.7e-04}, {1.3397, 2.3e-03}}}},
    {"Guide_channeled",
     "w1 = 0.04\nh1 = 0.05\nw2 = 0.03\nh2 = 0.06\nl = 4\nmx = 3\nmy = 2\nQcy = 0.025\nalphax = 6\n",
     {{{0.61926, 9.9e-04}, {0.30606, 6.9e-04}, {0.29723, 6.8e-04}, {0.065208, 3.2e-04}, {1.4078, 2.4e-03}}}},
    {"Guide_channeled",
     "w1 = 0.04\nh1 = 0.05\nh2 = 0.03\nl = 4\nm = 3\nQc = 0.02\nalpha = 3\nmx = 1\nnslit = 4\nd = 0.002\n",
     {{{0.47447, 8.4e-04}, {0.23879, 6.0e-04}, {0.23345, 5.9e-04}, {0.11887, 4.2e-04}, {2.252, 4.2e-03}}}},
    {"Guide_channeled",
     "w1 = 0.04\nh1 = 0.05\nl = 0.05\nmx = 2\nnslit = 20\nd = 0.0002\nnu = 1\nphase = -1\n",
     {{{0.50876, 9.1e-04}, {0.36584, 7.7e-04}, {0.27577, 6.7e-04}, {0.027386, 2.1e-04}, {0.58919, 1.1e-03}}}},
    {"Bender",
     "w = 0.04\nh = 0.05\nr = 300\nl = 4\nma = 3\nmi = 1.5\nms = 2.5\nR0i = 0.9\nalphas = 3\n",
     {{{0.54845, 9.1e-04}, {0.2746, 6.6e-04}, {0.26452, 6.3e-04}, {0.11978, 4.3e-04}, {0.54845, 9.1e-04}}}},
    {"Bender",
     "w = 0.04\nh = 0.05\nr = 50\nWin = 0.08\nk = 6\nd = 0.001\nma = 4\nQca = 0.022\nWa = 0.002\nmi = 3\n",
     {{{0.35141, 6.3e-04}, {0.17598, 4.5e-04}, {0.1701, 4.4e-04}, {0.053861, 2.5e-04}, {0.35141, 6.3e-04}}}},
    {"Guide_curved",
     "w1 = 0.04\nh1 = 0.05\nl = 4\ncurvature = 400\nm = 3\n",
     {{{0.6234, 9.9e-04}, {0.52805, 9.1e-04}, {0.30096, 6.9e-04}, {0.17414, 5.2e-04}, {1.3863, 2.3e-03}}}},
    {"Guide_tapering",
     "option = 'elliptical'\nw1 = 0.04\nh1 = 0.05\nl = 4\nlinw = 1\nloutw = 0.3\nlinh = 6\nlouth = 0.5\nmx = "
     "4\nmy = 3\nsegno = 60\n",
     {{{0.47791, 8.2e-04}, {0.2145, 5.5e-04}, {0.23517, 5.7e-04}, {0.093235, 3.6e-04}, {0.81708, 1.6e-03}}}},
    {"Guide_tapering",
     "option = 'parabolical'\nw1 = 0.04\nh1 = 0.05\nl = 4\nloutw = 0.5\nlinh = 2\nmx = -2\nmy = -1.5\nalphax "
     "= 3\nQcy = 0.025\nsegno = 7\n",
     {{{0.49583, 8.7e-04}, {0.24924, 6.1e-04}, {0.24977, 6.2e-04}, {0.014028, 1.4e-04}, {0.75069, 1.5e-03}}}},
    {"Guide_tapering",
     "option = 'file=seg.txt'\nl = 4\nmx = 3\nmy = 3\n",
     {{{0.33848, 7.0e-04}, {0.16569, 4.9e-04}, {0.16488, 4.9e-04}, {0.04819, 2.6e-04}, {0.56703, 1.3e-03}}}},
    {"Elliptic_guide_gravity",
     "xwidth = 0.04\nyheight = 0.05\nl = 4\nlinxw = 1\nloutxw = 0.3\nlinyh = 6\nloutyh = 0.5\nm = 4\nalpha = "
     "0\nW = 0\nenableGravity = 1\n",
     {{{0.55059, 8.9e-04}, {0.24792, 6.0e-04}, {0.27431, 6.3e-04}, {0.10784, 4.0e-04}, {2.1073, 3.5e-03}}}},
    {"Elliptic_guide_gravity",
     "xwidth = 0.03\nyheight = 0.02\ndimensionsAt = 'exit'\nl = 4\nlinxw = 2\nloutxw = 1\nlinyh = 3\nloutyh "
     "= 0.5\nm = 3\nmtop = 2\nmbottom = 2\nalphaleft = 2\nalpharight = 2\nenableGravity = 50\n",
     {{{0.36295, 7.5e-04}, {0.16888, 5.1e-04}, {0.17506, 5.2e-04}, {0.08604, 3.6e-04}, {1.2988, 2.7e-03}}}},
    {"Elliptic_guide_gravity",
     "majorAxisxw = 4\nminorAxisxw = 0.025\nmajorAxisoffsetxw = 1\nmajorAxisyh = 3\nminorAxisyh = "
     "0.03\nmajorAxisoffsetyh = 2\nl = 4\nenableGravity = 0\nnSegments = 3\nmvaluesleft = [1, 2, "
     "4]\nmvaluesright = [1, 2, 4]\nmvaluestop = [3, 0, 2]\nmvaluesbottom = [3, 0, 2]\nseglength = [1, 0.5, "
     "2.5]\n",
     {{{0.51406, 8.8e-04}, {0.24107, 6.1e-04}, {0.24888, 6.2e-04}, {0.071187, 3.3e-04}, {1.6094, 2.8e-03}}}},
    {"Mirror",
     "xwidth = 3\nyheight = 0.02\nm = 3\n",
     {{{0.9956, 1.3e-03}, {0.55795, 9.6e-04}, {0.5393, 9.5e-04}, {0.051471, 2.9e-04}, {0.077457, 3.5e-04}}}},
    {"Mirror",
     "xwidth = 3\nyheight = 0.04\ncenter = 1\ntransmit = 1\n",
     {{{1, 1.3e-03}, {0.55521, 9.6e-04}, {0.54085, 9.5e-04}, {0.048193, 2.8e-04}, {0.17023, 5.3e-04}}}},
};

std::string guide_reference_instrument(const GuideReference& reference) {
  const bool is_plate = std::string_view(reference.type) == "Mirror";
  std::string toml =
      "[instrument]\nuservars = ['count']\n" +
      beam(4,
           "x = 0.025 * randpm1(); y = 0.03 * randpm1(); z = -0.001; vz = 500 + 1000 * rand01(); "
           "vx = 12 * randpm1() + 2; vy = 12 * randpm1() + 1; t = 0.002 * rand01();") +
      component("guide", reference.type,
                std::string(reference.keys) + "extend = 'count = SCATTERED;'\n" +
                    (is_plate ? "at = [0, 0, 2]\nrotated = [0, 90, 0]\n" : ""));
  for (const auto& [name, keys] : kGuideMonitors) {
    if (name == kGuideMonitors.back().first) toml += component("weigh", "Arm", "extend = 'p *= count;'");
    toml += component(name, "Monitor",
                      std::string(keys) + "at = [0, 0, 4.1]\nrelative = 'absolute'\nrestore_neutron = 1\n");
  }
  return toml;
}

}  // namespace

using GuideReferences = WithDataFolder;

TEST_F(GuideReferences, AgreeWithMcStasInBothPrecisions) {
  folder.write("seg.txt",
               "c a\nc i = 0 - 3\nc h1 h2 w1 w2\n0.05 0.04 0.04 0.04\n0.04 0.045 0.036 0.03\n0.045 0.03 "
               "0.034 0.03\n0.03 0.03 0.03 0.02\n");
  for (const GuideReference& reference : kGuideReferences) {
    for (const Precision precision : kBothPrecisions) {
      const Outcome outcome =
          run(guide_reference_instrument(reference), finding_files(options(40000), precision));
      for (std::size_t i = 0; i < kGuideMonitors.size(); ++i) {
        EXPECT_TRUE(agrees(outcome.intensity(kGuideMonitors[i].first), reference.intensities[i]))
            << kGuideMonitors[i].first << " after " << reference.type << "\n"
            << reference.keys;
      }
    }
  }
}

}  // namespace psim::test
