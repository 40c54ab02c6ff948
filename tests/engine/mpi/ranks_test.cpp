#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/engine/mpi/mpirun.hpp"
#include "tests/support/modes.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class UnderMpi : public WithProgram {
 protected:
  UnderMpi() { write_instrument(); }

  static std::string on(int ranks) { return mpirun(ranks); }

  // Rank 1 alone runs in the folder "other", with further arguments.
  Ending with_odd_rank(const std::string& arguments, const std::string& odd_arguments = "") const {
    const std::string script =
        fmt::format(R"([ $OMPI_COMM_WORLD_RANK = 1 ] && cd other && exec "$@" {}; exec "$@")", odd_arguments);
    return psim(arguments, fmt::format("{} sh -c '{}' sh", on(3), script));
  }

  static void expect_one_error(const Ending& ending, int status, const std::string& words) {
    EXPECT_EQ(ending.status, status) << ending.err;
    EXPECT_THAT(ending.err, ::testing::HasSubstr(words));
    EXPECT_EQ(ending.err.find("psim: error"), ending.err.rfind("psim: error")) << ending.err;
  }
};

TEST_F(UnderMpi, AnyNumberOfRanksEqualsThePlainRun) {
  must("run a.toml -n 200003 -o plain.nxs");
  for (const int ranks : {2, 7}) {
    const Ending ending = psim("run a.toml -n 200003 --force", on(ranks));
    EXPECT_EQ(ending.status, 0) << ending.err;
    EXPECT_EQ(ending.out.find("Wrote"), ending.out.rfind("Wrote"));
    EXPECT_TRUE(same_files("a.nxs", "plain.nxs")) << ranks;
    EXPECT_EQ(read_result(folder.path("a.nxs")).ranks, ranks);
  }
  const MonitorResult spectrum = read_result(folder.path("a.nxs")).monitors[0];
  EXPECT_TRUE(follows(spectrum, [](double /*wavelength*/) { return 0.25; }));
}

TEST_F(UnderMpi, CountsMeansAndAutomaticLimitsAreThoseOfOneRank) {
  // A Gaussian's tails pass the limits that a pilot run finds.
  folder.write(
      "a.toml",
      component(
          "source", "Source_div",
          "xwidth = 0.1\nyheight = 0.1\nfocus_aw = 1\nfocus_ah = 1\ngauss = 0\nlambda0 = 4\ndlambda = 2") +
          component("spread", "Arm", "extend = 't = randnorm();'") +
          component("mean", "Monitor_nD", "options = 'previous signal=lambda'") +
          component("spectrum", "Monitor_nD", "options = 'previous lambda limits=[2 6]'") +
          component("times", "Monitor_nD", "options = 'previous auto t'"));
  must("run a.toml -n 1000003 -o one.nxs", on(1));
  const RunResult one = read_result(folder.path("one.nxs"));
  const MonitorResult &mean = one.monitors[0], &times = one.monitors[2];
  EXPECT_TRUE(agrees(mean.estimate(mean.total), 4));
  EXPECT_EQ(one.monitors[1].total.rays, 1000003);
  EXPECT_GT(times.under + times.over, 0);
  for (const int ranks : {2, 3, 4, 7}) {
    must(fmt::format("run a.toml -n 1000003 --force --mode {}", ranks % 2 == 0 ? "funnel" : "fused"),
         on(ranks));
    EXPECT_TRUE(same_files("a.nxs", "one.nxs")) << ranks;
    const RunResult all = read_result(folder.path("a.nxs"));
    const MonitorResult& binned = all.monitors[2];
    EXPECT_NEAR((binned.under + binned.total.w + binned.over) / all.monitors[1].total.w, 1, 1e-10);
  }
}

TEST_F(UnderMpi, RanksWithNothingToSayLeaveValidFiles) {
  folder.write("a.toml",
               "[parameters]\nrows = 0\n" + beam(2) +
                   component("few", "Monitor_nD", "options = 'previous list all x'\nwhen = '_uid < rows'"));
  for (const Mode mode : kBothModes) {
    for (const int rows : {0, 1}) {
      must(fmt::format("run a.toml rows={} -n 10 --force --mode {}", rows, name_of(mode)), on(4));
      EXPECT_EQ(hdf5::File::open(folder.path("a.nxs")).dataset("entry/few/x").size(), rows);
      EXPECT_EQ(read_result(folder.path("a.nxs")).monitors.at(0).total.rays, rows);
    }
  }
}

TEST_F(UnderMpi, ASweepWithAFailedPointEqualsThePlainOne) {
  const std::string sweep = "sweep a.toml factor=1,-1,2 listed=0.5 -n 5e4";
  psim(sweep + " -o plain.nxs");
  expect_one_error(psim(sweep, on(3)), 1, "1 of 3 points failed");
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(UnderMpi, ASignalToOneRankStopsAllAndOthersResume) {
  Process process(folder.path(),
                  command("run a.toml -n 1e13 --checkpoint 1ms" + unhurried(),
                          on(3) + R"( sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"' sh)"));
  wait_for_new("a.nxs", process);
  kill(std::stoi(folder.read("pid2")), SIGUSR1);
  EXPECT_EQ(process.wait().status, 75);
  const std::uint64_t ncount = read_result(folder.path("a.nxs")).ncount + 50001;
  must(fmt::format("run a.toml -n {} --resume", ncount), on(2));
  must(fmt::format("run a.toml -n {} -o plain.nxs", ncount));
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(UnderMpi, ASilentRankIsNamedAndEndsTheRun) {
  for (const int silent : {0, 2}) {
    Process process(
        folder.path(),
        command(
            "run a.toml listed=0 -n 1e13 --threads 1 --checkpoint 0.1s --max-time 2min --resume",
            "PSIM_RANK_TIMEOUT=6 " + on(3) + R"( sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"' sh)"));
    wait_for_new("a.nxs", process);
    kill(std::stoi(folder.read(fmt::format("pid{}", silent))), SIGSTOP);
    const Ending ending = process.wait();
    EXPECT_EQ(ending.status, 1);
    EXPECT_THAT(ending.err,
                ::testing::ContainsRegex(fmt::format("warning: rank {} on [^ ]+ has been silent", silent)));
    EXPECT_THAT(ending.err, ::testing::ContainsRegex(
                                fmt::format("error: rank {} on [^ ]+ has been silent for 6 s", silent)));
    EXPECT_GT(read_result(folder.path("a.nxs")).ncount, 0);
  }
}

TEST_F(UnderMpi, TasksWithShardsOfTheirOwnWorkAlone) {
  const auto each_with = [&](const std::string& options) {
    return on(2) + fmt::format(R"( sh -c 'I=$OMPI_COMM_WORLD_RANK; exec "$@" {}' sh)", options);
  };
  must("run a.toml -n 20001 -o plain.nxs");
  must("run a.toml -n 20001", each_with("--shard $I/2 -o part$I.nxs"));
  must("merge part0.nxs part1.nxs -o merged.nxs");
  EXPECT_TRUE(same_files("merged.nxs", "plain.nxs"));

  must("run a.toml -n 20001 --shard 1/2", on(2));
  EXPECT_EQ(read_result(folder.path("a.nxs")).ranks, 2);
  EXPECT_TRUE(same_files("a.nxs", "part1.nxs"));

  EXPECT_THAT(refusal_of("run a.toml -n 20001", each_with("-s 1$I -o seed$I.nxs")),
              ::testing::HasSubstr("--no-mpi"));
  must("run a.toml -n 20001 --no-mpi", each_with("-s 1$I -o seed$I.nxs"));
  EXPECT_EQ(read_result(folder.path("seed1.nxs")).seed, 11);
}

TEST_F(UnderMpi, ParticlesEndInOneFileAndAreReplayedOnce) {
  write_instrument("a.toml", component("out", "MCPL_output"));
  const Ending plain = psim("run a.toml -n 2e4 listed=0 -o plain.nxs");
  if (plain.err.find("without MCPL") != std::string::npos) GTEST_SKIP() << plain.err;
  std::filesystem::create_directory(folder.path("ranks"));
  must("run a.toml -n 2e4 listed=0 -o ranks/a.nxs", on(4));
  EXPECT_TRUE(same_files("plain.nxs", "ranks/a.nxs"));
  // The file gets a thousand particles of weight 1.
  folder.write("a.toml", beam(2, "p = 1;") + component("out", "MCPL_output", "weight_mode = 2"));
  must("run a.toml -n 1000 -o ranks/a.nxs --force");
  for (const int repeats : {1, 10}) {
    folder.write("b.toml",
                 component("in", "MCPL_input",
                           fmt::format("filename = 'ranks/out.mcpl.gz'\nrepeat_count = {}", repeats)) +
                     component("all", "Monitor", "at = [0, 0, 1]\nxwidth = 9\nyheight = 9"));
    must("run b.toml --force", on(4));
    const MonitorResult all = read_result(folder.path("b.nxs")).monitors.at(0);
    EXPECT_EQ(all.total.rays, 1000 * repeats);
    EXPECT_NEAR(all.estimate(all.total).value, 1000, 1e-7);
  }
}

TEST_F(UnderMpi, ASearchEqualsThePlainOne) {
  const std::string search =
      "optimize a.toml shortest=1:3 --minimize 'fabs(spectrum_mean - 4.2)' --trials 40 -n 5000";
  must(search + " -o plain.nxs");
  must(search, on(3));
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(UnderMpi, EachRankReusesItsPartOfABeam) {
  write_instrument("a.toml",
                   component("slit", "Slit", "at = [0, 0, 1]\nradius = 'strlen(label)'") +
                       component("last", "Monitor_nD",
                                 "xwidth = 9\nyheight = 9\nwhen = '_uid < 9000'\noptions = 'list all x'"));
  const std::string sweep = "sweep a.toml label=a,bb,ccc --common-random -n 1e5";
  must(sweep + " -o plain.nxs", "PSIM_BEAM_MEGABYTES=0");
  EXPECT_THAT(must(sweep, on(3)), ::testing::HasSubstr("nothing before 'slit'"));
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(UnderMpi, RanksThatDisagreeEndWithOneMessage) {
  const std::string endless = "run a.toml -n 1e15";
  std::filesystem::create_directory(folder.path("other"));
  expect_one_error(with_odd_rank(endless), 2, "rank 1 on ");
  write_instrument("other/a.toml", "# changed\n");
  expect_one_error(with_odd_rank(endless), 2, "has another instrument than rank 0");
  write_instrument("other/a.toml");
  expect_one_error(with_odd_rank(endless, "-s 2"), 2, "has another seed than rank 0");
  expect_one_error(with_odd_rank(endless, "factor=2"), 2, "has other parameters than rank 0");
  expect_one_error(psim("run a.toml --sead 1", on(3)), 2, "Did you mean '--seed'?");
}

TEST_F(UnderMpi, AnErrorWhileTracingEndsAllRanks) {
  write_instrument("a.toml",
                   "extend = 'double a[2]; a[_uid > 300000 && _uid < 301000 ? 2 : 0] = 1; p *= a[0];'\n");
  expect_one_error(psim("run a.toml listed=1 -n 1e15", on(4)), 1, "a.toml:");
  EXPECT_EQ(folder.names().size(), 1);
}

}  // namespace
}  // namespace psim::test
