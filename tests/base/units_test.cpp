#include "lib/base/units.hpp"

#include <gtest/gtest.h>

#include "lib/formats/mcstas/header_comment.hpp"

namespace psim {
namespace {

TEST(Units, GetTheSpellingThatReadersKnow) {
  const std::pair<const char*, const char*> cases[] = {{"", "1"},
                                                       {"Ang", "angstrom"},
                                                       {"Angs-1", "1/angstrom"},
                                                       {"inv AA", "1/angstrom"},
                                                       {"1/A", "1/angstrom"},
                                                       {"A", "A"},
                                                       {"mu-s", "us"},
                                                       {"mu-m", "um"},
                                                       {"Arc minutes", "arcmin"},
                                                       {"mev", "meV"},
                                                       {"MeV", "MeV"},
                                                       {"fm/Angs^3", "fm/angstrom^3"},
                                                       {"meV/AA^(-1)", "meV/angstrom^-1"},
                                                       {"1e-6/Ang^2", "1e-6/angstrom^2"},
                                                       {"n/s/cm2/st", "1/s/cm^2/sr"},
                                                       {"1/(cm**2 sr s AA)", "1/(cm^2*sr*s*angstrom)"}};
  for (const auto& [written, standard] : cases) {
    EXPECT_EQ(standard_unit(written), standard) << written;
    EXPECT_EQ(standard_unit(standard), standard);
  }
  for (const char* text : {"str", "int", "t", "0/1", "1|0", "10", "1 1", "Angs or 1/Angs", "m,m", "(m", "m)",
                           "m/", "m^", "a.u."})
    EXPECT_EQ(standard_unit(text), std::nullopt) << text;
}

TEST(Units, OfAHeaderCommentAreOnlyThoseThatAreKnown) {
  const auto header = mcstas::read_header_comment(
      "/*\n* %P\n* a: [str] File\n* b: [min] Mosaic\n* c: [min] Counting time\n* d: Wavelength [A]\n* e: [A] "
      "Current\n*/");
  EXPECT_EQ(header.parameters.at("a").doc, "[str] File");
  for (const auto& [name, unit] :
       {std::pair{"a", ""}, {"b", "arcmin"}, {"c", "min"}, {"d", "angstrom"}, {"e", "A"}})
    EXPECT_EQ(header.parameters.at(name).unit, unit);
}

}  // namespace
}  // namespace psim
