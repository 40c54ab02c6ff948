#include "lib/components/ncrystal/material.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tests/components/ncrystal/with_arguments.hpp"
#include "tests/support/input_error.hpp"

namespace psim::test {
namespace {

ncrystal::Material material_named(const std::string& configuration) {
  ncrystal::Material material;
  with_arguments(configuration, [&](const Arguments& arguments) {
    material = ncrystal::read_material(arguments, "reflections");
  });
  return material;
}

}  // namespace

TEST(NCrystalMaterial, AluminiumIsFaceCentredCubic) {
  const ncrystal::Material cold = material_named("Al_sg225.ncmat;temp=80K;dcutoff=1;density=0.5x");
  EXPECT_EQ(cold.atoms, 4);
  EXPECT_NEAR(cold.lengths[2], 4.05, 0.001);
  EXPECT_EQ(cold.angles[2], 90);
  EXPECT_NEAR(cold.number_density * cold.cell_volume, 2, 1e-9);
  EXPECT_NEAR(cold.sigma_abs, 0.231, 1e-9);
  EXPECT_NEAR(cold.sigma_inc, 0.0082, 1e-9);

  std::vector<int> multiplicities;
  for (const ncrystal::Family& family : cold.families) {
    multiplicities.push_back(family.multiplicity);
    EXPECT_EQ(std::set(family.hkl.begin(), family.hkl.end()).size(), family.multiplicity);
    for (const auto& [h, k, l] : family.hkl)
      EXPECT_NEAR(cold.lengths[0] / std::hypot(h, k, l), family.spacing, 1e-9);
  }
  EXPECT_EQ(multiplicities, (std::vector{8, 6, 12, 24, 8, 6}));
  EXPECT_LT(cold.families.at(0).f_squared, std::pow(4 * 0.3449, 2));
  EXPECT_GT(cold.families.at(0).f_squared,
            material_named("Al_sg225.ncmat;dcutoff=1").families.at(0).f_squared);
}

TEST(NCrystalMaterial, IsToldFromAListByTheEndOfItsName) {
  for (const char* text : {"a.ncmat", "a.ncmat ;temp=9K", "a.ncmat.d/b.ncmat;temp=9K", "phases<1*a.ncmat>"})
    EXPECT_TRUE(ncrystal::is_configuration(text)) << text;
  for (const char* text : {"Al.ncmat.laz", "from.ncmat/Al.laz", "Al.laz"})
    EXPECT_FALSE(ncrystal::is_configuration(text)) << text;
}

TEST(NCrystalMaterial, MustBeOneCrystal) {
  EXPECT_THAT(input_error_of([] { material_named("freegas::He/1kgm3"); }),
              ::testing::HasSubstr("no crystal"));
  EXPECT_THAT(input_error_of([] { material_named("phases<0.5*Al_sg225.ncmat&0.5*Ge_sg227.ncmat>"); }),
              ::testing::HasSubstr("several phases"));
}

}  // namespace psim::test
