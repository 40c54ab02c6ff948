#include "tests/gpu/source_for.hpp"

namespace psim::test {

TEST(GpuGuides, Compile) {
  const std::string duct = "w1 = 0.03\nh1 = 0.06\nl = 2\n";
  expect_to_compile(beam(4) + component("pairs", "Guide_channeled", duct) +
                    component("channels", "Guide_channeled", duct + "nslit = 3") +
                    component("segments", "Guide_tapering", duct + "option = 'straight'") +
                    component("arc", "Guide_curved", duct) +
                    component("ellipse", "Elliptic_guide_gravity", "xwidth = 0.03\nyheight = 0.06\nl = 2") +
                    component("plate", "Mirror", "xwidth = 1\nyheight = 1") + component("out", "Monitor"));
}

}  // namespace psim::test
