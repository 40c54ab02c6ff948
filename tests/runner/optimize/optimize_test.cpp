#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>

#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class Optimize : public WithProgram {
 protected:
  // A pulse at 1000 m/s, 100 us in standard deviation, meets after 2 m a slit that is open for 278 us.
  Optimize() {
    folder.write("a.toml",
                 "[parameters]\nphase = 0\nfactor = { default = 1, min = 0 }\n" +
                     beam(kSpeedTimesWavelength / 1000, "t = 1e-4 * randnorm(); p *= factor;") +
                     component("incident", "Monitor", "at = [0, 0, 1]\nxwidth = 1\nyheight = 1") +
                     component("chopper", "DiskChopper",
                               "at = [0, 0, 1]\nradius = 0.5\nyheight = 0.1\ntheta_0 = 10\nnu = 100\n"
                               "nslit = 1\nphase = 'phase'") +
                     component("pulse", "TOF_monitor", "xwidth = 1\nyheight = 1\ntmax = 4000\nnt = 400"));
  }

  Search search_in(const std::string& name) const {
    return ResultFile(folder.path(name)).overview().search.value();
  }

  static constexpr double kSpeedTimesWavelength = 3956.034;
  const std::string search = "optimize a.toml phase=-180:180 --maximize 'pulse / incident' -n 2e4";
};

TEST_F(Optimize, FindsAChoppersPhaseAndConfirmsIt) {
  const Ending ending = psim(search + " --json");
  ASSERT_EQ(ending.status, 0) << ending.err;
  const auto found = nlohmann::json::parse(ending.out)["optimization"];
  // The flight takes 2 ms, at 100 Hz. The pulse spreads over 3.6 degrees, and 1 % is lost at 0.72 degrees
  // off.
  const auto passing_at = [](double phase) {
    const auto below = [&](double edge) { return std::erfc((72 - phase - edge) / 3.6 / std::sqrt(2)) / 2; };
    return below(5) - below(-5);
  };
  const double phase = found["best"]["phase"].get<double>(), passing = passing_at(phase);
  EXPECT_GT(passing, 0.997 * passing_at(72));
  EXPECT_NEAR(std::remainder(phase, 0.01), 0, 1e-9) << "further digits mean nothing";
  // The noise of such a loss is a quarter of it.
  for (const double end : found["ranges"]["phase"]) EXPECT_NEAR(1 - passing_at(end) / passing, 0.01, 0.0075);
  const Estimate confirmed{found["merit"].get<double>(), found["merit_error"].get<double>()};
  EXPECT_TRUE(agrees(confirmed, passing));
  const Search history = search_in("a.nxs");
  const TrialOutcome& best = history.outcomes.at(history.best.value());
  EXPECT_EQ(best.merit.value, found["confirmed_merit"].get<double>());
  EXPECT_NEAR(confirmed.error / std::sqrt(passing * (1 - passing) / best.rays), 1, 4.5 * 0.13);
  must(fmt::format("run a.toml -n {} -s 2 -o plain.nxs phase={}", best.rays, phase));
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(Optimize, MinimizesAnExpressionOfAMonitorsMean) {
  must("optimize a.toml phase=65:80 --minimize 'fabs(pulse_mean - 2000)' -n 2e4 --trials 40");
  const Search history = search_in("a.nxs");
  EXPECT_LE(history.outcomes.size(), 40);
  // 16,700 rays pass, with a spread of 70 us, so their mean has an error of 0.54 us. It moves by 14 us a
  // degree.
  EXPECT_NEAR(std::get<double>(history.trials.values_at(history.best.value())[0]), 72, 4.5 * 0.54 / 14);
}

TEST_F(Optimize, AStoppedSearchResumesToTheSameEnd) {
  must(search + " -o plain.nxs");
  Process process(folder.path(), command(search + " --checkpoint 1ms"));
  wait_for_new("a.nxs", process);
  process.signal(SIGTERM);
  EXPECT_THAT(process.wait().status, ::testing::AnyOf(75, 0));
  EXPECT_EQ(psim("show a.nxs --losses").status, 0);
  EXPECT_THAT(refusal_of("run a.toml --resume"), ::testing::HasSubstr("psim optimize"));
  EXPECT_THAT(refusal_of(search + " factor=2 --resume"), ::testing::HasSubstr("factor=2 in place of 1"));
  EXPECT_THAT(refusal_of(search + " --subject-to 'phase > 0' --resume"),
              ::testing::HasSubstr("other conditions"));
  must(search + " --resume");
  EXPECT_THAT(refusal_of("optimize a.toml phase=0:9 --maximize 'pulse / incident' -n 2e4 --resume"),
              ::testing::HasSubstr("narrower bounds"));
  EXPECT_TRUE(search_in("a.nxs").trials == search_in("plain.nxs").trials);
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(Optimize, AMeritWithoutAValueCountsAsTheWorst) {
  must("optimize a.toml phase=0:30 --maximize '10 / (int)phase' -n 100 --trials 20");
  const Search history = search_in("a.nxs");
  EXPECT_TRUE(std::isnan(history.outcomes.at(0).merit.value));
  EXPECT_TRUE(history.confirmed.has_value());
}

TEST_F(Optimize, StoppingPrintsTheFileAndLosesNoConfirmedRun) {
  const std::string brief = search + " --trials 5 --resume";
  const Ending stopped = psim(brief + " --max-time 1ms --json");
  EXPECT_EQ(stopped.status, 75);
  const auto summary = nlohmann::json::parse(stopped.out);
  EXPECT_EQ(summary["status"], kStopped);
  EXPECT_TRUE(summary["monitors"]["pulse"]["intensity"].is_null());
  EXPECT_THAT(psim("show a.nxs").out, ::testing::ContainsRegex("pulse +- +- "));
  must(brief);
  psim(brief + " --max-time 1ms");
  EXPECT_TRUE(search_in("a.nxs").confirmed.has_value());
}

TEST_F(Optimize, RefusesBadInputBeforeTracing) {
  for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
           {"phase=0:9 --maximize pulze", "Did you mean 'pulse'?"},
           {"phase=0:9 --maximize pulse --subject-to 'phaze > 1'", "Did you mean 'phase'?"},
           {"phase=0:9 --maximize pulse --subject-to 'phase > 10'", "keep 'phase > 10'"},
           {"phase=0:9 --maximize pulse --max-ncount 10", "Lower -n"},
           {"phase=0:9", "--maximize"},
           {"phase=0:9 --maximize pulse --minimize pulse", "Keep one"},
           {"phase=3 --maximize pulse", "no parameter is free"},
           {"phase=9:0 --maximize pulse", "lower bound first"},
           {"phase=0:9:3 --maximize pulse", "without a count"},
           {"factor=-1:1 --maximize pulse", "narrower"},
           {"phase=0:9 factor=-1 --maximize pulse", "at least 0"}}) {
    EXPECT_THAT(refusal_of("optimize a.toml -n 1e15 " + arguments), ::testing::HasSubstr(words));
  }
  EXPECT_EQ(folder.names().size(), 1);
}

}  // namespace
}  // namespace psim::test
