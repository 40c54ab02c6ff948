#include "lib/components/registry.hpp"
#include "tests/gpu/source_for.hpp"

namespace psim::test {
namespace {

TEST(PolarisationKernels, CompileWithinAField) {
  std::string toml = beam(4);
  for (const char* name : {"Set_pol", "Pol_Bfield", "PolAnalyser_ideal", "Pol_SF_ideal", "Pol_mirror", "Pol_guide_vmirror",
                           "Monochromator_pol", "PolLambda_monitor", "Pol_Bfield_stop", "Res_sample", "Res_monitor"}) {
    const std::string type = name;
    toml += component("a_" + type, type, "at = [0, 0, 1]\n" + std::string(component_type_named(type)->example));
  }
  expect_to_compile(toml);
}

}  // namespace
}  // namespace psim::test
