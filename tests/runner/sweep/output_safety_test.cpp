// These tests check what happens to an output that other jobs, signals and links also touch.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "lib/base/output_lock.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"

namespace psim::test {

class OutputSafety : public WithProgram {
 protected:
  using Names = std::vector<std::string>;

  OutputSafety() { write_instrument(); }

  static std::string endless(const std::string& more = "") {
    return command("run a.toml -n 1e13 --threads 1" + more + unhurried());
  }

  void wait_for_ending(const std::string& ending, Process& process) const {
    const auto has_it = [&](const std::string& name) { return name.ends_with(ending); };
    while (!process.has_ended() && std::ranges::none_of(folder.names(), has_it))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  // These are the commands that write, each with its output last.
  const Names writers = {"run a.toml -n 10 -o out.nxs",
                         "sweep a.toml factor=1,2 -n 10 -o out.nxs",
                         "optimize a.toml factor=1:2 --maximize spectrum -n 100 --trials 2 -o out.nxs",
                         "merge part.nxs -o out.nxs",
                         "plot part.nxs -o out.html",
                         "view a.toml -n 100 -o out.html"};
  static std::string output_of(const std::string& writer) { return writer.substr(writer.rfind(' ') + 1); }
};

TEST_F(OutputSafety, EachCommandHeedsTheLock) {
  must("run a.toml -n 10 -o part.nxs");
  for (const std::string& writer : writers) {
    const OutputLock lock(folder.path(output_of(writer)), false);
    EXPECT_THAT(refusal_of(writer + " --force"), ::testing::HasSubstr("another psim is writing"));
  }
  EXPECT_EQ(folder.names(), (Names{"a.toml", "part.nxs"}));
}

TEST_F(OutputSafety, ARefusedJobLeavesTheRunningOneItsEvents) {
  std::filesystem::create_symlink("a.nxs", folder.path("link.nxs"));
  Process running(folder.path(), endless());
  wait_for_ending(".psim-lock", running);
  for (const char* more : {"", " --force", " --resume", " --resume -s 2", " --force -o link.nxs"}) {
    EXPECT_THAT(refusal_of(std::string("run a.toml -n 10") + more),
                ::testing::HasSubstr("another psim is writing"));
  }
  running.signal(SIGTERM);
  EXPECT_EQ(running.wait().status, 75);
  must("merge a.nxs -o whole.nxs");
}

TEST_F(OutputSafety, TheLockEndsWithAKilledJob) {
  Process killed(folder.path(), endless(" --checkpoint 1ms"));
  wait_for_new("a.nxs", killed);
  killed.signal(SIGKILL);
  killed.wait();
  must("run a.toml -n 10 --resume");
  EXPECT_EQ(folder.names(), (Names{"a.nxs", "a.toml"}));
}

TEST_F(OutputSafety, EachCommandRemovesItsOwnLeftovers) {
  must("run a.toml -n 10 -o part.nxs");
  folder.write("other.nxs.0123456789abcdef.tmp", "");
  folder.write("out.nxs.mine.tmp", "");
  for (const std::string& writer : writers) {
    folder.write(output_of(writer) + ".0123456789abcdef.tmp", "");
    must(writer);
    std::filesystem::remove(folder.path(output_of(writer)));
    EXPECT_EQ(folder.names(),
              (Names{"a.toml", "other.nxs.0123456789abcdef.tmp", "out.nxs.mine.tmp", "part.nxs"}));
  }
}

TEST_F(OutputSafety, EachCommandWritesThroughALinkAndKeepsTheMode) {
  namespace fs = std::filesystem;
  must("run a.toml -n 10 -o part.nxs");
  const TemporaryFolder elsewhere;
  for (const std::string& writer : writers) {
    const std::string link = folder.path(output_of(writer)), target = elsewhere.path("target");
    fs::create_symlink(target, link);
    must(writer);
    EXPECT_THAT(refusal_of(writer), ::testing::HasSubstr("--force"));
    for (const auto mode : {fs::perms{0600}, fs::perms{0666}}) {
      elsewhere.write("target", "old");
      fs::permissions(target, mode);
      must(writer + " --force");
      EXPECT_GT(fs::file_size(target), 1000);
      EXPECT_EQ(fs::status(target).permissions(), mode);
    }
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(elsewhere.names(), Names{"target"});
    fs::remove(link);
    fs::remove(target);
  }
}

TEST_F(OutputSafety, ACheckpointIsResumedByItsLinkOrItsOwnName) {
  std::filesystem::create_directory(folder.path("store"));
  std::filesystem::create_symlink("store/b.nxs", folder.path("a.nxs"));
  for (const char* name : {"a.nxs", "store/b.nxs", "a.nxs"}) {
    Process process(folder.path(), endless(std::string(" --resume --checkpoint 1ms -o ") + name));
    wait_for_new(name, process);
    process.signal(SIGTERM);
    EXPECT_EQ(process.wait().status, 75);
  }
  must("run a.toml -n 10 --resume");
  EXPECT_EQ(folder.names(), (Names{"a.nxs", "a.toml", "store"}));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path("store")), {}), 1);
}

TEST_F(OutputSafety, AHangupStopsNoRunUnderNohup) {
  Process process(folder.path(), "trap '' HUP; " + endless(" --checkpoint 1ms"));
  wait_for_new("a.nxs", process);
  process.signal(SIGHUP);
  for (int i = 0; i < 3; ++i) wait_for_new("a.nxs", process);
  EXPECT_FALSE(process.has_ended());
}

TEST_F(OutputSafety, APointIsNotDoneWhileItsEventsAreMissing) {
  Process process(folder.path(), command("sweep a.toml factor=1:2:1e4 -n 1000 --checkpoint 1ms"));
  for (int i = 0; i < 3; ++i) wait_for_new("a.nxs", process);
  process.signal(SIGTERM);
  ASSERT_EQ(process.wait().status, 75);
  const auto first_status = [&](const std::string& name) {
    const auto stored =
        hdf5::File::open(folder.path(name)).dataset("entry/provenance/run/status").read<std::string>(10000);
    EXPECT_EQ(nlohmann::json::parse(psim("show --json " + name).out)["points"][0]["status"], stored[0]);
    return stored[0];
  };
  EXPECT_EQ(first_status("a.nxs"), kStopped);
  EXPECT_EQ(psim("merge a.nxs -o gathered.nxs").status, 1);  // Some points are still pending.
  EXPECT_EQ(first_status("gathered.nxs"), kDone);
}

}  // namespace psim::test
