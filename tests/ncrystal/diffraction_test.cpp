// Powders and crystals that take their material from NCrystal.
#include <cmath>

#include "tests/components/samples/probes.hpp"

namespace psim::test {
namespace {

// The share of the beam that 10 micrometres of aluminium diffract.
Estimate diffracted_by_foil(const std::string& type, const std::string& keys, double wavelength) {
  return run(beam(wavelength, "z = -1;") +
             component(
                 "foil", type,
                 keys + "xwidth = 1\nyheight = 1\nzdepth = 1e-5\nextend = \"if (type != 'c') ABSORB;\"\n") +
             count_where("diffracted", "1"))
      .intensity("diffracted");
}

}  // namespace

// At 4.2 angstrom only (1 1 1) reflects. With b = 3.449 fm, a = 4.0496 angstrom and B = 0.82 angstrom^2 at
// room temperature, which is known to a tenth, it has lambda^2 j d (4 b)^2 exp(-B / 2 d^2) / (2 V^2).
TEST(NCrystalReflections, GiveAluminiumItsCrossSection) {
  const double d = 4.0496 / std::sqrt(3), volume = std::pow(4.0496, 3);
  const double share =
      1e-5 * 4.2 * 4.2 * 8 * d * 16 * 3.449 * 3.449 * std::exp(-0.82 / (2 * d * d)) / (2 * volume * volume);
  const Estimate expected{share, share * 0.082 / (2 * d * d)};
  const std::string aluminium = "reflections = 'Al_sg225.ncmat'\n";
  EXPECT_TRUE(agrees(diffracted_by_foil("PowderN", aluminium, 4.2), expected));
  EXPECT_TRUE(
      agrees(diffracted_by_foil("Single_crystal", aluminium + "powder = 1\nmosaic = 60\n", 4.2), expected));
  EXPECT_EQ(diffracted_by_foil("PowderN", aluminium, 4.68).value, 0);
  // McStas scales Bragg scattering by the square of the density.
  EXPECT_TRUE(agrees(diffracted_by_foil("PowderN", "reflections = 'Al_sg225.ncmat;density=0.5x'\n", 4.2),
                     Estimate{expected.value / 2, expected.error / 2}));
}

}  // namespace psim::test
