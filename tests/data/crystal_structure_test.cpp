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
  EXPECT_NEAR(oxygen.displacement, 0.03, 1e-12);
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
      {"_title 'open", "data:1: a quote is not closed"},
      {"_title\n;\nopen", "data:2: this text has no end"},
      {"_title two words", "1 tag(s) have 2 value(s)"},
      {with_symmetry("x,y,z") + "H 0 0", "data:5: 4 tag(s) have 3 value(s)"},
      {with_symmetry("x,y,z") + "H 0 0 half", "data:6: 'half' is no number"},
      {with_symmetry("x,y") + "H 0 0 0", "data:4: 'x,y' is no symmetry operation"},
      {kCell + std::string(kAtoms) + "H 0 0 0", "no symmetry operations"},
      {kAtoms + std::string("H 0 0 0"), "lacks a value of _cell_length_a"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(complaint<CrystalStructure>(text), ::testing::HasSubstr(message));
}

}  // namespace psim::test
