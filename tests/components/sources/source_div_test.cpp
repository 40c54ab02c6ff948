#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/components/sources/probes.hpp"

namespace psim::test {
namespace {

// The source has 1 cm^2, a band of 1 angstrom and unit flux, and is seen in bins of one degree.
Outcome run_source_div(const std::string& keys) {
  return run(
      component("source", "Source_div",
                "xwidth = 0.02\nyheight = 0.005\nlambda0 = 5\ndlambda = 0.5\n" + keys) +
      wavelength_probe() +
      source_probe("angles", "Divergence_monitor", "maxdiv_h = 5\nmaxdiv_v = 10\nnh = 10\nnv = 20\n", 0) +
      source_probe("face", "PSD_monitor", "xwidth = 0.02\nyheight = 0.005\nnx = 4\nny = 4\n", 0));
}

// Returns the etendue for each unit of area, from the axis to these angles in degrees. That is pi times the
// view factor of a parallel rectangle.
double etendue_up_to(double horizontal, double vertical) {
  const auto half = [](double one, double other) {
    constexpr double kRadians = std::numbers::pi / 180;
    return std::sin(one * kRadians) * std::atan(std::tan(other * kRadians) * std::cos(one * kRadians)) / 2;
  };
  return half(horizontal, vertical) + half(vertical, horizontal);
}

// The bin is one of the monitor "angles".
double etendue_of_bin(int bin) {
  const int h = bin / 20 - 5, v = bin % 20 - 10;
  return etendue_up_to(h + 1, v + 1) - etendue_up_to(h, v + 1) - etendue_up_to(h + 1, v) +
         etendue_up_to(h, v);
}

TEST(SourceDiv, FillsItsFaceAndItsAnglesEvenly) {
  const Outcome outcome = run_source_div("focus_aw = 10\nfocus_ah = 20\n");
  EXPECT_EQ(outcome.rays("angles"), outcome.ncount);
  EXPECT_TRUE(bins_agree(outcome.monitor("angles"), etendue_of_bin));
  EXPECT_TRUE(bins_agree(outcome.monitor("face"), [](int) { return 4 * etendue_up_to(5, 10) / 16; }));
}

TEST(SourceDiv, KeepsItsBrillianceAtWideAngles) {
  for (const auto& [width, height] : {std::pair{60, 60}, {20, 170}, {180, 180}}) {
    const Outcome outcome = run_source_div(fmt::format("focus_aw = {}\nfocus_ah = {}\n", width, height));
    EXPECT_TRUE(agrees(outcome.intensity("angles"), 4 * etendue_up_to(5, 10))) << width;
    EXPECT_TRUE(agrees(outcome.intensity("face"), 4 * etendue_up_to(width / 2.0, height / 2.0))) << width;
    EXPECT_THAT(outcome.corrections, ::testing::SizeIs(1));
  }
  EXPECT_THAT(run_source_div("focus_aw = 2\nfocus_ah = 2\n").corrections, ::testing::IsEmpty());
}

TEST(SourceDiv, TakesGaussianAnglesAsFullWidths) {
  const Outcome outcome = run_source_div("focus_aw = 3\nfocus_ah = 7\ngauss = 1\n");
  const auto share = [](int low, double fwhm) {
    const double deviation = fwhm / 2.354820045;
    return normal_share_below((low + 1) / deviation) - normal_share_below(low / deviation);
  };
  const auto in_bin = [&](int bin) {
    return 3 * 7 * etendue_of_bin(bin) * share(bin / 20 - 5, 3) * share(bin % 20 - 10, 7);
  };
  EXPECT_TRUE(bins_agree(outcome.monitor("angles"), in_bin));
  const double total = outcome.intensity("face").value;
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
