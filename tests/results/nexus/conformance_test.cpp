// Other NeXus readers open psim's files. `./build.sh test` installs them and sets PSIM_NEXUS_PYTHON.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "lib/formats/read.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "tests/results/nexus/example_result.hpp"
#include "tests/support/modes.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/write_result.hpp"

namespace psim {
namespace {

class NexusConformance : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("PSIM_NEXUS_PYTHON") == nullptr) GTEST_SKIP() << "PSIM_NEXUS_PYTHON is not set";
  }

  // Writes NAME.nxs. The list "hits", if there is one, has weights 0.5, 2 and 3 in pixel 7.
  void write_example(const std::string& name, const RunResult& result) const {
    OutputFile output(folder_.path(name + ".nxs"), false);
    for (const auto& [weight, pixel] : {std::pair{0.5, 7}, {2, 7}, {9, 8}, {3, 7}}) {
      output.events().append(0,
                             test::example_hit(0, weight * static_cast<double>(result.ncount), 0.1, pixel));
    }
    test::write_result(output, result, "psim run é.toml");
  }

  void write_run(const std::string& instrument_path, const RunOptions& options) const {
    OutputFile output(folder_.path(std::filesystem::path(instrument_path).stem().string() + ".nxs"), true);
    test::write_result(output, test::simulate(read_instrument(instrument_path), options, &output.events()),
                       "psim run");
  }

  // Runs a script, which must succeed, on all the files. Returns what it printed.
  std::string python(const std::string& script) const {
    const std::string command =
        fmt::format(R"("$PSIM_NEXUS_PYTHON" {0} '{1}'/*.nxs >'{1}/out')", script, folder_.path());
    EXPECT_EQ(std::system(command.c_str()), 0) << folder_.read("out");
    return folder_.read("out");
  }

  void expect_conformance() const { EXPECT_THAT(python("tools/nxconform.py"), testing::StartsWith("ok ")); }

  test::TemporaryFolder folder_;
};

TEST_F(NexusConformance, EveryKindOfMonitorTogetherAloneAndNone) {
  RunResult result = test::example_result();
  write_example("together", result);
  for (const MonitorResult& monitor : test::example_result().monitors) {
    result.monitors = {monitor};
    write_example(monitor.layout.name, result);
  }
  result.monitors.clear();
  write_example("none", result);
  expect_conformance();
}

TEST_F(NexusConformance, RealRuns) {
  RunOptions with_losses = test::options(2000);
  with_losses.losses = true;
  write_run("bench/guide.toml", with_losses);
  write_run("bench/direct.toml", test::options(2000));
  write_run("tests/results/nexus/events_and_means.toml", test::options(2000));
  expect_conformance();
}

TEST_F(NexusConformance, ScippAddsTheWeightsAndVariancesOfEvents) {
  const std::string path = folder_.write(
      "events.toml",
      "[instrument]\nuservars = ['int id']\n" +
          test::beam(2, "double weights[] = {0.5, 2, 9, 3}; p = weights[_uid]; id = _uid == 2 ? 8 : 7;") +
          test::component("hits", "Monitor_nD", "user1 = 'id'\noptions = 'previous list user1'"));
  for (const Mode mode : test::kBothModes) {
    write_run(path, test::with_mode(mode, test::options(4)));
    EXPECT_EQ(python("tests/results/nexus/event_pixel.py"), "5.5 13.25\n");
  }
}

}  // namespace
}  // namespace psim
