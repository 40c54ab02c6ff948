#include <gmock/gmock.h>

#include "tests/components/diffraction/bench.hpp"
#include "tests/support/modes.hpp"

namespace psim::test {

using kernel::kDegree;
using kernel::kPi;

// A cubic cell of 4 angstrom along the axes has the reflections +-(2 0 0). At 2 angstrom, theta is 30
// degrees.
class CrystalSample : public DiffractionBench {
 protected:
  static constexpr double kTheta = 30 * kDegree, kMosaic = 0.5 * kDegree / 2.354820045;
  // This is Q = lambda^3 F^2 / (V^2 sin 2 theta), in 1/m.
  const double integrated = 100 * 8 * 2 / (64.0 * 64 * std::sin(2 * kTheta));
  const Settings in_bragg_position = {{"ax", 4}, {"by", 4}, {"cz", 4}, {"turn", 30}, {"delta_d_d", 1e-6}};

  CrystalSample() { folder.write("list", "# column_F2 4\n2 0 0 2\n-2 0 0 2\n"); }

  Outcome run_crystal(std::initializer_list<Settings> layers, Precision precision = Precision::kDouble,
                      std::uint64_t ncount = 30000) const {
    return run(crystal_bench(), set_to(layers, precision, ncount));
  }

  // Returns the cross-section in 1/m, at `offset` radians from the Bragg angle.
  double cross_section(double offset, double mosaic) const {
    return integrated * std::exp(-0.5 * kernel::square(offset / mosaic)) / (mosaic * std::sqrt(2 * kPi));
  }

  // Returns the share that is scattered in one pass through a slab.
  double reflected(double depth, double offset = 0) const {
    return -std::expm1(-cross_section(offset, kMosaic) * depth / std::cos(kTheta + offset));
  }

  // Returns the part of that share which is not reflected back on its way out.
  double reflected_once(double depth, double offset = 0, double mosaic = kMosaic) const {
    const double in = cross_section(offset, mosaic) / std::cos(kTheta + offset),
                 out = cross_section(offset, mosaic) / std::cos(kTheta - offset);
    return integrate([&](double z) { return in * std::exp(-in * z - out * (depth - z)); }, 0, depth);
  }
};

TEST_F(CrystalSample, TheRockingCurveIsTheMosaics) {
  for (const Precision precision : kBothPrecisions) {
    for (const double offset : {0.0, -kMosaic, 2 * kMosaic}) {
      const Outcome outcome = run_crystal(
          {in_bragg_position, slab(0.01), {{"turn", 30 + offset / kDegree}, {"order", 1}}}, precision);
      EXPECT_TRUE(agrees(outcome.intensity("bragg"), reflected_once(0.01, offset)));
      EXPECT_TRUE(agrees(outcome.intensity("direct"), 1 - reflected(0.01, offset)));
    }
  }
}

TEST_F(CrystalSample, TheMosaicFansTheReflectedBeamOutOfItsPlane) {
  const Outcome outcome = run_crystal({in_bragg_position, slab(0.01), {{"order", 1}, {"mosaic", 90}}});
  const double fan = 2 * std::sin(kTheta) * 3 * kMosaic;
  EXPECT_TRUE(agrees(outcome.intensity("level"),
                     reflected_once(0.01, 0, 3 * kMosaic) * std::erf(0.01 / (fan * std::sqrt(2)))));
}

TEST_F(CrystalSample, EachAxisHasItsOwnMosaic) {
  const double minute = kDegree / 60;
  const Outcome outcome =
      run_crystal({in_bragg_position,
                   slab(0.01),
                   {{"order", 1}, {"mosaic", -1}, {"mosaic_a", 200}, {"mosaic_b", 10}, {"mosaic_c", 40}}});
  const double total = reflected_once(0.01, 0, 10 * minute);
  EXPECT_TRUE(agrees(outcome.intensity("bragg"), total));
  EXPECT_TRUE(agrees(outcome.intensity("level"),
                     total * std::erf(0.01 / (2 * std::sin(kTheta) * 40 * minute * std::sqrt(2)))));
}

// Darwin's equations give the shares, in symmetric transmission.
TEST_F(CrystalSample, SecondaryExtinctionSharesTheBeamAndLosesNothing) {
  const Outcome outcome = run_crystal({in_bragg_position, slab(0.02), {{"p_transmit", -1}}});
  const double transmitted = 1 - reflected(0.02);
  EXPECT_TRUE(agrees(outcome.monitor("histogram").estimate(outcome.monitor("histogram").bins[13]),
                     (1 - transmitted * transmitted) / 2));
  EXPECT_NEAR(outcome.intensity("direct").value + outcome.intensity("scattered").value, 1, 1e-12);
}

TEST_F(CrystalSample, FurtherIncoherentOrdersLeaveTheFirstAsItIs) {
  const auto once = [&](const Settings& orders) {
    const Outcome outcome = run_crystal({in_bragg_position, slab(0.01), {{"sigma_inc", 20}}, orders});
    EXPECT_EQ(outcome.rays("more") > 0, orders.contains("extra_order"));
    return Estimate{outcome.intensity("scattered").value - outcome.intensity("more").value,
                    std::hypot(outcome.intensity("scattered").error, outcome.intensity("more").error)};
  };
  EXPECT_TRUE(agrees(once({{"order", 1}, {"extra_order", 1}}), once({{"order", 1}})));
}

TEST_F(CrystalSample, ABentLatticeMeetsEachPlaceAtItsOwnAngle) {
  // The ray enters the thin slab at x = 0.02 / cos(theta).
  const double bend = std::atan(0.02 / std::cos(kTheta) / 4);
  for (const double radius : {4.0, -4.0}) {
    const Outcome outcome = run_crystal({in_bragg_position,
                                         slab(1e-6),
                                         {{"order", 1},
                                          {"offset", 0.02},
                                          {"RX", radius},
                                          {"turn", 30 - std::copysign(bend, radius) / kDegree}}});
    EXPECT_TRUE(agrees(outcome.intensity("bragg"), reflected_once(1e-6)));
  }
}

// McStas exchanges h and k, and so gives (1 0 0) the spacing of (0 1 0).
TEST_F(CrystalSample, TheHeadersCellGivesTheSpacings) {
  const double a = 3, b = 4, c = 5, alpha = std::cos(80 * kDegree), beta = std::cos(105 * kDegree),
               gamma = std::cos(95 * kDegree);
  const double volume =
      a * b * c * std::sqrt(1 - alpha * alpha - beta * beta - gamma * gamma + 2 * alpha * beta * gamma);
  const std::map<std::string, double> spacings = {{"1 0 0", volume / (b * c * std::sin(80 * kDegree))},
                                                  {"0 1 0", volume / (a * c * std::sin(105 * kDegree))}};
  for (const auto& [indices, d] : spacings) {
    folder.write("list",
                 "# lattice_a 3\n# lattice_b 4\n# lattice_c 5\n# lattice_aa 80\n# lattice_bb 105\n# "
                 "lattice_cc 95\n# column_F2 4\n" +
                     indices + " 2\n");
    const double angle = 2 * std::asin(1 / d) / kDegree;
    const Outcome outcome =
        run_crystal({slab(1e-5), {{"powder", 1}, {"mosaic", 100}, {"origin", angle - 0.2}, {"step", 0.01}}});
    const MonitorResult& near_angle = outcome.monitor("histogram");
    EXPECT_TRUE(agrees(near_angle.estimate(near_angle.total), 1e-5 * 100 * 4 * d * 2 / (2 * volume * volume)))
        << indices;
  }
}

// McStas's random orientations favour some directions.
TEST_F(CrystalSample, ATumbledCrystalIsAPowder) {
  for (const char* indices : {"2 0 0", "0 2 0", "0 0 2"}) {
    folder.write("list", fmt::format("# column_F2 4\n{} 2\n", indices));
    const Outcome outcome =
        run_crystal({in_bragg_position, slab(1e-5), {{"powder", 1}, {"mosaic", 200}, {"turn", 0}}});
    const double ring = 1e-5 * 100 * 4 * 2 * 2 / (2 * 64.0 * 64);
    EXPECT_TRUE(agrees(outcome.intensity("bragg"), ring));
    EXPECT_TRUE(agrees(outcome.intensity("left"), ring / 2));
  }
}

TEST_F(CrystalSample, WithNothingToHitARayPasses) {
  EXPECT_TRUE(agrees(run_crystal({in_bragg_position, slab(0.01), {{"turn", 10}}}).intensity("direct"), 1));
}

TEST_F(CrystalSample, SplittingDoesNotBiasALauePattern) {
  folder.write("list", fcc_list());
  const Settings laue = {{"radius", 0.005}, {"spread", 0.004}, {"lambda", 2.5},
                         {"band", 1.8},     {"turn", 17},      {"mosaic", 100}};
  const auto pattern = [&](int copies, std::uint64_t ncount, Mode mode) {
    RunOptions chosen = with_mode(mode, set_to({laue}, Precision::kDouble, ncount));
    chosen.seed = copies;
    return run(crystal_bench(fmt::format("split = {}\n", copies)), chosen).monitor("histogram");
  };
  const MonitorResult whole = pattern(1, 150000, Mode::kAuto);
  const MonitorResult fused = pattern(100, 2500, Mode::kFused), funnel = pattern(100, 2500, Mode::kFunnel);
  int peaks = 0;
  for (int bin = 0; bin < 40; ++bin) {
    for (const MonitorResult* split : {&fused, &funnel})
      EXPECT_TRUE(agrees(split->estimate(split->bins[bin]), whole.estimate(whole.bins[bin]))) << bin;
    peaks += whole.estimate(whole.bins[bin]).value > 0.002 ? 1 : 0;
  }
  EXPECT_GE(peaks, 4);
}

TEST_F(CrystalSample, WarnsThatOneVectorGivesEveryEdge) {
  ::testing::internal::CaptureStderr();
  run(crystal_bench(), set_to({slab(0.01), {{"ax", 4}}}, Precision::kDouble, 10));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("every edge of the cell is 4 "));
}

TEST_F(CrystalSample, RefusesWhatIsNoCrystal) {
  const auto complaint_of = [&](const Settings& settings) {
    return refusal(crystal_bench(), set_to({slab(0.01), settings}));
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(complaint_of({}), HasSubstr("has no cell"));
  EXPECT_THAT(complaint_of({{"ax", 4}, {"by", 4}}), HasSubstr("lacks a vector"));
  EXPECT_THAT(complaint_of({{"ax", 4}, {"by", 4}, {"cx", 4}}), HasSubstr("no volume"));
  EXPECT_THAT(complaint_of({{"ax", 4}, {"mosaic", -1}, {"mosaic_a", 5}}), HasSubstr("has no mosaic"));
}

}  // namespace psim::test
