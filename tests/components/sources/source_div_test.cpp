#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

// 1 cm^2 and 1 angstrom wide, of unit flux, seen in bins of one degree.
Outcome run_source_div(const std::string& keys) {
  return run(
      component("source", "Source_div",
                "xwidth = 0.02\nyheight = 0.005\nlambda0 = 5\ndlambda = 0.5\n" + keys) +
      wavelength_probe() +
      source_probe("angles", "Divergence_monitor", "maxdiv_h = 5\nmaxdiv_v = 10\nnh = 10\nnv = 20\n", 0) +
      source_probe("face", "PSD_monitor", "xwidth = 0.02\nyheight = 0.005\nnx = 4\nny = 4\n", 0));
}

double source_div_solid_angle(double width, double height) {
  constexpr double kRadians = std::numbers::pi / 180;
  return width * kRadians * 2 * std::sin(height / 2 * kRadians);
}

TEST(SourceDiv, FillsItsFaceAndItsAnglesEvenly) {
  const Outcome outcome = run_source_div("focus_aw = 10\nfocus_ah = 20\n");
  const double total = source_div_solid_angle(10, 20);
  EXPECT_EQ(outcome.rays("angles"), outcome.ncount);
  EXPECT_TRUE(bins_agree(outcome.monitor("angles"), [&](int) { return total / 200; }));
  EXPECT_TRUE(bins_agree(outcome.monitor("face"), [&](int) { return total / 16; }));
}

TEST(SourceDiv, TakesGaussianAnglesAsFullWidths) {
  const Outcome outcome = run_source_div("focus_aw = 3\nfocus_ah = 7\ngauss = 1\n");
  const double total = source_div_solid_angle(3, 7);
  const auto share = [](int low, double fwhm) {
    const double deviation = fwhm / 2.354820045;
    return normal_share_below((low + 1) / deviation) - normal_share_below(low / deviation);
  };
  EXPECT_TRUE(bins_agree(outcome.monitor("angles"),
                         [&](int bin) { return total * share(bin / 20 - 5, 3) * share(bin % 20 - 10, 7); }));
  EXPECT_TRUE(
      follows(outcome.monitor("spectrum"), [&](double x) { return total * normal_density(x, 5, 0.5); }));
}

TEST(SourceDiv, RefusesToShineBackwards) {
  EXPECT_PRED_FORMAT2(
      ::testing::IsSubstring, "focus_aw = 200",
      refusal(component("source", "Source_div",
                        "xwidth = 1\nyheight = 1\nlambda0 = 1\nfocus_aw = 200\nfocus_ah = 1\n")));
}

}  // namespace
}  // namespace psim::test
