// Each test traces some variants of an instrument on one runner, and compares each with a run of its own.
#include <gmock/gmock.h>

#include <cstdlib>

#include "lib/formats/toml/reader.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "lib/runner/runner.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

using ::testing::ElementsAre;

class KeptBeam : public ::testing::Test {
 protected:
  ~KeptBeam() override { unsetenv("PSIM_BEAM_MEGABYTES"); }

  // A guide with a monitor leads to "marker", which has these keys. `tail` follows.
  static std::string guide(const std::string& tail, const std::string& marker = "",
                           const std::string& setup = "") {
    return "[instrument]\ngravity = true\nuservars = ['tag']\nsetup = '" + setup +
           "'\n[parameters]\na = 0.01\nm = 2\n" +
           beam(4, "vx = 10 * randpm1(); vy = 10 * randpm1(); tag = rand01(); sy = 1;") +
           component("early", "PSD_monitor",
                     "at = [0, 0, 0.5]\nxwidth = 0.1\nyheight = 0.1\nnx = 9\nny = 9") +
           component("guide", "Guide_gravity",
                     "repeat = 8\nat = [0, 0, 1]\nw1 = 0.03\nh1 = 0.03\nl = 0.99\nm = 'm'") +
           component("marker", "Arm", "at = [0, 0, 1]\n" + marker) + tail;
  }
  static std::string nose() {
    return component("nose", "Guide", "repeat = 3\nat = [0, 0, 0.02]\nw1 = 0.04\nh1 = 0.04\nl = 0.019");
  }
  static std::string slit(const std::string& keys = "", const std::string& width = "'a'") {
    return component("slit", "Slit", "at = [0, 0, 0.1]\nyheight = 0.1\nxwidth = " + width + '\n' + keys);
  }
  static std::string image() {
    return component("image", "PSD_monitor",
                     "at = [0, 0, 0.2]\nxwidth = 0.1\nyheight = 0.1\nnx = 20\nny = 3\nwhen = 'tag < 0.8'");
  }

  // The runner is told of more rays than there are, so that even a GPU finds a beam worth keeping.
  RunResult trace(const Instrument& instrument, const RunOptions& run_options) {
    const auto simulation = runner.prepare(instrument, run_options);
    RunResult result;
    runner.trace(*simulation, {.first_round =
                                   [&] {
                                     return NextRound{.trace = true, .rays = {0, kRays}};
                                   },
                               .next_round =
                                   [&](RunResult last) {
                                     result = std::move(last);
                                     return NextRound{};
                                   },
                               .rays_to_share = 1'000'000'000'000});
    return result;
  }

  // Returns, for each run, the component from which it has reused rays, or "".
  std::vector<std::string> cuts_in(const std::string& toml,
                                   const std::vector<std::vector<Assignment>>& runs) {
    const Instrument instrument = parse_toml_instrument(toml, folder.path("test.toml"));
    std::vector<std::string> cuts;
    for (const std::vector<Assignment>& assignments : runs) {
      RunOptions own = base;
      own.assignments = assignments;
      const std::uint64_t before = runner.kept_beam().rays_reused();
      const RunResult kept = trace(instrument, own), whole = simulate(instrument, own);
      EXPECT_TRUE(same_results(kept, whole)) << "in run " << cuts.size();
      EXPECT_GT(whole.monitors.back().total.rays, 0);
      for (std::size_t i = 0; i < whole.components.size(); ++i)
        EXPECT_EQ(kept.components[i].rays_entering, whole.components[i].rays_entering) << i;
      reused = runner.kept_beam().rays_reused() - before;
      cuts.push_back(reused > 0 ? whole.components[runner.kept_beam().cut()].name : "");
    }
    return cuts;
  }
  std::string cut_in(const std::string& toml) {
    runner.kept_beam().clear();
    return cuts_in(toml, {{{"a", "0.01"}}, {{"a", "0.02"}}, {{"a", "0.015"}}}).back();
  }

  static constexpr std::uint64_t kRays = 20000;
  const TemporaryFolder folder;
  RunOptions base = options(kRays);
  const MessageScope quiet{true};
  Runner runner;
  std::uint64_t reused = 0;
};

TEST_F(KeptBeam, GoesOnFromTheFirstComponentThatHasChanged) {
  base.losses = true;
  base.threads = 3;
  EXPECT_THAT(cuts_in(guide(slit() + image()), {{{"a", "0.01"}},
                                                {{"a", "0.02"}},
                                                {{"a", "0.03"}},
                                                {{"a", "0.01"}, {"m", "1"}},
                                                {{"a", "0.02"}, {"m", "1"}}}),
              ElementsAre("", "", "slit", "", "slit"));
  EXPECT_EQ(reused, kRays);
  base.seed = 2;
  EXPECT_THAT(cuts_in(guide(slit() + image()), {{{"a", "0.03"}, {"m", "1"}}}), ElementsAre(""));
}

TEST_F(KeptBeam, ServesSinglePrecision) {
  base.precision = Precision::kSingle;
  EXPECT_EQ(cut_in(guide(slit() + image())), "slit");
}

TEST_F(KeptBeam, FollowsAComponentThatMoves) {
  const std::string analyser =
      component("spin", "Pol_monitor", "at = [0, 0, 0.1]\nxwidth = 1\nyheight = 1\nmx = 1");
  EXPECT_EQ(cut_in(guide(slit("rotated = ['50 * a', '100 * a', '2000 * a']", "0.02") + analyser + image())),
            "marker");
}

TEST_F(KeptBeam, KeepsTheErrorsOfSplitsOnBothSides) {
  const std::string tail = nose() + slit("split = 3\nextend = 'x += 0.01 * randnorm();'") + image();
  EXPECT_EQ(cut_in(guide(tail, "split = 2\nextend = 'x += 0.001 * randnorm();'")), "slit");
}

TEST_F(KeptBeam, SeesWhatAScriptReads) {
  const std::string tail = slit("", "0.02") + image();
  EXPECT_EQ(cut_in(guide(tail, "extend = 'x += a;'")), "marker");
  EXPECT_EQ(cut_in(guide(
                tail, "extend = 'x += shift(1);'",
                "double list[2] = {0, a}; double* second = list; double shift(int i) { return second[i]; }")),
            "marker");
  EXPECT_EQ(cut_in(guide(slit() + image(), "extend = 'x += list[1];'", "double list[2] = {0, 0.001};")),
            "slit");
}

TEST_F(KeptBeam, SeesThatASampleAimsAtWhatHasMoved) {
  const std::string tail =
      component("sample", "Incoherent",
                "radius = 0.01\nyheight = 0.03\ntarget_index = 1\nfocus_xw = 0.1\nfocus_yh = 0.1") +
      component("seen", "Monitor", "at = ['10 * a', 0, 1]\nxwidth = 0.2\nyheight = 0.2");
  EXPECT_EQ(cut_in(guide(tail)), "sample");
  runner.kept_beam().clear();
  // Single precision cannot tell these places apart.
  EXPECT_EQ(cuts_in(guide(tail), {{{"a", "0.01"}}, {{"a", "0.0100000001"}}, {{"a", "0.0100000002"}}}).back(),
            "sample");
}

TEST_F(KeptBeam, SeesAnotherDataFileOfTheSameName) {
  std::string toml = guide(slit() + image());
  toml.replace(toml.find("m = 'm'"), 7, "reflect = 'coating.txt'");
  folder.write("coating.txt", "0 1\n0.1 0.9\n");
  EXPECT_EQ(cut_in(toml), "slit");
  folder.write("coating.txt", "0 1\n0.1 0.1\n");
  EXPECT_THAT(cuts_in(toml, {{{"a", "0.015"}}}), ElementsAre(""));
}

TEST_F(KeptBeam, IsNeverCutWithinAGroupOrAJump) {
  const auto member = [](const std::string& name, const std::string& keys) {
    return component(name, "Slit", "group = 'g'\nrelative = 'marker'\nyheight = 0.1\n" + keys);
  };
  const std::string left = member("left", "at = [-0.01, 0, 0.1]\nxwidth = 0.01");
  EXPECT_EQ(cut_in(guide(left + member("right", "at = [0.01, 0, 0.1]\nxwidth = 'a'") + image())), "left");
  EXPECT_EQ(cut_in(guide(left + member("right", "at = [0.01, 0, 0.1]\nxwidth = 0.01") + slit() + image())),
            "slit");
  EXPECT_EQ(cut_in(guide(slit() + image(), "jump = { to = 'image', when = 'tag < 0.3' }")), "marker");
}

TEST_F(KeptBeam, DoesNotPartTwoMastersThatShareALogger) {
  const std::string declarations =
      component("process", "Incoherent_process", "sigma = 50\nunit_cell_volume = 100") +
      component("material", "Union_make_material", "my_absorption = 1") +
      component("logger", "Union_logger_1D", "min_value = 0\nmax_value = 1\nn1 = 3");
  const auto sample = [](const std::string& name, const std::string& keys) {
    return component(name, "Union_sphere", "at = [0, 0, 0.05]\nmaterial_string = 'material'\n" + keys) +
           component(name + "_master", "Union_master");
  };
  const std::string fixed = declarations + sample("first", "priority = 1\nradius = 0.01");
  const std::string changing = sample("second", "priority = 2\nradius = 'a'");
  EXPECT_EQ(cut_in(guide(declarations + changing + image())), "second");
  EXPECT_EQ(cut_in(guide(fixed + slit() + image())), "slit");
  EXPECT_EQ(cut_in(guide(fixed + changing + image())), "first_master");
}

TEST_F(KeptBeam, CrossesToAndFromTheCpu) {
  EXPECT_EQ(cut_in(guide(slit("device = 'cpu'") + image())), "slit");
  EXPECT_EQ(cut_in(guide(slit() + image(), "device = 'cpu'\nextend = 'tag *= tag;'")), "slit");
}

TEST_F(KeptBeam, TracesAgainWhatDoesNotFitInItsMemory) {
  setenv("PSIM_BEAM_MEGABYTES", "0.5", 1);
  EXPECT_EQ(cut_in(guide(slit() + image())), "slit");
  EXPECT_LE(reused, 0.5e6 / sizeof(kernel::ParkedRay<double>) * 2) << "over half of the rays reach the slit";
  setenv("PSIM_BEAM_MEGABYTES", "0", 1);
  EXPECT_EQ(cut_in(guide(slit() + image())), "");
}

// With the slit open, a GPU's queue after the split is too small for the batch that was kept.
TEST_F(KeptBeam, IsDividedWhenItsRaysOverflowAQueue) {
  if (base.backend != Backend::kGpu) GTEST_SKIP() << "only a GPU's queues have fixed sizes";
  const std::string tail = nose() + slit() + component("many", "Arm", "split = 600") +
                           component("more", "Arm", "split = 2") + image();
  EXPECT_EQ(cuts_in(guide(tail, "split = 2"), {{{"a", "1e-4"}}, {{"a", "2e-4"}}, {{"a", "0.1"}}}).back(),
            "slit");
}

TEST_F(KeptBeam, AConstantQScanTracesThePrimarySpectrometerOnce) {
  Sweep scan{.parameters = {{"transfer", "meV"}}};
  for (int i = 0; i <= 40; ++i) scan.parameters[0].values.emplace_back(1 + 0.1 * i);
  RunRequest request{
      .run = options(base.backend == Backend::kGpu ? 30'000'000 : 30'000, {{"sample", "lead"}}),
      .output = folder.path("scan.nxs")};
  request.run.common_random = true;
  runner.sweep(parse_toml_instrument(file_text("configs/triple_axis.toml"), "triple_axis.toml"), scan,
               request);
  EXPECT_EQ(runner.kept_beam().rays_reused(), 40 * request.run.ncount.value());
}

}  // namespace
}  // namespace psim::test
