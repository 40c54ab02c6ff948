#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lib/results/mcpl/input.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class McplProduction : public WithProgram {
 protected:
  McplProduction() { write_instrument("a.toml", "[[component]]\nname = 'out'\ntype = 'MCPL_output'\n"); }

  void expect_file(const std::string& name, std::uint64_t particles, double intensity) const {
    const auto file = mcpl::open_input(folder.path(name));
    EXPECT_EQ(file->header().particles, particles) << name;
    double sum = 0;
    for (std::uint64_t number = 0; number * mcpl::kParticlesPerChunk < particles; ++number) {
      const mcpl::Chunk chunk = file->chunk(number);
      for (const mcpl::Particle& particle : *chunk) sum += particle.state.weight;
    }
    EXPECT_NEAR(sum / file->header().weight_divisor.value_or(1), intensity, 1e-6) << name;
  }
};

TEST_F(McplProduction, ShardsMergeAndResumeIntoOneFile) {
  for (int i = 0; i < 2; ++i) must(fmt::format("run a.toml -n 3000 --shard {0}/2 -o part{0}.nxs", i));
  expect_file("out_shard1of2.mcpl.gz", 3072, 1);
  must("merge part?.nxs -o a.nxs");
  expect_file("out.mcpl.gz", 9000, 1);
  must("run a.toml -n 5000 --resume");
  expect_file("out.mcpl.gz", 15000, 1);
  EXPECT_THAT(refusal_of("run a.toml -n 5000 -s 2 -o b.nxs --resume"),
              ::testing::HasSubstr("this file exists"));
  EXPECT_THAT(refusal_of("merge a.nxs -o b.nxs --force"),
              ::testing::HasSubstr("would replace these of a.nxs"));
  must("run a.toml -n 5000 -s 2 -o b.nxs --force");
  EXPECT_THAT(refusal_of("run a.toml -n 6000 --resume"), ::testing::HasSubstr("another run has replaced"));
}

TEST_F(McplProduction, UnequalRunsMergeToTheIntensityOfTheSource) {
  folder.write("a.toml", beam(2) + component("out", "MCPL_output"));
  for (const char* name : {"1", "2"}) std::filesystem::create_directory(folder.path(name));
  must("run a.toml -n 1e4 -s 1 -o 1/a.nxs");
  must("run a.toml -n 9e4 -s 2 -o 2/a.nxs");
  must("merge 1/a.nxs 2/a.nxs -o a.nxs");
  expect_file("out.mcpl.gz", 100000, 1);
}

TEST_F(McplProduction, ADamagedFileIsRefusedAndNothingIsReplaced) {
  must("run a.toml -n 300");
  const std::string result = folder.read("a.nxs"), whole = folder.read("out.mcpl.gz");
  std::vector<std::string> damaged = {"text", std::string(whole).replace(whole.size() / 2, 8, 8, 'x')};
  for (const std::size_t length : {0UL, 20UL, whole.size() / 2, whole.size() - 20})
    damaged.push_back(whole.substr(0, length));
  std::filesystem::create_directory(folder.path("sum"));
  for (const std::string& bytes : damaged) {
    folder.write("out.mcpl.gz", bytes);
    for (const char* arguments : {"run a.toml -n 600 --resume", "merge a.nxs -o sum/a.nxs"})
      EXPECT_THAT(refusal_of(arguments), ::testing::StartsWith("psim: error: out.mcpl.gz: "));
    EXPECT_TRUE(folder.read("a.nxs") == result && folder.read("out.mcpl.gz") == bytes);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path("sum")));
}

TEST_F(McplProduction, NeitherAnInputNorAnotherOutputIsReplacedHoweverItIsSpelt) {
  must("run a.toml -n 100");
  std::filesystem::create_directory_symlink(".", folder.path("here"));
  const std::string before = folder.read("out.mcpl.gz");
  for (const char* name : {"out", "./out", "here/out"}) {
    const std::string output = component("again", "MCPL_output", fmt::format("filename = '{}'\n", name));
    folder.write("b.toml", beam(2) + component("out", "MCPL_output") + output);
    EXPECT_THAT(refusal_of("run b.toml -n 10 --force"), ::testing::HasSubstr("another output")) << name;
    folder.write("b.toml", component("in", "MCPL_input", "filename = 'out'\n") + output);
    EXPECT_THAT(refusal_of("run b.toml --force"), ::testing::HasSubstr("reads this file")) << name;
  }
  EXPECT_EQ(folder.read("out.mcpl.gz"), before);
}

TEST_F(McplProduction, EachPointOfASweepHasItsFile) {
  must("sweep a.toml factor=1,4 -n 100");
  expect_file("out_point0.mcpl.gz", 300, 1);
  expect_file("out_point1.mcpl.gz", 300, 4);
  EXPECT_THAT(refusal_of("sweep a.toml factor=1,4 -n 1e15 -o b.nxs"), ::testing::HasSubstr("--force"));
}

}  // namespace
}  // namespace psim::test
