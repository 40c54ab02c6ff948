#include "lib/runner/optimize/merit/formula.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/program.hpp"

namespace psim::optimize {
namespace {

using ::testing::HasSubstr;

class Merit : public ::testing::Test {
 protected:
  // Each bin has an error of about a tenth of its value.
  Merit() {
    run.ncount_of_scripts = kRays;
    run.parameters = {{"x", "", 3.0}, {"n", "", std::int64_t{7}}};
    run.variables = {{"ideal", "", 8.0}};
    add("spectrum", {{.low = 2, .high = 6, .bins = 4}}, {1, 4, 6, 2});
    add("source", {{.low = 2, .high = 6, .bins = 4}}, {2, 16, 8, 2});
    add("image", {{.low = 0, .high = 2, .bins = 2}, {.low = 0, .high = 3, .bins = 3}}, {1, 2, 3, 4, 5, 6});
    add("count", {}, {10});
  }

  void add(const std::string& name, const std::vector<AxisLayout>& axes, const std::vector<double>& values) {
    MonitorResult& monitor = run.monitors.emplace_back(MonitorResult{{.name = name, .axes = axes}});
    monitor.ncount = kRays;
    for (const double value : values)
      monitor.total += monitor.bins.emplace_back(Sums{100, value * kRays, std::pow(value * kRays, 2) / 100});
  }

  Formula formula(const std::string& text) const {
    DataFiles files({folder.path("")});
    return {{text, {"merit"}}, files, run.particle};
  }
  double value_of(const std::string& text) const { return formula(text).value_for(run); }
  std::string refusal_of(const std::string& text) const {
    try {
      return std::to_string(value_of(text));
    } catch (const InputError& error) {
      return error.what();
    }
  }

  static constexpr std::uint64_t kRays = 1'000'000'000'000;
  RunResult run;
  const test::TemporaryFolder folder;
};

TEST_F(Merit, SeesVariablesAndBins) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{
           {"spectrum / ideal + n % 2", 13.0 / 8 + 1},
           {"bins_min(spectrum / source)", 0.25},
           {"bins_max(spectrum, 2, 4)", 4},
           {"bins_sum(spectrum, x, x + 1.5)", 7},
           {"bins_sum(spectrum * bin_x) / spectrum - spectrum_mean", 0},
           {"bins_sum(image, 1, 2, 0, 2)", 9},
           {"bins_max(image * (bin_y < 1) * x * n)", 84},
           {"bins_max(spectrum / bins_sum(spectrum)) * 13", 6},
           {"bins_min(spectrum / count)+bins_max(spectrum_rays)", 100.1}}) {
    EXPECT_NEAR(value_of(text), value, 1e-12) << text;
  }
  EXPECT_TRUE(std::isnan(value_of("bins_min(spectrum, 7, 8)")));
  EXPECT_TRUE(std::isnan(value_of("bins_sum(1 % (int)(spectrum - 4))")));
}

TEST_F(Merit, ChiSquaredCountsTheErrorsOfDataAndModel) {
  folder.write("data.csv", "wavelength,intensity,error,rays\n2.5,1.5,0.5,9\n3.5,4,1,9\n4.5,9,0,0\n7,1,1,9\n");
  EXPECT_NEAR(value_of("chi2(spectrum, \"data.csv\")"), 0.25 / (0.25 + 0.01), 1e-9);
  EXPECT_NEAR(value_of("chi2(2 * spectrum, \"data.csv\", 3, 6)"), 16 / (1 + 0.64), 1e-8);
  folder.write("counts.txt", "2.5 0\n3.5 2\n");
  EXPECT_NEAR(value_of("chi2(spectrum, \"counts.txt\")"), 1 / (0.5 + 0.01) + 4 / (3 + 0.16), 1e-8);
  EXPECT_TRUE(
      formula("chi2(spectrum, \"counts.txt\") + chi2(source, \"data.csv\") + x * x").is_chi_squared(run));
  EXPECT_FALSE(formula("chi2(spectrum, \"counts.txt\") / 2").is_chi_squared(run));
  EXPECT_FALSE(formula("spectrum").is_chi_squared(run));
}

TEST_F(Merit, CountsOfRaysKeepTheirMeaningAtMoreRays) {
  const std::vector parts(4, run.monitors);
  EXPECT_DOUBLE_EQ(formula("spectrum_rays").read(run, parts).estimate.value, 400);
  EXPECT_NEAR(formula("count_error").read(run, parts).estimate.value, 1, 1e-9);
  EXPECT_EQ(formula("x / 7").read(run, parts).estimate.error, 0);
}

TEST_F(Merit, FaultsAreNamed) {
  folder.write("far.txt", "9 1 1\n");
  folder.write("narrow.txt", "1 1\n");
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"bins_sum(spectrun)", "Did you mean 'spectrum'?"},
           {"bins_sum(spectrum, 2)", "bins_sum(spectrum, low, high)"},
           {"bins_sum(spectrum + image)", "cannot be combined"},
           {"bins_sum(ideal)", "Name a monitor"},
           {"bins_sum(spectrum, 0, 1, 0, 1)", "no axis number 2"},
           {"bins_sum(spectrum", "never closed"},
           {"bins_sum(spectrum) * bin_x", "bin_x"},
           {"chi2(spectrum, data)", "\"data.txt\""},
           {"chi2(spectrum, \"absent.txt\")", "absent.txt"},
           {"chi2(spectrum, \"far.txt\")", "within the limits of 'spectrum'"},
           {"chi2(image, \"narrow.txt\")", "a column for each axis"}}) {
    EXPECT_THAT(refusal_of(text), HasSubstr(words)) << text;
  }
}

TEST_F(Merit, AConditionIsCutIntoMargins) {
  const auto margins_of = [&](const std::string& condition) {
    std::vector<double> margins;
    for (const Comparison& one : comparisons_in({condition, {}})) margins.push_back(value_of(one.margin));
    return margins;
  };
  EXPECT_THAT(margins_of("x * x >= 2 * n"), ::testing::ElementsAre(-5));
  EXPECT_THAT(margins_of("(1 < x <= 7 && (count > fmax(1, n)))"), ::testing::ElementsAre(2, 4, 3));
  EXPECT_THAT(margins_of("x > 5 && n > 1 || n % 2 == 1"), ::testing::ElementsAre(1));
  EXPECT_THROW(margins_of("x = 3"), InputError);
  EXPECT_THROW(margins_of("x >= "), InputError);
}

}  // namespace
}  // namespace psim::optimize
