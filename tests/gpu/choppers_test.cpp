#include "lib/components/registry.hpp"
#include "tests/gpu/source_for.hpp"

namespace psim::test {
namespace {

TEST(GpuKernels, ChoppersSelectorsAndMonochromatorsCompile) {
  std::string toml = beam(4) + component("mirrors", "FermiChopper", "m = 2\nR0 = 0.99\n");
  for (const std::string type :
       {"Monochromator_curved", "Monochromator_2foc", "V_selector", "Collimator_radial", "Exact_radial_coll",
        "MultiDiskChopper", "FermiChopper", "Fermi_chop2a", "Vertical_T0a"}) {
    toml += component(type, type, std::string(component_type_named(type)->example));
  }
  expect_to_compile(toml + component("after", "Monitor"));
}

}  // namespace
}  // namespace psim::test
