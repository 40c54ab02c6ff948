#include "lib/base/error.hpp"

#include <gtest/gtest.h>

namespace psim {

TEST(Errors, NameFileLineAndComponent) {
  EXPECT_STREQ(InputError({"a.toml", 12, "slit"}, "too wide").what(),
               "a.toml:12: component 'slit': too wide");
  EXPECT_STREQ(InputError({"a.toml"}, "empty").what(), "a.toml: empty");
  EXPECT_STREQ(InputError(Location{}, "no file").what(), "no file");
}

TEST(Errors, OfferTheNearestSpelling) {
  const std::vector<std::string> known = {"lambda", "xwidth", "Lmin", "Lmax"};
  EXPECT_EQ(did_you_mean("lamda", known), " Did you mean 'lambda'?");
  EXPECT_EQ(did_you_mean("xwidht", known), " Did you mean 'xwidth'?");
  EXPECT_EQ(did_you_mean("lmax", known), " Did you mean 'Lmax'?");
  EXPECT_EQ(did_you_mean("temperature", known), "");
}

}  // namespace psim
