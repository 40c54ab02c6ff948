// These tests compare polarising components with McStas 3.7.25, which traced 1e6 rays (1e5 with a field).
#include "tests/components/polarisation/spin_probes.hpp"
#include "tests/components/warnings.hpp"

namespace psim::test {
namespace {

struct SpinReference {
  std::string name, components;
  double turn, offset, width;     // These describe the probes, 1 m along an arm from z = 1.
  std::array<Estimate, 4> found;  // These are the intensity, and the polarisation along x, y and z.
};

std::vector<SpinReference> spin_references() {
  return {
      {"MirrorReflects",
       component("c0", "Pol_mirror",
                 on_axis(1, 2) + "zwidth = 0.8\nyheight = 0.02\nrUpPar = [0.95, 0.0219, 4, 3, "
                                 "0.003]\nrDownPar = [0.9, 0.0219, 2, 0.7, 0.002]\n"),
       0,
       0.07,
       0.07,
       {{{77.0115, 0.16}, {0, 0}, {0.999999, 4.4e-06}, {0, 0}}}},
      {"MirrorTransmitsWhenForced",
       component("c0", "Pol_mirror",
                 on_axis(1, 2) + "zwidth = 0.8\nyheight = 0.02\nrUpPar = [0.95, 0.0219, 4, 3, "
                                 "0.003]\nrDownPar = [0.9, 0.0219, 2, 0.7, 0.002]\np_reflect = 0.3\n"),
       0,
       0,
       0.07,
       {{{260.18, 0.31}, {0.181821, 0.00017}, {0.222666, 0.0004}, {-0.363643, 0.00033}}}},
      {"CavityOfLists",
       component(
           "c0", "Pol_guide_vmirror",
           on_axis(1) +
               "xwidth = 0.04\nyheight = 0.03\nlength = 0.8\nrPar = [0.98, 0.0219, 4, 2, 0.003]\nrUpPar = "
               "[0.95, 0.0219, 4, 3, 0.003]\nrDownPar = [0.9, 0.0219, 2, 0.7, 0.002]\n"),
       0,
       0,
       0.2,
       {{{145.591, 0.22}, {0, 0}, {-0.228987, 0.00079}, {0, 0}}}},
      {"CavityOfNumbers",
       component("c0", "Pol_guide_vmirror",
                 on_axis(1) + "xwidth = 0.04\nyheight = 0.03\nlength = 0.3\nnvs = 2\ninputType = 2\nrmSM = "
                              "1.5\nrUpmSM = 3\nrDownR0 = 0.8\n"),
       0,
       0,
       0.2,
       {{{298.75, 0.32}, {0, 0}, {0.371734, 0.0007}, {0, 0}}}},
      {"Crystal",
       component("c0", "Monochromator_pol",
                 on_axis(1, 40) + "zwidth = 0.08\nyheight = 0.025\nDM = 3.4\nmosaic = 120\nRup = 0.8\nRdown "
                                  "= -0.1\ndspread = 0.03\n"),
       80,
       0,
       0.2,
       {{{4.01701, 0.037}, {0, 0}, {0.898305, 7.5e-05}, {0, 0}}}},
      {"CrystalWithThreshold",
       component("c0", "Monochromator_pol",
                 on_axis(1, 40) + "zwidth = 0.08\nyheight = 0.025\nDM = 3.4\nmosaic = 120\nRup = 0.8\nRdown "
                                  "= -0.1\npThreshold = 0.01\n"),
       80,
       0,
       0.2,
       {{{3.30943, 0.022}, {0, 0}, {0.898305, 2.4e-05}, {0, 0}}}},
      {"FlipperAndAnalyser",
       component("c0", "Pol_SF_ideal", on_axis(0.5) + "nx = 0.6\nny = 0.8\nzdepth = 0.0625\n") +
           component("c1", "PolAnalyser_ideal", on_axis(1) + "mx = 0.6\nmz = 0.6\n"),
       0,
       0,
       0.2,
       {{{61.3449, 0.061}, {0.707107, 7.1e-07}, {0, 0}, {0.707107, 7.1e-07}}}},
      {"NestedFields",
       component("c0", "Pol_Bfield",
                 on_axis(0.5) + "field_type = 1\nBy = 5e-06\nxwidth = 0.02\nyheight = 0.1\n") +
           component("c1", "Pol_Bfield",
                     on_axis(1) + "field_type = 1\nBx = 0.0001\nBz = 5e-05\nradius = 0.05\nyheight = "
                                  "0.02\nconcentric = 0\n") +
           component("c2", "Pol_Bfield_stop", on_axis(1.5) + "xwidth = 0.1\nyheight = 0.1\nzdepth = 0.2\n"),
       0,
       0,
       0.2,
       {{{215.599, 0.85}, {0.0476504, 0.0011}, {-0.0921513, 0.0018}, {0.444879, 0.0013}}}},
      {"TurningField",
       component("c0", "Pol_Bfield",
                 on_axis(1) + "field_type = 2\nBy = 4e-05\nxwidth = 0.1\nyheight = 0.1\nzdepth = 0.4\n") +
           component("c1", "Pol_Bfield_stop", on_axis(1.4) + ""),
       0,
       0,
       0.2,
       {{{337.427, 1.1}, {0.19815, 0.00049}, {0.0408023, 0.0017}, {-0.224873, 0.0015}}}},
      {"ReversingField",
       component("c0", "Pol_Bfield",
                 on_axis(1) +
                     "field_type = 3\nBx = 0.0001\nBy = 3e-05\nxwidth = 0.1\nyheight = 0.1\nzdepth = 0.4\n") +
           component("c1", "Pol_Bfield_stop", on_axis(1.4) + ""),
       0,
       0,
       0.2,
       {{{337.427, 1.1}, {-0.0685091, 0.0015}, {-0.00749981, 0.0012}, {-0.00584568, 0.0015}}}},
  };
}

TEST(Polarisation, AgreesWithMcStas) {
  const std::string start =
      kInMcStasDialect +
      component("source", "Source_simple",
                "xwidth = 0.03\nyheight = 0.03\ndist = 2\nfocus_xw = 0.03\nfocus_yh = 0.05\nlambda0 = 7\n"
                "dlambda = 5\nflux = 1e4") +
      component("setter", "Set_pol", "px = 0.3\npy = 0.4\npz = -0.6");
  for (const SpinReference& reference : spin_references()) {
    const Outcome outcome =
        run(start + reference.components + component("arm", "Arm", on_axis(1, reference.turn)) +
                spin_probes("p", fmt::format("at = [{}, 0, 1]", reference.offset), reference.width, 0.2),
            options(40000));
    const std::array probes = {"p", "px", "py", "pz"};
    // McStas's mirrors and crystals leave no spin along x or z.
    const bool reflects = reference.components.find("mirror") != std::string::npos ||
                          reference.components.find("Monochromator") != std::string::npos;
    for (std::size_t i = 0; i < probes.size(); i += reflects ? 2 : 1)
      EXPECT_TRUE(agrees(outcome.intensity(probes[i]), reference.found[i]))
          << reference.name << " " << probes[i];
  }
}

}  // namespace
}  // namespace psim::test
