#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

// An area of 1 cm^2 shines into 1e-4 sr.
std::string maxwell_3_source(const std::string& keys) {
  return component("source", "Source_Maxwell_3",
                   "size = 0.01\ndist = 100\nfocus_xw = 1\nfocus_yh = 1\n" + keys);
}

TEST(SourceMaxwell3, AddsThreeMaxwellians) {
  const std::string terms = "T1 = 300\nI1 = 1e4\nT2 = 60\nI2 = 2e4\nT3 = 15\nI3 = 3e4\n";
  for (const char* range : {"Lmin = 1\nLmax = 9\n", "lambda0 = 5\ndlambda = 4\n"}) {
    const Outcome outcome = run(maxwell_3_source(terms + range) + wavelength_probe());
    EXPECT_TRUE(follows(outcome.monitor("spectrum"), [](double x) {
      return maxwellian_flux(x, 300) + 2 * maxwellian_flux(x, 60) + 3 * maxwellian_flux(x, 15);
    }));
  }
}

TEST(SourceMaxwell3, GivesItsWholeFluxFromZeroWavelengthInSinglePrecision) {
  RunOptions settings = in_precision(Precision::kSingle);
  const Outcome outcome =
      run(maxwell_3_source("T1 = 300\nI1 = 1e16\nLmin = 0\nLmax = 30\n") + whole_beam_probe(), settings);
  EXPECT_TRUE(agrees(outcome.intensity("all"), 1e12));
  EXPECT_EQ(outcome.component("source").not_a_number + outcome.component("all").not_a_number, 0U);
}

TEST(SourceMaxwell3, RefusesAnEmptyRange) {
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "Lmax = 1",
                      refusal(maxwell_3_source("T1 = 300\nI1 = 1\nLmin = 2\nLmax = 1\n")));
}

}  // namespace
}  // namespace psim::test
