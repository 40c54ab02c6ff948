// These tests check what psim says where a run does not use each particle of its file once.
#include <gmock/gmock.h>

#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

class ReplayedFile : public WithProgram {
 protected:
  ReplayedFile() {
    folder.write("out.toml", beam(4) + component("out", "MCPL_output", "filename = 'beam.mcpl'"));
    must("run out.toml -n 2e4");
    folder.write("in.toml", component("in", "MCPL_input", "filename = 'beam.mcpl'") +
                                component("m", "Monitor", "at = [0, 0, 1]"));
  }
};

TEST_F(ReplayedFile, ShardsMergeButSeedsDoNot) {
  must("run in.toml --shard 0/2 -o 0.nxs");
  must("run in.toml --shard 1/2 -o 1.nxs");
  must("run in.toml -s 2 -o 2.nxs");
  EXPECT_EQ(must("merge 0.nxs 1.nxs -o whole.nxs"), "");
  EXPECT_THAT(refusal_of("merge whole.nxs 2.nxs -o sum.nxs"), HasSubstr("replay the same particles"));
}

TEST_F(ReplayedFile, AWarningSaysHowManyParticlesAreUsed) {
  EXPECT_THAT(must("run in.toml -n 1000"), HasSubstr("ncount = 1000 wins"));
  EXPECT_THAT(must("run in.toml -n 3000 --resume"), HasSubstr("ncount = 3000 wins"));
  EXPECT_THAT(must("run in.toml -n 2e4 --resume --until m:10%"), HasSubstr("the first 16384 of 20000"));
  EXPECT_EQ(must("run in.toml -n 2e4 --resume"), "");
}

// The table's seeds were limited by the file too, so its rule must not widen as for a run of few rays.
TEST_F(ReplayedFile, IsHeldToATableAsARunOfFullLength) {
  folder.write("suite.toml", "[[table]]\ntotals = 'totals.jsonl'\ninstruments = '.'\n");
  const auto verdict = [&](const std::string& intensity) {
    folder.write("totals.jsonl",
                 R"({"instrument": "in.toml", "arguments": [], "ncount_per_seed": 2e8, "monitors": {"m": [)" +
                     intensity + ", 1e-3, 160000]}}");
    return psim("validate suite.toml").out;
  };
  EXPECT_THAT(verdict("1.005"), HasSubstr("Agreement in 1 of 1"));
  EXPECT_THAT(verdict("1.05"), HasSubstr("differs"));
}

}  // namespace
}  // namespace psim::test
