#include "lib/data/crystal_structure.hpp"

#include <gmock/gmock.h>

#include "tests/support/data_folder.hpp"

namespace psim::test {

class CifFile : public WithDataFolder {
 protected:
  static constexpr const char* kCell =
      "_cell_length_a 3.21(2) _cell_length_b 3.21\r\n_Cell.length_c\t5.21\r\n";
  static constexpr const char* kAtoms =
      "loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z\n";

  static std::string with_symmetry(const std::string& operations) {
    return kCell + ("loop_ _space_group_symop_operation_xyz\n" + operations + "\n") + kAtoms;
  }
};

TEST_F(CifFile, GivesEveryAtomOfTheCell) {
  const auto& structure = parsed<CrystalStructure>(
      "\xEF\xBB\xBF# \xC3\x85\ndata_global _name 'O'Neil, J.'\n_title\n;\nloop_ it's _prose\n;\n"
      "data_one _cell_angle_gamma 120 # hexagonal\n" +
      with_symmetry("x,y,z '-y, x-y, z' \"-X+Y,-x,+z\" -x,-y,1/2+z") +
      "Mg1 0.3333 0.6667 .25(1)\nOW2 0.1 0.2 0\n"
      "loop_ _atom_site_aniso_label _atom_site_aniso_U_11 _atom_site_aniso_U_22 _atom_site_aniso_U_33\n"
      "OW2 0.01 0.02 0.06\n");
  EXPECT_EQ(structure.lengths, (std::array{3.21, 3.21, 5.21}));
  EXPECT_EQ(structure.angles, (std::array{90.0, 90.0, 120.0}));
  ASSERT_EQ(structure.sites.size(), 2);
  const AtomSite &metal = structure.sites[0], &oxygen = structure.sites[1];
  EXPECT_EQ(metal.element + ' ' + oxygen.element, "Mg O");
  ASSERT_EQ(metal.positions.size(), 2);
  EXPECT_NEAR(length(metal.positions[1] - Vector{-0.3333, -0.6667, 0.75}), 0, 1e-12);
  EXPECT_EQ(oxygen.positions.size(), 4);
  EXPECT_EQ(metal.displacement, 0);
  // Under -y, x-y, z the image's beta_11 is the first atom's beta_22, and its beta_22 is the sum of the two.
  const double beta_11 = 2 * kernel::kPi * kernel::kPi * 0.01 / (0.75 * 3.21 * 3.21);
  EXPECT_NEAR(oxygen.tensors.at(0)[0].x, beta_11, 1e-12);
  EXPECT_NEAR(oxygen.tensors.at(1)[1].y, 3 * beta_11, 1e-12);
  EXPECT_NEAR(oxygen.tensors.at(1)[0].x, 2 * beta_11, 1e-12);
}

TEST_F(CifFile, TakesASpaceGroupInAnyNotation) {
  const std::string cubic = "_cell_length_a 5 _cell_length_b 5 _cell_length_c 5\n",
                    name = "_space_group_name_H-M_alt ";
  const std::string hexagonal = std::string(kCell) + "_cell_angle_gamma 120\n";
  const std::string rhombohedral = cubic + "_cell_angle_alpha 57 _cell_angle_beta 57 _cell_angle_gamma 57\n";
  const std::pair<std::string, std::size_t> cases[] = {
      {cubic + name + "'F m -3 m'", 4},
      {cubic + "_symmetry_space_group_name_H-M FM3M", 4},
      {cubic + "_space_group_IT_number 229", 2},
      {cubic + "_space_group_name_Hall '-F 4vw 2vw 3'", 16},
      {cubic + name + "'F d -3 m :1'", 8},
      {cubic + name + "'F d -3 m Z'", 16},
      {cubic + name + "'F d -3 m' _space_group_IT_coordinate_system_code 2", 16},
      {cubic + name + "'F d -3 m' _cell_formula_units_Z 8 _chemical_formula_sum Si", 8},
      {cubic + name + "'F d -3 m' _atom_site_symmetry_multiplicity 16", 16},
      {hexagonal + name + "'R -3 m'", 3},
      {rhombohedral + name + "'R -3 m'", 1},
      {rhombohedral + "_space_group_IT_number 166", 1},
      {cubic + "loop_ _symmetry_equiv_pos_as_xyz x,y,z x+0.5,.500+y,z", 2},
  };
  for (const auto& [head, atoms] : cases)
    EXPECT_EQ(parsed<CrystalStructure>(head + '\n' + kAtoms + "Si1 0 0 0").sites.at(0).positions.size(),
              atoms)
        << head;
}

TEST_F(CifFile, CountsAtomsThatHaveNoPlace) {
  const auto unlocated = [&](const std::string& rest) {
    std::string found;
    for (const AtomSite& site : parsed<CrystalStructure>(with_symmetry("x,y,z -x,-y,-z") + rest).sites) {
      if (site.positions.empty() && site.atoms > 0)
        found += site.element + std::to_string(std::lround(site.atoms));
    }
    return found;
  };
  EXPECT_EQ(unlocated("_atom_site_calc_flag O1 .1 .2 .3 d H1 -1 -1 -1 dum Cg1 0 0 0 dum"), "H2");
  EXPECT_EQ(unlocated("_atom_site_symmetry_multiplicity O1 .1 .2 .3 2 D1 ? ? ? 1"), "D1");
  EXPECT_EQ(unlocated("_atom_site_attached_hydrogens O1 .1 .2 .3 2"), "H4");
  EXPECT_EQ(unlocated("O1 .1 .2 .3 H1 .2 .2 .3 _chemical_formula_sum 'H2 O'"), "H2");
  EXPECT_EQ(unlocated("O1 .1 .2 .3 _chemical_formula_sum 'D2 O'"), "D4");
  EXPECT_EQ(unlocated("O1 0 0 0 D1 .2 .2 .3 _chemical_formula_sum 'H2 O'"), "");
}

TEST_F(CifFile, FindsTheElementInALabelOfCapitals) {
  const std::pair<std::string, std::string> cases[] = {{"Fe1", "Fe/"}, {"F1", "F/"},  {"AL1", "Al/"},
                                                       {"TI", "Ti/"},  {"OW1", "O/"}, {"FE1", "Fe/F"},
                                                       {"CA1", "Ca/C"}};
  for (const auto& [label, elements] : cases) {
    const AtomSite& site = parsed<CrystalStructure>(with_symmetry("x,y,z") + label + " 0 0 0").sites.at(0);
    EXPECT_EQ(site.element + '/' + site.other_element, elements);
  }
}

TEST_F(CifFile, SaysWhatIsWrong) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "0 data blocks"},
      {"_title 'open", "data:1: this breaks the syntax of CIF (unterminated 'string')"},
      {"_title\n;\nopen", "unterminated text field"},
      {"\n_title two words", "data:2: this breaks the syntax"},
      {"_title\n_name x", "data:1: _title has no value"},
      {with_symmetry("x,y,z") + "H 0 0", "data:5: this breaks the syntax of CIF (Wrong number of values"},
      {with_symmetry("x,y,z") + "H 0 0 half", "data:5: 'half' is no number"},
      {with_symmetry("x,y") + "H 0 0 0", "data:3: 'x,y' is no symmetry operation"},
      {kCell + std::string(kAtoms) + "H 0 0 0", "it has no symmetry"},
      {with_symmetry("x,x,z") + "H 0 0 0", "is no symmetry operation"},
      {with_symmetry("x,y,z") + "H 0 0 0 _space_group_name_H-M_alt 'P -1'",
       "has 2 symmetry operations, but the file lists 1"},
      {with_symmetry("x,y,z -x,-y,-z") + "H .1 0 0 H -.1 0 0", "add up to 2"},
      {with_symmetry("x,y,z") + "H1 0 0 0 _atom_site_aniso_label H2",
       "'H2' has an anisotropic displacement but no site"},
      {kCell + std::string(kAtoms) + "H 0 0 0 _space_group_name_H-M_alt 'Q 7'", "'Q 7' is no space group"},
      {kCell + std::string(kAtoms) + "H 0 0 0 _space_group_name_H-M_alt 'F m -3 m'",
       "does not suit the cell"},
      {kCell + std::string(kAtoms) + "H 0 0 0 _space_group_name_H-M_alt 'I 41/a m d'",
       "two choices of origin"},
      {kAtoms + std::string("H 0 0 0"), "lacks a value of _cell_length_a"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(complaint<CrystalStructure>(text), ::testing::HasSubstr(message));
}

}  // namespace psim::test
