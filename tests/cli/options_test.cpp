#include <gmock/gmock.h>

#include "lib/cli/help.hpp"
#include "lib/cli/invocation.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class CommandLines : public ::testing::Test {
 protected:
  // `run_table` starts on line 5.
  Request request(std::vector<std::string> words, const std::string& run_table = "") const {
    words.insert(words.begin(),
                 folder.write("m=2.toml", "[[component]]\nname = 'a'\ntype = 'Arm'\n[run]\n" + run_table));
    return read_invocation(parse_command_line(command, words)).request;
  }
  std::string complaint(const std::vector<std::string>& words, const std::string& run_table = "") const {
    return test::input_error_of([&] { request(words, run_table); });
  }

  const Command command{.name = "run", .options = instrument_options()};
  const test::TemporaryFolder folder;
};

TEST_F(CommandLines, LeaveDefaultsAlone) {
  const Request plain = request({});
  EXPECT_FALSE(plain.run.ncount || plain.run.gravity || plain.trace_ray || plain.force || plain.json);
  EXPECT_EQ(plain.run.seed, 1);
  EXPECT_EQ(plain.output, "m=2.nxs");
}

TEST_F(CommandLines, SetEveryOption) {
  const Request all = request({"-n",
                               "5",
                               "-s0",
                               "-o",
                               "x.nxs",
                               "--force",
                               "--backend=gpu",
                               "--mode=funnel",
                               "--precision=single",
                               "--threads=3",
                               "--gpus=0,0,2",
                               "--numgangs=100",
                               "--vecsize=64",
                               "--gpu_innerloop=1e5",
                               "-g",
                               "--split",
                               "auto",
                               "--json",
                               "--losses",
                               "--roulette=0.5",
                               "--data-path=a",
                               "--data-path=b",
                               "--shard=2/3",
                               "--resume",
                               "--checkpoint=90s",
                               "--until=psd:50%",
                               "--max-time=2h",
                               "--trace-ray",
                               "7"});
  EXPECT_EQ(all.run.ncount, 5);
  EXPECT_EQ(all.run.seed, 0);
  EXPECT_EQ(all.output, "x.nxs");
  EXPECT_EQ(all.run.backend, Backend::kGpu);
  EXPECT_EQ(all.run.mode, Mode::kFunnel);
  EXPECT_EQ(all.run.precision, Precision::kSingle);
  EXPECT_EQ(all.run.threads, 3);
  EXPECT_THAT(all.run.gpus, ElementsAre(0, 0, 2));
  EXPECT_EQ(all.run.numgangs, 100);
  EXPECT_EQ(all.run.vecsize, 64);
  EXPECT_EQ(all.run.innerloop, 100000);
  EXPECT_EQ(all.run.gravity, true);
  EXPECT_EQ(all.trace_ray, 7);
  EXPECT_EQ(all.run.roulette, 0.5);
  EXPECT_THAT(all.run.data_path, ElementsAre("a", "b"));
  EXPECT_EQ(std::pair(all.run.shard.index, all.run.shard.count), std::pair(2U, 3U));
  EXPECT_EQ(all.checkpoint_seconds, 90);
  EXPECT_EQ(all.until.value().monitor, "psd");
  EXPECT_EQ(all.until.value().relative_error, 0.5);
  EXPECT_EQ(all.max_seconds, 7200);
  EXPECT_TRUE(all.resume && all.force && all.run.split_auto && all.json && all.run.losses);
}

TEST_F(CommandLines, TakeAShareForRoulette) {
  EXPECT_EQ(request({"--roulette", "2%"}).run.roulette, 0.02);
  EXPECT_EQ(request({}, "roulette = 0.02").run.roulette, 0.02);
  EXPECT_EQ(request({"--roulette", "off"}, "roulette = 0.02").run.roulette, 0);
  for (const std::string bad : {"2", "-0.1", "nan", "on", "%"})
    EXPECT_THAT(complaint({"--roulette", bad}),
                StartsWith("--roulette " + bad + ": expected off, or a share"));
}

TEST_F(CommandLines, CountRaysExactly) {
  const std::vector<std::pair<std::string, std::uint64_t>> counts = {
      {"4294967301", 4294967301},
      {"1e10", 10000000000},
      {"2.5E+6", 2500000},
      {"100.0", 100},
      {"9.007199254740993e15", 9007199254740993},
      {"9223372036854775807", 9223372036854775807}};
  for (const auto& count : counts) EXPECT_EQ(request({"-n", count.first}).run.ncount, count.second);
  for (const std::string bad : {"0", "-5", "1.5", "1.25e1", "1e-3", "1e19", "1e999", "9223372036854775808",
                                "1,000", "1e", "e5", "nan", "1.x"}) {
    EXPECT_THAT(complaint({"-n", bad}), StartsWith("--ncount " + bad + ": expected a whole number"));
  }
}

TEST_F(CommandLines, KeepAssignmentsAsText) {
  const auto assignments = request({"m=-3", "-n", "1", "file=a/b=c", "empty="}).run.assignments;
  ASSERT_EQ(assignments.size(), 3);
  EXPECT_EQ(assignments[0].value, "-3");
  EXPECT_EQ(assignments[1].name, "file");
  EXPECT_EQ(assignments[1].value, "a/b=c");
  EXPECT_EQ(assignments[2].value, "");
}

TEST_F(CommandLines, BeatTheRunTable) {
  const std::string table =
      "ncount = 1e18\nseed = 4\ngravity = true\njson = true\nthreads = 8\ngpus = [1, 2]\n";
  EXPECT_EQ(request({}, table).run.ncount, 1000000000000000000);
  const Request both = request({"-n", "10", "--no-gravity", "--no-json", "--threads", "auto"}, table);
  EXPECT_EQ(both.run.ncount, 10);
  EXPECT_EQ(both.run.gravity, false);
  EXPECT_FALSE(both.json);
  EXPECT_EQ(both.run.threads, 0);
  EXPECT_EQ(both.run.seed, 4);
  EXPECT_THAT(both.run.gpus, ElementsAre(1, 2));
}

TEST_F(CommandLines, FindFaultsInTheRunTableByLine) {
  EXPECT_THAT(complaint({"-n", "1"}, "seed = 1\nncount = -1"),
              HasSubstr(".toml:6: [run] ncount = -1: expected"));
  EXPECT_THAT(complaint({}, "ncuont = 1"), HasSubstr(".toml:5: [run] ncuont = 1: there is no such option"));
  EXPECT_THAT(complaint({}, "ncuont = 1"), EndsWith("Did you mean 'ncount'?"));
  EXPECT_THAT(complaint({}, "json = 'yes'"), HasSubstr("expected true or false"));
}

TEST_F(CommandLines, AreRefusedWithARemedy) {
  EXPECT_THAT(complaint({"--presicion=single"}), EndsWith("Did you mean '--precision'?"));
  EXPECT_THAT(complaint({"--prec", "single"}), StartsWith("unknown option '--prec'"));
  EXPECT_THAT(complaint({"-seed", "3"}), EndsWith("Did you mean '--seed'?"));
  EXPECT_THAT(complaint({"-o=x.nxs"}), EndsWith("Did you mean '--output=x.nxs'?"));
  EXPECT_THAT(complaint({"-output=x.nxs"}), EndsWith("Did you mean '--output=x.nxs'?"));
  EXPECT_THAT(complaint({"-x"}), StartsWith("unknown option '-x'"));
  EXPECT_THAT(complaint({"--mode", "funel"}), EndsWith("Did you mean 'funnel'?"));
  EXPECT_THAT(complaint({"--seed"}), HasSubstr("'--seed' is missing"));
  EXPECT_THAT(complaint({"--json=1"}), HasSubstr("does not take any arguments"));
  EXPECT_THAT(complaint({"--threads", "0"}), HasSubstr("from 1 to"));
  EXPECT_THAT(complaint({"--vecsize", "2048"}), HasSubstr("from 1 to 1024"));
  EXPECT_THAT(complaint({"--gpus", "0,"}), HasSubstr("such as 0,1"));
  EXPECT_THAT(complaint({"-o", ""}), HasSubstr("the name of a file"));
  EXPECT_THAT(complaint({"-o", "--force"}), HasSubstr("'--output' is missing"));
  EXPECT_THAT(complaint({"-g", "--no-gravity"}), HasSubstr("'gravity' is given twice"));
  EXPECT_THAT(complaint({"m=1", "m=2"}), HasSubstr("set the same parameter"));
  EXPECT_THAT(complaint({"m", "=", "2"}), HasSubstr("name=value, without spaces"));
  EXPECT_THAT(complaint({"--force", "-o", folder.path("./m=2.toml")}),
              HasSubstr("would replace the instrument"));
}

TEST_F(CommandLines, TakeAnExpressionThatStartsWithAMinus) {
  const Command optimize{.name = "optimize", .options = optimize_options()};
  for (const std::string merit : {"-fabs(m - 0.2)", "-sample", "-g"})
    EXPECT_EQ(parse_command_line(optimize, {"--maximize", merit}).options.at(0).text, merit);
  EXPECT_THROW(parse_command_line(optimize, {"--maximize", "--force"}), InputError);
}

TEST_F(CommandLines, AreRecordedSoThatAShellRepeatsThem) {
  EXPECT_EQ(parse_command_line(command, {"a.toml", "title=it's $HOME", "-n", "1e6", ""}).text,
            R"(psim run a.toml 'title=it'\''s $HOME' -n 1e6 '')");
}

TEST_F(CommandLines, HaveHelpForEveryOption) {
  const std::string help = command_help(command);
  for (const Option& option : instrument_options())
    EXPECT_THAT(help, HasSubstr("--" + std::string(option.name)));
}

TEST(DefaultOutput, StaysInTheCurrentFolder) {
  EXPECT_EQ(default_output("guide"), "guide.nxs");
  EXPECT_EQ(default_output("../up"), "_._up.nxs");
  EXPECT_EQ(default_output("/data/x\n"), "_data_x_.nxs");
  EXPECT_EQ(default_output("-o Å"), "_o Å.nxs");
}

}  // namespace
}  // namespace psim
