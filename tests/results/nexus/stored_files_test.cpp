// Every release reads what earlier ones wrote. Never write the files in stored/ anew: give a new layout a new
// folder. Their instrument draws no random numbers.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/results/nexus/stored_files.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class StoredFiles : public WithStoredFiles, public ::testing::WithParamInterface<int> {
 protected:
  StoredFiles() : WithStoredFiles(GetParam()) {}

  static std::uint64_t checkpoint_rays() { return std::array<std::uint64_t, 1>{103424}.at(GetParam() - 2); }

  nlohmann::json shown(const std::string& name) const {
    return nlohmann::json::parse(psim("show --json " + name).out);
  }

  // Checks all that a point of beam.toml holds, for a multiple of four rays from each seed.
  void expect_point(const std::string& name, std::size_t point, std::uint64_t rays, double flux,
                    std::uint64_t seeds = 1) const {
    const RunResult result = ResultFile(folder.path(name)).result(point);
    EXPECT_EQ(result.ncount, rays);
    EXPECT_EQ(result.sources.at(0).text, folder.read("beam.toml"));
    EXPECT_EQ(std::get<double>(result.parameters.at(0).value), flux);
    EXPECT_EQ(result.components.at(1).placement.origin.z, 1);
    const MonitorResult &spectrum = result.monitors.at(0), &spin = result.monitors.at(1);
    ASSERT_EQ(spectrum.bins.size(), 4);
    EXPECT_EQ(spectrum.layout.axes.at(0).high, 6);
    for (const Sums& bin : spectrum.bins) {
      EXPECT_EQ(bin.rays, rays / 4);
      EXPECT_NEAR(spectrum.estimate(bin).value, flux / 4, 1e-12);
      EXPECT_NEAR(spectrum.estimate(bin).error, flux * std::sqrt(3.0 / 16 / rays), 1e-12);
    }
    EXPECT_NEAR(spin.estimate(spin.total).value, 0.5, 1e-12);
    EXPECT_EQ(result.monitors.at(2).total.rays, kListed * seeds);
  }

  // The file must be finished.
  void expect_events(const std::string& name, std::size_t rows, double intensity) const {
    const hdf5::Group hits = hdf5::File::open(folder.path(name)).group("entry/hits");
    const auto numbers = hits.dataset("ray_id").read<std::int64_t>(rows);
    const auto wavelengths = hits.dataset("wavelength").read<double>(rows);
    const auto weights = hits.dataset("intensity").read<double>(rows);
    for (std::size_t row = 0; row < rows; ++row) EXPECT_NEAR(wavelengths[row], 2.5 + numbers[row] % 4, 1e-6);
    EXPECT_NEAR(std::accumulate(weights.begin(), weights.end(), 0.0), intensity, 1e-12);
  }

  static constexpr int kListed = 20;
};

TEST_P(StoredFiles, AreShown) {
  EXPECT_EQ(shown("run.nxs")["monitors"]["spectrum"]["intensity"], 2.0);
  EXPECT_THAT(psim("show run.nxs --losses").out, ::testing::ContainsRegex("hits +1000 +100.0 %"));
  EXPECT_EQ(shown("sweep.nxs")["points"][3]["parameters"], nlohmann::json({{"flux", 3.0}, {"label", "b"}}));
  EXPECT_EQ(shown("checkpoint.nxs")["status"], "stopped");
  EXPECT_THAT(psim("show search.nxs").out, ::testing::HasSubstr("4 trials to maximize spectrum"));
  expect_point("run.nxs", 0, 1000, 2);
  expect_point("sweep.nxs", 2, 1000, 3);
  expect_point("checkpoint.nxs", 0, checkpoint_rays(), 2);
}

TEST_P(StoredFiles, MergeWithNewOnes) {
  must("run beam.toml -n 3000 -s 2 -o new.nxs");
  must("merge run.nxs new.nxs -o sum.nxs");
  expect_point("sum.nxs", 0, 4000, 2, 2);
  expect_events("sum.nxs", 40, 2.0 * 40 / 4000);
  must("merge checkpoint.nxs new.nxs -o sum.nxs --force");
  expect_point("sum.nxs", 0, checkpoint_rays() + 3000, 2, 2);
  expect_events("sum.nxs", 40, 2.0 * 40 / (checkpoint_rays() + 3000));
  must("sweep beam.toml flux=1,3 label=a,b -n 3000 -s 2 -o new.nxs --force");
  must("merge sweep.nxs new.nxs -o sum.nxs --force");
  expect_point("sum.nxs", 3, 4000, 3, 2);
  expect_events("sum.nxs", 160, 8.0 * 40 / 4000);
}

TEST_P(StoredFiles, AreResumed) {
  must("run beam.toml -n 3000 --resume -o run.nxs");
  expect_point("run.nxs", 0, 3000, 2);
  expect_events("run.nxs", 20, 2.0 * 20 / 3000);
  must("run beam.toml -n 3e5 --resume -o checkpoint.nxs");
  expect_point("checkpoint.nxs", 0, 300000, 2);
  expect_events("checkpoint.nxs", 20, 2.0 * 20 / 3e5);
  must("sweep beam.toml flux=1,3 label=a,b -n 3000 --resume -o sweep.nxs");
  expect_point("sweep.nxs", 1, 3000, 1);
  expect_events("sweep.nxs", 80, 8.0 * 20 / 3000);
  must("optimize beam.toml flux=1:3 --maximize spectrum -n 1000 --trials 12 --resume -o search.nxs");
  const Search search = ResultFile(folder.path("search.nxs")).overview().search.value();
  ASSERT_GT(search.outcomes.size(), 4);
  EXPECT_NEAR(search.outcomes[3].merit.value, 8.0 / 3, 1e-8);
}

INSTANTIATE_TEST_SUITE_P(EachLayout, StoredFiles, ::testing::Values(2));

}  // namespace psim::test
