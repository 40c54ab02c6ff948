// Where a signal lands varies from run to run; what must hold does not.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <random>
#include <thread>

#include "lib/results/nexus/reader.hpp"
#include "lib/runner/sweep/sweep_state.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class Resume : public WithProgram {
 protected:
  Resume() { write_instrument(); }

  std::uint64_t rays_done() const { return ResultFile(folder.path("a.nxs")).overview().points[0].ncount(); }

  void expect_to_end_as_the_plain_run() const {
    const std::uint64_t ncount = rays_done() + 3001;
    must(fmt::format("run a.toml -n {} --resume --threads 3", ncount));
    must(fmt::format("run a.toml -n {} -o plain.nxs --force", ncount));
    EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
    EXPECT_EQ(folder.names(), (std::vector<std::string>{"a.nxs", "a.toml", "plain.nxs"}));
  }

  // Some kills land before the first checkpoint, and the rest at any phase of tracing and writing.
  void kill_twenty_times(const std::string& arguments) const {
    std::mt19937 random(1);
    for (int kill = 0; kill < 20; ++kill) {
      Process process(folder.path(),
                      command(arguments + " --resume --checkpoint 1ms --threads 1" + unhurried()));
      if (kill % 4 != 0) wait_for_new("a.nxs", process);
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 50000));
      process.signal(SIGKILL);
      const Ending ending = process.wait();
      ASSERT_TRUE(ending.status == 128 + SIGKILL || ending.status == 0) << ending.err;
      if (kill > 0) {
        ASSERT_GT(rays_done(), 0);
      }
    }
  }
};

TEST_F(Resume, GoesOnToALargerNcount) {
  must("run a.toml -n 1500 --resume");
  expect_to_end_as_the_plain_run();
  must("run a.toml --resume");
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(Resume, KeepsTheNcountThatScriptsSee) {
  write_instrument("a.toml",
                   "[[component]]\nname = 'last'\ntype = 'Monitor'\nxwidth = 4\nyheight = 4\n"
                   "when = 'mcget_ncount() == 1000'\n");
  must("run a.toml -n 1000");
  must("run a.toml -n 3000 --resume");
  EXPECT_EQ(read_result(folder.path("a.nxs")).monitors.back().total.rays, 9000);
}

TEST_F(Resume, EachSignalLeavesACheckpoint) {
  for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP, SIGXCPU}) {
    Process process(folder.path(), command("run a.toml -n 1e13 --resume --checkpoint 1ms" + unhurried()));
    wait_for_new("a.nxs", process);
    process.signal(signal);
    const Ending ending = process.wait();
    EXPECT_EQ(ending.status, 75) << ending.err;
    EXPECT_NE(ending.err.find("--resume"), std::string::npos);
  }
  EXPECT_EQ(ResultFile(folder.path("a.nxs")).overview().points[0].status, kStopped);
  must("merge a.nxs -o plain.nxs");  // The merge gathers the file's events.
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
  expect_to_end_as_the_plain_run();
}

TEST_F(Resume, ACopyLeavesTheOriginalsEventsAndDamagedOnesAreRefused) {
  Process process(folder.path(), command("run a.toml -n 1e13 --checkpoint 1ms" + unhurried()));
  wait_for_new("a.nxs", process);
  process.signal(SIGTERM);
  ASSERT_EQ(process.wait().status, 75);
  const std::string events = ResultFile(folder.path("a.nxs")).kept_events().value().name,
                    bytes = folder.read(events);
  folder.write("plain.nxs", folder.read("a.nxs"));
  must("run a.toml -n 1 --resume -o plain.nxs");
  folder.write(events, '\7' + bytes.substr(1));
  EXPECT_THAT(refusal_of("run a.toml --resume"), ::testing::HasSubstr("damaged"));
  folder.write(events, bytes);
  expect_to_end_as_the_plain_run();
}

TEST_F(Resume, ARunSurvivesTwentyKills) {
  kill_twenty_times("run a.toml -n 1e13");
  expect_to_end_as_the_plain_run();
}

TEST_F(Resume, ASweepSurvivesTwentyKills) {
  const std::string sweep = "sweep a.toml factor=1:3:3 shortest=1:2:4 -n 6e4";
  kill_twenty_times(sweep);
  must(sweep + " --resume");
  must(sweep + " -o plain.nxs");
  EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
}

TEST_F(Resume, AFullDiskKeepsTheLastCheckpoint) {
  must("run a.toml -n 1000");
  // These 512-byte blocks are too few for any file, and then enough for checkpoints but not for all events.
  for (const int room : {8, 1000}) {
    const std::string limit = fmt::format("trap '' XFSZ; ulimit -f {}; ", room);
    const Ending ending =
        Process(folder.path(), limit + command("run a.toml -n 1e13 --resume --checkpoint 1ms")).wait();
    EXPECT_EQ(ending.status, 1);
    EXPECT_THAT(ending.err, ::testing::HasSubstr("File too large"));
    EXPECT_GE(rays_done(), 1000);
  }
  expect_to_end_as_the_plain_run();
}

TEST_F(Resume, StopsAtTheTimeLimit) {
  EXPECT_EQ(psim("run a.toml -n 1e13 --max-time 0.1s" + unhurried()).status, 75);
  expect_to_end_as_the_plain_run();
}

TEST_F(Resume, UntilStopsAtTheSameRayOnAnyThreads) {
  must("run a.toml -n 1e13 --until hits:3% --threads 1");
  must("run a.toml -n 30000 --until hits:3% --threads 3 -o b.nxs");
  must("run a.toml -n 1e13 --until hits:0.03 --threads 3 -o b.nxs --resume");
  EXPECT_TRUE(same_files("a.nxs", "b.nxs"));
  // One ray in 100 hits, so the relative error is sqrt(99 / N).
  EXPECT_GT(rays_done(), 0.9 * 99 / (0.03 * 0.03));
  EXPECT_LT(rays_done(), 1.4 * 99 / (0.03 * 0.03));
  EXPECT_EQ(next_accuracy_check(rays_done() - 1), rays_done());
  EXPECT_THAT(must("run a.toml -n 2e4 --until hits:1% --force"), ::testing::HasSubstr("has not reached"));
  EXPECT_THAT(refusal_of("run a.toml --until hit:1% --force"), ::testing::HasSubstr("Did you mean 'hits'?"));
}

TEST_F(Resume, RefusesAnotherCommandAndLeavesTheFile) {
  must("run a.toml -n 3000 --shard 1/2");
  const std::string before = folder.read("a.nxs");
  write_instrument("b.toml", "# changed\n");
  for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
           {"run a.toml", "--shard 0/1 in place of 1/2"},
           {"run a.toml --shard 1/2 -s 2", "--seed 2 in place of 1"},
           {"run a.toml --shard 1/2 bins=3", "bins=3 in place of 8"},
           {"run a.toml --shard 1/2 --precision single", "single precision"},
           {"run b.toml --shard 1/2 -o a.nxs", "another instrument"},
           {"sweep a.toml bins=8,8", "other sweep points"}}) {
    EXPECT_THAT(refusal_of(arguments + " --resume"), ::testing::HasSubstr(words));
  }
  EXPECT_TRUE(folder.read("a.nxs") == before);
  folder.write("a.nxs", before.substr(0, before.size() / 2));
  EXPECT_THAT(refusal_of("run a.toml --resume"), ::testing::HasSubstr("damaged"));
}

}  // namespace
}  // namespace psim::test
