// A calculation in two stages has the errors of one.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <mcpl.h>

#include <array>
#include <cmath>
#include <filesystem>

#include "lib/base/message_scope.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/results/mcpl/input.hpp"
#include "lib/results/mcpl/output.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

// A fifth of the rays reach the split, and half of the copies the file: 0.1/s.
std::string first_stage(const std::string& keys = "") {
  return beam(2, "if (rand01() > 0.2) ABSORB; p *= 0.5 + rand01(); x = 0.04 * randpm1();") +
         component("fork", "Arm", "split = 8\nextend = 'if (rand01() > 0.5) ABSORB; y = 0.01 * randpm1();'") +
         component("out", "MCPL_output", "filename = 'beam.mcpl'\n" + keys);
}

std::string second_stage(const std::string& keys = "", const std::string& file = "beam.mcpl") {
  return component("in", "MCPL_input", fmt::format("filename = '{}'\n{}", file, keys)) +
         component("m", "PSD_monitor", "at = [0, 0, 1]\nnx = 2\nny = 1");
}

class ReusedBeam : public WithProgram {
 protected:
  // Returns the total of the instrument's last monitor, whose file it writes.
  Estimate store(const std::string& toml, const RunOptions& run_options,
                 const std::string& name = "beam.mcpl") const {
    EventSpool events(folder.path("run.nxs"));
    MonitorResult monitor =
        simulate(parse_toml_instrument(toml, "test.toml"), run_options, &events).monitors.back();
    monitor.layout.particle_file.value().origin = name;
    mcpl::write_file(folder.path(name), true, monitor, events);
    return monitor.estimate(monitor.total);
  }

  static RunOptions with_seed(std::uint64_t seed, std::uint64_t ncount) {
    RunOptions run_options = options(ncount);
    run_options.seed = seed;
    return run_options;
  }

  RunOptions reading(std::uint64_t seed = 1) const {
    RunOptions run_options = with_seed(seed, 1);
    run_options.ncount.reset();
    run_options.data_path = {folder.path()};
    return run_options;
  }

  Estimate total_in(const std::string& name) const {
    const MonitorResult monitor = read_result(folder.path(name)).monitors.back();
    return monitor.estimate(monitor.total);
  }

  // Joins files as MCPL 2's `mcpltool --merge` does: the comments must be equal but for the sums, which
  // are added.
  void join(const std::string& a, const std::string& b, const std::string& joined,
            bool forced = false) const {
    const mcpl_file_t parts[] = {mcpl_open_file(folder.path(a).c_str()),
                                 mcpl_open_file(folder.path(b).c_str())};
    const mcpl_outfile_t out = mcpl_create_outfile(folder.path(joined).c_str());
    mcpl_hdr_set_srcname(out,
                         forced ? "mcpl_forcemerge_files (from MCPL v2.2.8)" : mcpl_hdr_srcname(parts[0]));
    ASSERT_EQ(mcpl_hdr_ncomments(parts[0]), mcpl_hdr_ncomments(parts[1]));
    for (unsigned i = 0; i < mcpl_hdr_ncomments(parts[0]) && !forced; ++i) {
      const std::string first = mcpl_hdr_comment(parts[0], i), second = mcpl_hdr_comment(parts[1], i);
      const std::size_t shared = first.size() - (first.starts_with("stat:sum:") ? 24 : 0);
      ASSERT_EQ(first.size(), second.size());
      ASSERT_EQ(first.substr(0, shared), second.substr(0, shared));
      std::string comment = first.substr(0, shared);
      if (shared < first.size())
        comment += fmt::format("{:24}", std::stod(first.substr(shared)) + std::stod(second.substr(shared)));
      mcpl_hdr_add_comment(out, comment.c_str());
    }
    for (const mcpl_file_t part : parts) {
      while (const mcpl_particle_t* particle = mcpl_read(part)) mcpl_add_particle(out, particle);
      mcpl_close_file(part);
    }
    mcpl_close_outfile(out);
  }
};

// A file has 32-bit weights.
void expect_same_estimate(const Estimate& found, const Estimate& expected) {
  EXPECT_NEAR(found.value / expected.value, 1, 1e-6);
  EXPECT_NEAR(found.error / expected.error, 1, 1e-5);
}

TEST_F(ReusedBeam, HasTheErrorThatItWasWrittenWith) {
  for (const char* keys : {"", "weight_mode = 1", "doubleprec = 1"}) {
    const Estimate written = store(first_stage(keys), options(30000));
    RunOptions divided = reading();
    divided.threads = 3;
    divided.innerloop = 7;
    expect_same_estimate(run(second_stage(), reading()).intensity("m"), written);
    expect_same_estimate(run(second_stage("repeat_count = 3"), divided).intensity("m"), written);
  }
}

TEST_F(ReusedBeam, KeepsItsErrorThroughASecondFile) {
  const Estimate written = store(first_stage(), options(5000));
  store(second_stage("repeat_count = 2") + component("again", "MCPL_output"), reading(), "again.mcpl");
  expect_same_estimate(run(second_stage("", "again.mcpl"), reading()).intensity("m"), written);
}

TEST_F(ReusedBeam, ErrorsAreTheScatterBetweenSeeds) {
  constexpr int kSeeds = 250;
  const std::string second = second_stage("repeat_count = 2") +
                             component("sample", "Arm", "split = 2\nextend = 'if (rand01() > 0.5) ABSORB;'") +
                             component("late", "Monitor", "at = [0, 0, 1]");
  std::array<double, 3> deviations{}, variances{};
  for (int seed = 1; seed <= kSeeds; ++seed) {
    store(first_stage(), with_seed(seed, 500));
    RunOptions first_rays = reading(seed);
    first_rays.ncount = 70;  // The file has about 100.
    const Outcome whole = run(second, reading(seed));
    const MonitorResult& image = whole.monitor("m");
    const MessageScope quiet(true);
    const Estimate halves[] = {whole.intensity("late"), image.estimate(image.bins[0]),
                               run(second, first_rays).intensity("late")};
    for (std::size_t i = 0; i < deviations.size(); ++i) {
      deviations[i] += std::pow(halves[i].value - 0.05, 2);
      variances[i] += std::pow(halves[i].error, 2);
    }
  }
  for (std::size_t i = 0; i < deviations.size(); ++i)
    EXPECT_TRUE(agrees({std::sqrt(deviations[i] / variances[i]), 1 / std::sqrt(2.0 * kSeeds)}, 1)) << i;
}

TEST_F(ReusedBeam, KeepsItsErrorThroughShardsResumingAndMerging) {
  folder.write("out.toml", first_stage());
  folder.write("in.toml", second_stage());
  std::filesystem::create_directory(folder.path("other"));
  for (int i = 0; i < 2; ++i) must(fmt::format("run out.toml -n 4000 --shard {0}/2 -o part{0}.nxs", i));
  must("merge part?.nxs -o out.nxs");
  must("run out.toml -n 7000 --resume -o out.nxs");
  must("run out.toml -n 5000 -s 2 -o other/out.nxs");
  must("merge out.nxs other/out.nxs -o out.nxs --force");

  for (int i = 0; i < 2; ++i) must(fmt::format("run in.toml --shard {0}/2 -o in{0}.nxs", i));
  must("merge in?.nxs -o merged.nxs");
  must("run in.toml -n 1000 -o resumed.nxs");
  must("run in.toml -n 1e5 -o resumed.nxs --resume");
  for (const char* name : {"merged.nxs", "resumed.nxs"})
    expect_same_estimate(total_in(name), total_in("out.nxs"));
}

TEST_F(ReusedBeam, FilesJoinedByMcplHaveTheMeanIntensityAndItsError) {
  for (const std::string mode : {"1", "2"}) {
    const Estimate a = store(first_stage("weight_mode = " + mode), with_seed(1, 4000), "a.mcpl");
    const Estimate b = store(first_stage("weight_mode = " + mode), with_seed(2, 4000), "b.mcpl");
    join("a.mcpl", "b.mcpl", "beam.mcpl");
    const Estimate joined = run(second_stage(), reading()).intensity("m");
    EXPECT_NEAR(joined.value / (a.value + b.value), 0.5, 1e-6);
    EXPECT_NEAR(joined.error / std::hypot(a.error, b.error), 0.5, 1e-3);  // The two means differ.

    join("a.mcpl", "b.mcpl", "beam.mcpl", true);
    EXPECT_THAT(refusal(second_stage(), reading()), HasSubstr("a forced merge"));
    const std::string count = mode == "1" ? "initial_ray_count = 8000" : "initial_ray_count = 2";
    EXPECT_NEAR(run(second_stage(count), reading()).intensity("m").value / joined.value, 1, 1e-6);
  }
}

TEST_F(ReusedBeam, IsTheSameFileWhateverTheThreads) {
  RunOptions run_options = options(20000);
  run_options.threads = 1;
  store(first_stage(), run_options);
  const std::string alone = folder.read("beam.mcpl");
  run_options.threads = 3;
  run_options.innerloop = 100;
  store(first_stage(), run_options);
  EXPECT_TRUE(folder.read("beam.mcpl") == alone);
}

TEST_F(ReusedBeam, KeepsATimeOfZeroInEitherPrecision) {
  const Estimate written = store(first_stage(), options(500));
  for (const Precision precision : kBothPrecisions) {
    RunOptions run_options = reading();
    run_options.precision = precision;
    expect_same_estimate(run(second_stage("extend = 'if (t != 0) ABSORB;'"), run_options).intensity("m"),
                         written);
  }
}

TEST_F(ReusedBeam, ScriptsReadTheUserFlag) {
  const auto rays_with = [&](const std::string& uservar, const std::string& keys, const std::string& when) {
    RunOptions single = reading();
    single.precision = Precision::kSingle;
    return run(fmt::format("[instrument]\nuservars = ['{}']\n{}when = '{}'", uservar, second_stage(keys),
                           when),
               single)
        .rays("m");
  };
  for (const std::string flag : {"2", "-7", "4000000001"}) {
    store("[instrument]\nuservars = ['tag']\n" + beam(2, "tag = _uid < 30 ? " + flag + " : 0;") +
              component("out", "MCPL_output", "userflag = 'tag'\nuserflagcomment = 'c'"),
          options(100));
    EXPECT_EQ(rays_with("tag", "", "tag == " + flag), 30);
    EXPECT_EQ(rays_with("long other", "userflag = 'other'", "other == " + flag), 30);
    EXPECT_EQ(rays_with("tag", "extend = 'tag += 1;'", "tag == 1"), 100);
  }
  store(first_stage(), options(100));
  EXPECT_THAT(refusal("[instrument]\nuservars = ['tag']\n" + second_stage("userflag = 'tag'"), reading()),
              HasSubstr("has no user flags"));
}

}  // namespace
}  // namespace psim::test
