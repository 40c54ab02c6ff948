// These tests check what a CIF file's atoms scatter. The nuclear data are NCrystal's.
#include "lib/components/diffraction/cif_material.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/components/ncrystal/with_arguments.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

class CifMaterial : public WithDataFolder {
 protected:
  static constexpr double kFourPi = 4 * kernel::kPi;

  // The text goes on from the tags of the sites' loop.
  ncrystal::Material material(const std::string& rest, const std::string& group = "P 1") const {
    const std::string path = folder.write(
        "a.cif",
        "data_a _cell_length_a 2 _cell_length_b 2 _cell_length_c 3 _space_group_name_H-M_alt '" + group +
            "'\nloop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z\n" + rest);
    ncrystal::Material found;
    with_arguments(path, [&](const Arguments& arguments) { found = read_cif_material(arguments); });
    return found;
  }

  static double f_squared(const ncrystal::Material& crystal, const std::array<int, 3>& hkl) {
    for (const ncrystal::Family& family : crystal.families) {
      if (std::ranges::count(family.hkl, hkl) > 0) return family.f_squared;
    }
    return 0;
  }
};

TEST_F(CifMaterial, DisplacementDependsOnTheDirection) {
  const auto with_tensor = [&](const std::string& form, double along, double across, double skew) {
    std::string text = "_atom_site_U_iso_or_equiv C1 0 0 0 0.5\nloop_ _atom_site_aniso_label";
    for (const char* pair : {"11", "22", "33", "12"}) text += " _atom_site_aniso_" + form + '_' + pair;
    for (const double value : {across, across, along, skew})
      text += (text.ends_with("_12") ? " C1 " : " ") + std::to_string(value);
    return material(text);
  };
  const double b_per_u = 8 * kernel::kPi * kernel::kPi, at_rest = 0.6646 * 0.6646;
  for (const ncrystal::Material& crystal :
       {with_tensor("U", 0.05, 0.01, 0.004),
        with_tensor("B", 0.05 * b_per_u, 0.01 * b_per_u, 0.004 * b_per_u),
        with_tensor("beta", 0.05 * b_per_u / 36, 0.01 * b_per_u / 16, 0.004 * b_per_u / 16)}) {
    const auto expected = [&](double d, double u) {
      return at_rest * std::exp(-kernel::square(2 * kernel::kPi / d) * u);
    };
    EXPECT_NEAR(f_squared(crystal, {0, 0, 1}), expected(3, 0.05), 3e-4);
    EXPECT_NEAR(f_squared(crystal, {1, 1, 0}), expected(std::sqrt(2), 0.014), 3e-4);
    EXPECT_NEAR(f_squared(crystal, {1, -1, 0}), expected(std::sqrt(2), 0.006), 3e-4);
  }
}

TEST_F(CifMaterial, HydrogenWithoutAPlaceScattersDiffusely) {
  for (const char* text :
       {"_atom_site_calc_flag O1 0 0 0 d H1 -1 -1 -1 dum", "_atom_site_attached_hydrogens O1 0 0 0 1",
        "O1 0 0 0 _chemical_formula_sum 'H O'"}) {
    const ncrystal::Material crystal = material(text);
    EXPECT_NEAR(f_squared(crystal, {0, 0, 1}), 0.5803 * 0.5803, 3e-4) << text;
    EXPECT_NEAR(crystal.sigma_inc, 82.02, 0.05) << text;
    EXPECT_NEAR(crystal.sigma_abs, 0.333, 0.001) << text;
  }
}

TEST_F(CifMaterial, SharedAndPartlyFilledSitesHaveLaueScattering) {
  // The second atom is given at the first one's image.
  const ncrystal::Material alloy =
      material("_atom_site_occupancy Ti1 .1 .2 .3 0.676 Zr1 -.1 -.2 -.3 0.324", "P -1");
  const double own = material("Ti1 0 0 0").sigma_inc * 0.676 + material("Zr1 0 0 0").sigma_inc * 0.324;
  EXPECT_NEAR(alloy.sigma_inc / 2 - own, kFourPi * 0.676 * 0.324 * kernel::square(0.716 + 0.3438), 0.05);
  EXPECT_NEAR(material("_atom_site_occupancy O1 0 0 0 0.8").sigma_inc, kFourPi * 0.8 * 0.2 * 0.5803 * 0.5803,
              0.002);
}

TEST_F(CifMaterial, AStatedScatteringLengthSelectsTheIsotope) {
  const auto nickel = [&](const std::string& length) {
    return material("Ni1 0 0 0 loop_ _atom_type_symbol _atom_type_scat_length_neutron Ni " + length);
  };
  const ncrystal::Material nickel_60 = nickel("2.8");
  EXPECT_NEAR(f_squared(nickel_60, {0, 0, 1}), 0.28 * 0.28, 1e-9);
  EXPECT_NEAR(nickel_60.sigma_inc, 0, 1e-9);
  EXPECT_NEAR(nickel_60.sigma_abs, 2.9, 0.01);
  for (const char* natural : {"10.3", "1.03"}) {
    EXPECT_NEAR(f_squared(nickel(natural), {0, 0, 1}), 1.03 * 1.03, 1e-9);
    EXPECT_NEAR(nickel(natural).sigma_inc, 5.2, 0.01);
  }
  EXPECT_THAT(input_error_of([&] { nickel("5"); }), ::testing::HasSubstr("that of no one isotope"));
}

}  // namespace psim::test
