// In these tests, powders and crystals take their material from NCrystal.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/components/samples/probes.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

// Returns the share of the beam that 10 micrometres of aluminium diffract.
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

// This is the same line, in a cell of which a tenth is empty.
TEST(CifReflections, FollowFromTheAtoms) {
  const TemporaryFolder folder;
  const auto naming = [&](const std::string& edge, const std::string& atom) {
    const std::string text =
        "data_a _cell_length_a " + edge + " _cell_length_b 4.05 _cell_length_c 4.05\n" +
        "loop_ _symmetry_equiv_pos_as_xyz x,y,z x,y+1/2,z+1/2 x+1/2,y,z+1/2 x+1/2,y+1/2,z\n"
        "loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z\n"
        "_atom_site_occupancy _atom_site_B_iso_or_equiv\n" +
        atom + " 0.1 0.2 0.3 0.9 3\n";
    return "reflections = '" + folder.write("foil.cif", text) + "'\n";
  };
  const double d = 4.05 / std::sqrt(3), volume = std::pow(4.05, 3), f = 0.9 * 4 * 3.449;
  const double share = 1e-5 * 4.2 * 4.2 * 8 * d * f * f * std::exp(-3 / (2 * d * d)) / (2 * volume * volume);
  const std::string aluminium = naming("4.05", "AL1");
  EXPECT_TRUE(agrees(diffracted_by_foil("PowderN", aluminium, 4.2), share));
  EXPECT_TRUE(
      agrees(diffracted_by_foil("Single_crystal", aluminium + "powder = 1\nmosaic = 60\n", 4.2), share));
  EXPECT_EQ(diffracted_by_foil("PowderN", aluminium, 4.68).value, 0);

  const auto complaint = [](const std::string& keys) {
    return refusal(component("sample", "PowderN", keys + "radius = 0.01\n"));
  };
  EXPECT_THAT(complaint(naming("4.05", "Wat1")), ::testing::HasSubstr("no data for an element 'Wa'"));
  EXPECT_THAT(complaint(naming("4.05", "FE1")), ::testing::HasSubstr("as Fe but could mean F."));
  EXPECT_THAT(complaint(naming("0", "Al1")), ::testing::HasSubstr("make no cell"));
}

}  // namespace psim::test
