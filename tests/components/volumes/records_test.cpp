// These tests are of what is recorded about volumes: by loggers, in a master's variables, and as histories.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "tests/components/volumes/volumes.hpp"

namespace psim::test {
namespace {

// A ray crosses two slabs of 2 cm that leave its direction alone. So its scatterings in each are Poisson's,
// with a mean of 1.
std::string marking_slabs(const std::string& keys = "") {
  return square_beam(kThermalWavelength, 0.01) +
         component("marks", "Non_process", "sigma = 30\nunit_cell_volume = 100") +
         component("more_marks", "Non_process", "sigma = 20\nunit_cell_volume = 100") +
         component("grey", "Union_make_material") +
         volume("window", "box", "grey", 1, box_of(0.1, 0.1, 0.02) + "at = [0, 0, -0.01]\n" + keys) +
         volume("sample", "box", "grey", 1, box_of(0.1, 0.1, 0.02) + "at = [0, 0, 0.01]\n" + keys);
}

std::string time_logger(const std::string& name, const std::string& keys) {
  return placed_at_origin(name, "Union_logger_1D", "min_value = 0\nmax_value = 1\nn1 = 3\n" + keys);
}

const double kNone = std::exp(-1);

}  // namespace

TEST(Loggers, ChooseByVolumeProcessAndOrder) {
  const Outcome outcome =
      run(marking_slabs() + time_logger("all", "") + time_logger("in_sample", "target_geometry = 'sample'") +
              time_logger("by_process", "target_process = 'marks'") +
              time_logger("second", "order_total = 2") + time_logger("first_in_each", "order_volume = 1") +
              time_logger("first_by_each", "order_volume_process = 1\ntarget_geometry = 'window'") + master(),
          options(40000));
  EXPECT_TRUE(agrees(outcome.intensity("all"), 2));
  EXPECT_TRUE(agrees(outcome.intensity("in_sample"), 1));
  EXPECT_TRUE(agrees(outcome.intensity("by_process"), 1.2));
  EXPECT_TRUE(agrees(outcome.intensity("second"), 1 - 3 * std::exp(-2)));
  EXPECT_TRUE(agrees(outcome.intensity("first_in_each"), 2 * (1 - kNone)));
  EXPECT_TRUE(agrees(outcome.intensity("first_by_each"), 2 - std::exp(-0.6) - std::exp(-0.4)));
  // A ray's hits are added before they are squared, so the variance is Poisson's. The estimate of the error
  // scatters by sqrt(2.5 / 4 n) of itself.
  EXPECT_NEAR(outcome.intensity("all").error / std::sqrt(2.0 / 40000), 1, 4.5 * std::sqrt(2.5 / 4 / 40000));
}

TEST(Loggers, OneThatServesTwoMastersHasTrueErrorBars) {
  const Outcome outcome =
      run(marking_slabs("number_of_activations = 2") + time_logger("all", "") + master() +
              placed_at_origin("back", "Arm", "extend = 'z = -1;'") + master("split = 2", "again"),
          options(40000));
  EXPECT_TRUE(agrees(outcome.intensity("all"), 4));
  EXPECT_NEAR(outcome.intensity("all").error / std::sqrt(3.0 / 40000), 1, 4.5 * std::sqrt(2.5 / 4 / 40000));
}

TEST(Loggers, MeasureInTheirOwnFrames) {
  const std::string turned = "rotated = [0, 90, 0]\n";  // The logger's x is the beam's -z.
  const Outcome outcome =
      run(square_beam(kThermalWavelength, 0.001) + scatterer("metal", 50, 25) +
              volume("slab", "box", "metal", 1, box_of(1, 1, 0.04)) +
              placed_at_origin("places", "Union_logger_3D_space",
                               turned + "order_total = 1\nD_direction_1 = 'y'\nn1 = 1\nn2 = 1\nD_direction_3 "
                                        "= 'x'\nD3_min = -0.02\nD3_max = 0.02\nn3 = 2") +
              placed_at_origin(
                  "transfer", "Union_logger_1D",
                  "variable = 'q'\nmin_value = 0\nmax_value = '4400 * V2K'\nn1 = 20\norder_total = 1") +
              placed_at_origin("towards", "Union_logger_2DQ",
                               turned + "order_total = 1\nQ1_min = -8\nQ1_max = 0\nn1 = 1\nn2 = 1") +
              placed_at_origin("onward", "Union_logger_2D_kf",
                               turned + "order_total = 1\nQ1_min = -8\nQ1_max = 0\nn1 = 1\nn2 = 1") +
              master(),
          options(40000));
  const double first_half = 1 - std::exp(-1.5), first = 2.0 / 3 * (1 - std::exp(-3)),
               highest = 4400 / 629.622368;
  EXPECT_TRUE(agrees(outcome.intensity("places_1"), 2.0 / 3 * first_half));
  EXPECT_TRUE(agrees(outcome.intensity("places"), 2.0 / 3 * first_half * std::exp(-1.5)));
  EXPECT_TRUE(
      follows(outcome.monitor("transfer"), [&](double q) { return first * 2 * q / (highest * highest); }));
  EXPECT_TRUE(agrees(outcome.intensity("towards"), first));
  EXPECT_TRUE(agrees(outcome.intensity("onward"), first / 2));
}

TEST(Loggers, WhatIsAbsorbedAndWhatLeavesAddUpToTheBeam) {
  for (const auto& [scattering, keys] : {std::pair{0, ""}, {400, ""}, {400, "p_interact = 0.5"}}) {
    const Outcome outcome = run(
        square_beam(2, 0.01) + scatterer("metal", scattering, 20) +
            volume("ball", "sphere", "metal", 1, std::string("radius = 0.02\n") + keys) +
            placed_at_origin("heights", "Union_abs_logger_1D_space", "yheight = 0.05") +
            placed_at_origin("any", "Union_abs_logger_nD",
                             "options = 'previous lambda limits=[1.99 2.01] bins=1'") +
            placed_at_origin("events", "Union_abs_logger_event", "") + master() + count_where("left", "1"),
        options(10000));
    const Estimate left = outcome.intensity("left"), absorbed = outcome.intensity("heights");
    EXPECT_TRUE(agrees({left.value + absorbed.value, left.error + absorbed.error}, 1)) << scattering << keys;
    EXPECT_NEAR(outcome.intensity("any").value, absorbed.value, 1e-9);
    EXPECT_EQ(outcome.events.at("events").at("vz").size(), outcome.rays("heights"));
  }
}

TEST(Loggers, ATubeMeasuresPixelsAndWavelengths) {
  const Outcome outcome = run(
      beam(4, "z = -1; y = 0.012;") + scatterer("gas", 0, 1e4) +
          volume("tube", "cylinder", "gas", 1, "radius = 0.01\nyheight = 0.1") +
          placed_at_origin("sample", "Arm", "at = [0, 0, -0.5]") +
          placed_at_origin("ratio", "Union_abs_logger_1D_space_tof_to_lambda",
                           "yheight = 0.1\nyn = 10\nref_component = -1\nsource_sample_dist = 0.5\nlambda_min "
                           "= 3.9\nlambda_max = 4.1\n"
                           "lambda_bins = 1\nrelative_measured = 1\nrelative_min = 0.9895\nrelative_max = "
                           "0.991\nrelative_bins = 1") +
          placed_at_origin("pixels", "Union_abs_logger_1D_space_event", "yheight = 0.1\nn = 10") + master(),
      options(100));
  // The neutron is absorbed at the tube's wall, 1 cm before its axis.
  EXPECT_EQ(outcome.rays("ratio"), 100);
  EXPECT_THAT(outcome.events.at("pixels").at("pixel_id"), ::testing::Each(6));
  EXPECT_THAT(outcome.events.at("pixels").at("y"), ::testing::Each(::testing::DoubleNear(0.015, 1e-9)));
}

TEST(Conditionals, AdmitTheInteractionsOfRaysThatEndAsAsked) {
  const std::string loggers =
      time_logger("all", "") + time_logger("of_pairs", "logger_conditional_extend_index = 1") +
      time_logger("of_left_pairs", "") +
      placed_at_origin(
          "pairs", "Union_conditional_standard",
          "total_order_min = 2\ntotal_order_max = 2\ntarget_loggers = 'of_pairs,of_left_pairs'") +
      placed_at_origin("left", "Union_conditional_PSD",
                       "xwidth = 1\nyheight = 1\nat = [0.5, 0, 1]\ntarget_loggers = 'of_left_pairs'");
  const Outcome outcome = run(
      "[instrument]\nuservars = ['is_pair', 'in_window']\n" + marking_slabs("p_interact = 0.3") + loggers +
          master("extend = 'is_pair = logger_conditional_extend[1]; in_window = scattered_flag[1];'") +
          count_where("flagged", "is_pair") + count_where("past_window", "in_window == 0"),
      options(40000));
  EXPECT_TRUE(agrees(outcome.intensity("all"), 2));
  EXPECT_TRUE(agrees(outcome.intensity("flagged"), 2 * std::exp(-2)));
  EXPECT_TRUE(agrees(outcome.intensity("past_window"), kNone));
  // Each of those rays has two scatterings, and half of the beam is on the left.
  EXPECT_TRUE(agrees(outcome.intensity("of_pairs"), 4 * std::exp(-2)));
  EXPECT_TRUE(agrees(outcome.intensity("of_left_pairs"), 2 * std::exp(-2)));
}

TEST(Histories, DivideAMonitorWithoutRemainder) {
  const std::string sizes = "xwidth = 1\nyheight = 1\nby_history = true\nat = [0, 0, 1]\n";
  const Outcome outcome = run(marking_slabs() + master("split = 2") +
                                  placed_at_origin("image", "PSD_monitor", sizes + "nx = 2\nny = 1") +
                                  placed_at_origin("list", "Monitor_nD", sizes + "options = 'x, list all'"),
                              options(20000));
  const std::vector<std::pair<std::string, double>> shares = {{"unscattered", kNone * kNone},
                                                              {"single", kNone * kNone},
                                                              {"multiple", kNone * (1 - 2 * kNone)},
                                                              {"mixed", (1 - kNone) * (1 - kNone)},
                                                              {"window", kNone * (1 - kNone)}};
  std::uint64_t in_first_bin = 0;
  for (int history = 0; const auto& [name, share] : shares) {
    EXPECT_TRUE(agrees(outcome.intensity("image_" + name), share)) << name;
    EXPECT_EQ(std::ranges::count(outcome.events.at("list").at("history"), history++),
              outcome.rays("image_" + name));
    EXPECT_EQ(outcome.rays("list_" + name), outcome.rays("image_" + name));
    in_first_bin += outcome.monitor("image_" + name).bins[0].rays;
  }
  EXPECT_EQ(in_first_bin, outcome.monitor("image").bins[0].rays);
}

TEST(Histories, NeedASampleThatIsAVolume) {
  using ::testing::HasSubstr;
  const std::string monitor = component("detector", "Monitor", "by_history = true");
  EXPECT_THAT(refusal(beam(2) + monitor), HasSubstr("no Union_master"));
  EXPECT_THAT(refusal(marking_slabs("part = 'can'") + master() + monitor), HasSubstr("part = \"sample\""));
  EXPECT_THAT(
      refusal(marking_slabs() + master() + component("rod", "Incoherent", "radius = 0.001") + monitor),
      HasSubstr("'rod' is a plain sample"));
}

}  // namespace psim::test
