#include "tests/engine/gpu/source_for.hpp"

namespace psim::test {

TEST(InelasticKernels, Compile) {
  expect_to_compile(beam(2) +
                    component("carved", "Isotropic_Sqw",
                              "radius = 1\nrho = 0.1\nsigma_inc = 1\ngeometry = { expr = '\"NULL\"' }\n"
                              "extend = 'if (VarSqw.type != type || VarSqw.dw > omega) ABSORB;'\n") +
                    component("spots", "Spot_sample") +
                    component("lead", "Phonon_simple",
                              "radius = 1\nyheight = 1\nsigma_abs = 0\nsigma_inc = 0\na = 5\nb = 9\nM = 207\n"
                              "c = 10\nDW = 1\nT = 300\n"));
}

}  // namespace psim::test
