// A run replaces no particles but its own, and replays none but those that it recorded.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class WhoseParticles : public WithProgram {
 protected:
  WhoseParticles() { write_instrument("a.toml", component("out", "MCPL_output", "filename = 'out.mcpl'")); }

  void stop_a_run(const std::string& more = "") const {
    Process process(folder.path(),
                    command("run a.toml -n 1e13 --resume --checkpoint 1ms" + more + unhurried()));
    wait_for_new("a.nxs", process);
    process.signal(SIGTERM);
    ASSERT_EQ(process.wait().status, 75);
  }

  void expect_particles_to_stay(const std::string& arguments, const std::string& words) const {
    const std::string before = folder.read("out.mcpl");
    EXPECT_THAT(refusal_of(arguments), ::testing::HasSubstr(words));
    EXPECT_TRUE(folder.read("out.mcpl") == before);
  }

  std::string stored_status() const {
    return hdf5::File::open(folder.path("a.nxs")).scalar<std::string>("entry/provenance/run/status");
  }

  // Writes two files of as many particles, and an instrument that replays beam.mcpl.
  void write_beams() const {
    for (const int factor : {1, 2}) {
      must(fmt::format("run a.toml -n 100 factor={} --force", factor));
      std::filesystem::rename(folder.path("out.mcpl"), folder.path(factor == 1 ? "beam.mcpl" : "other.mcpl"));
    }
    folder.write("b.toml", "[parameters]\nk = 1\n" +
                               component("in", "MCPL_input", "filename = 'beam'\nrepeat_count = '(int)k'") +
                               component("m", "Monitor"));
  }
};

TEST_F(WhoseParticles, AResumedCheckpointSparesThoseOfAnotherRun) {
  stop_a_run();
  must("run a.toml -n 100 -s 2 -o b.nxs");
  expect_particles_to_stay("run a.toml -n 100 --resume", "is not this result's own");
  must("run a.toml -n 100 --resume --force");
}

TEST_F(WhoseParticles, TheSameRaysOfAnotherParameterAreAnotherRuns) {
  must("run a.toml -n 100");
  must("run a.toml -n 100 shortest=3 -o b.nxs --force");
  expect_particles_to_stay("run a.toml -n 200 --resume", "another run has replaced");
  std::filesystem::create_directory(folder.path("sum"));
  expect_particles_to_stay("merge a.nxs -o sum/a.nxs", "another run has replaced");
}

TEST_F(WhoseParticles, AResumedSearchSparesThoseOfAnotherRun) {
  const std::string search = "optimize a.toml factor=1:2 --maximize spectrum -n 100 --trials 2 --resume";
  must(search);
  must(search);
  must("run a.toml -n 100 -o b.nxs --force");
  expect_particles_to_stay(search, "is not this result's own");
}

TEST_F(WhoseParticles, ACheckpointReplacesWhatItsRunWroteEarlier) {
  must("run a.toml -n 100");
  stop_a_run();
  folder.write("out.mcpl.0123456789abcdef.tmp", "");
  must("run a.toml -n 100 --resume");
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.nxs", "a.toml", "out.mcpl"));
}

TEST_F(WhoseParticles, ARunThatCannotWriteThemAllIsNotDoneAndGoesOnLater) {
  folder.write("a.toml", beam(2) + component("small", "MCPL_output", "when = '_uid < 10'") +
                             component("large", "MCPL_output", "filename = 'out.mcpl'\nwhen = '_uid < 10'"));
  Process process(folder.path(), command("run a.toml -n 1e13 --checkpoint 1ms --max-time 2s" + unhurried()));
  wait_for_new("a.nxs", process);
  process.signal(SIGSTOP);  // The process must not end before the others have had their turn.
  expect_particles_to_stay("run a.toml -n 10 -o b.nxs --force", "another psim is writing");
  folder.write("out.mcpl", "another program's");
  process.signal(SIGCONT);
  EXPECT_EQ(process.wait().status, 1);
  EXPECT_EQ(folder.read("out.mcpl"), "another program's");
  expect_particles_to_stay("run a.toml -n 10 --resume", "out.mcpl: ");
  std::filesystem::remove(folder.path("out.mcpl"));
  must("run a.toml -n 10 --resume");
  EXPECT_EQ(stored_status(), kDone);
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.nxs", "a.toml", "out.mcpl", "small.mcpl.gz"));
}

TEST_F(WhoseParticles, AReplayGoesOnWithNoOtherFileOfEitherEnding) {
  write_beams();
  must("sweep b.toml k=1,2 --point 0");
  must("run b.toml --shard 0/2 -o 0.nxs");
  std::filesystem::remove(folder.path("beam.mcpl"));
  ASSERT_EQ(Process(folder.path(), "gzip <other.mcpl >beam.mcpl.gz").wait().status, 0);
  must("run b.toml --shard 1/2 -o 1.nxs");
  for (const char* arguments : {"sweep b.toml k=1,2 --resume", "sweep b.toml k=1,2 --point 1 --resume",
                                "run b.toml --shard 0/2 -o 0.nxs --resume", "merge 0.nxs 1.nxs -o sum.nxs"})
    EXPECT_THAT(refusal_of(arguments), ::testing::HasSubstr("other contents in the data file 'beam.mcpl"));
}

TEST_F(WhoseParticles, ASweepOrASearchStopsAtAFileThatIsReplaced) {
  for (const char* arguments :
       {"sweep b.toml k=100:101:1e4", "optimize b.toml k=1000:9000 --maximize m --trials 1e4"}) {
    write_beams();
    Process process(folder.path(), command(std::string(arguments) + " --force --checkpoint 1ms"));
    wait_for_new("b.nxs", process);
    std::filesystem::rename(folder.path("other.mcpl"), folder.path("beam.mcpl"));
    const Ending ending = process.wait();
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.err, ::testing::HasSubstr("other contents in the data file 'beam.mcpl'"));
    EXPECT_EQ(ResultFile(folder.path("b.nxs")).overview().heading.data_files.size(), 1);
  }
}

}  // namespace psim::test
