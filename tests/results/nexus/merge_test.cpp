#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

class Merge : public WithProgram {
 protected:
  Merge() { write_instrument(); }
};

TEST_F(Merge, FiveShardsEqualThePlainRun) {
  for (const int ncount : {100003, 2000}) {  // The second leaves shards empty.
    must(fmt::format("run a.toml -n {} --losses -o plain.nxs --force", ncount));
    for (int i = 0; i < 5; ++i)
      must(fmt::format("run a.toml -n {0} --losses --shard {1}/5 -o part{1}.nxs --force", ncount, i));
    EXPECT_EQ(must("merge part4.nxs part[0-3].nxs -o merged.nxs --force"), "");
    EXPECT_TRUE(same_files("plain.nxs", "merged.nxs"));
    const RunResult merged = read_result(folder.path("merged.nxs"));
    EXPECT_EQ(merged.components.back().rays_entering, 3 * ncount);
    EXPECT_NEAR(merged.components.back().intensity_entering, 1, 1e-12);
  }
  must("run a.toml -n 5000 --resume -o merged.nxs");
  must("run a.toml -n 5000 -o longer.nxs");
  EXPECT_TRUE(same_files("longer.nxs", "merged.nxs"));
}

TEST_F(Merge, NamesMissingShardsAndTakesThemLater) {
  for (int i = 0; i < 6; ++i) must(fmt::format("run a.toml -n 2e4 --shard {0}/6 -o part{0}.nxs", i));
  const Ending some = psim("merge part[025].nxs -o some.nxs");
  EXPECT_EQ(some.status, 1);
  EXPECT_THAT(some.err, HasSubstr("shards 1, 3-4 of 6"));
  EXPECT_THAT(refusal_of("run a.toml --resume -o some.nxs"), HasSubstr("only some shards"));
  EXPECT_THAT(psim("show some.nxs").out, HasSubstr("lacks shards 1, 3-4 of 6"));
  EXPECT_EQ(ResultFile(folder.path("some.nxs")).overview().points[0].status, kStopped);
  EXPECT_EQ(must("merge some.nxs part[134].nxs -o all.nxs"), "");
  EXPECT_EQ(read_result(folder.path("all.nxs")).ncount, 20000);
  EXPECT_EQ(ResultFile(folder.path("all.nxs")).overview().points[0].status, kDone);
}

TEST_F(Merge, FailsForAShardThatStoppedEarly) {
  must("run a.toml -n 2e3 --shard 0/2 -o part0.nxs");
  ASSERT_EQ(psim("run a.toml -n 1e13 --shard 1/2 -o part1.nxs --max-time 1ms" + unhurried()).status, 75);
  const Ending ending = psim("merge part?.nxs -o sum.nxs");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("lacks the rest of part1.nxs"));
}

TEST_F(Merge, UnequalRunsGiveTheSourcesIntensityNotTwiceIt) {
  must("run a.toml listed=1 -n 1e4 -s 1 --mode fused -o 1.nxs");
  must("run a.toml listed=1 -n 9e4 -s 2 --mode funnel -o 2.nxs");
  must("merge 1.nxs 2.nxs -o sum.nxs");
  const ResultFile sum(folder.path("sum.nxs"));
  EXPECT_EQ(sum.overview().ncount_requested(), 100000);
  EXPECT_NEAR(sum.overview().total(0, 0).value, 1, 1e-10);
  EventSpool events(sum.path());
  sum.copy_events(events);
  double weight = 0;
  events.replay(0, [&](RowOrigin /*origin*/, std::span<const kernel::Cell> rows) {
    for (std::size_t i = 1; i < rows.size(); i += 4) weight += rows[i].real;
  });
  EXPECT_NEAR(weight / 100000, 1, 1e-9);
}

TEST_F(Merge, RefusesCommonRaysAndOtherInstruments) {
  must("run a.toml -n 5000 -o a.nxs");
  const auto refusal_with = [&](const std::string& arguments) {
    must(arguments + " -o b.nxs --force");
    return refusal_of("merge a.nxs b.nxs -o sum.nxs");
  };
  EXPECT_THAT(refusal_with("run a.toml -n 9000 --shard 4/5"), HasSubstr("overlap those of a.nxs"));
  EXPECT_THAT(refusal_with("run a.toml -n 10 -s 2 factor=2"), HasSubstr("factor=2 in place of 1"));
  EXPECT_THAT(refusal_with("run a.toml -n 10 -s 2 -g"), HasSubstr("gravity"));
  EXPECT_THAT(refusal_with("sweep a.toml -n 10 -s 2 factor=1,2"), HasSubstr("sweep points"));
  write_instrument("b.toml", "# changed\n");
  EXPECT_THAT(refusal_with("run b.toml -n 10 -s 2"), HasSubstr("another instrument"));
  EXPECT_THAT(refusal_of("merge a.nxs a.nxs -o sum.nxs"), HasSubstr("overlap"));
  EXPECT_THAT(refusal_of("merge a.nxs a.toml -o sum.nxs"), HasSubstr("a.toml: this is not a NeXus file"));
  EXPECT_THAT(refusal_of("merge a.nxs -o b.nxs"), HasSubstr("--force"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("sum.nxs")));
}

TEST_F(Merge, RefusesUnequalNcountsWhereAScriptOverwritesTheWeight) {
  write_instrument("a.toml", "extend = 'p = 1;'\n");
  must("run a.toml -n 100 -s 1 -o 1.nxs");
  must("run a.toml -n 200 -s 2 -o 2.nxs");
  must("run a.toml -n 100 -s 3 -o 3.nxs");
  EXPECT_THAT(refusal_of("merge 1.nxs 2.nxs -o sum.nxs"), HasSubstr("overwrites p"));
  must("merge 1.nxs 3.nxs -o sum.nxs");
}

TEST_F(Merge, EventsKeepTheirSeeds) {
  must("run a.toml listed=1 -n 100 -s 5 -o 5.nxs");
  must("run a.toml listed=1 -n 200 -s 5 -o 5.nxs --resume");
  must("run a.toml listed=1 -n 300 -s 9 -o 9.nxs");
  must("run a.toml listed=1 -n 400 -s 0 -o 0.nxs");
  must("merge 5.nxs 9.nxs -o some.nxs");
  must("merge some.nxs 0.nxs -o all.nxs");
  const hdf5::Group hits = hdf5::File::open(folder.path("all.nxs")).group("entry/hits");
  std::map<std::int64_t, int> rows;
  for (const std::int64_t seed : hits.dataset("ray_seed").read<std::int64_t>(2700)) ++rows[seed];
  EXPECT_EQ(rows, (std::map<std::int64_t, int>{{0, 1200}, {5, 600}, {9, 900}}));
}

TEST_F(Merge, ColumnsOfWeightsFollowTheRaysDone) {
  const std::string wide = "radius = 1\nyheight = 0\nrestore_neutron = 1\n";
  folder.write("b.toml",
               beam(4) + component("sample", "Res_sample", "at = [0, 0, 1]") +
                   component("res", "Res_monitor", wide + "res_sample_comp = 'sample'\noptions = 'sphere'") +
                   component("nd", "Monitor_nD", wide + "options = 'sphere list all p'"));
  must("run b.toml -n 100 -o 1.nxs");
  must("run b.toml -n 400 -o 1.nxs --resume");
  must("run b.toml -n 1e9 --until res:10% -s 2 -o 2.nxs");
  must("merge 1.nxs 2.nxs -o sum.nxs");
  for (const char* name : {"1.nxs", "2.nxs", "sum.nxs"}) {
    const auto column = [&](const char* path) {
      const hdf5::Dataset field = hdf5::File::open(folder.path(name)).group("entry").dataset(path);
      return field.read<double>(field.size());
    };
    const auto weights = column("res/intensity"), before = column("res/p_i"), after = column("res/p_f");
    ASSERT_GE(weights.size(), 400);
    for (std::size_t i = 0; i < weights.size(); ++i)
      ASSERT_NEAR(before[i] * after[i] / weights[i], 1, 1e-12) << name;
    EXPECT_FALSE(column("nd/p").empty());
    EXPECT_EQ(column("nd/p"), column("nd/intensity")) << name;
  }
}

TEST_F(Merge, MarksSettingsThatDiffer) {
  must("run a.toml -n 100 -s 1 --split auto -o 1.nxs");
  must("run a.toml -n 100 -s 2 --roulette 1% -o 2.nxs");
  must("merge 1.nxs 2.nxs -o sum.nxs");
  const RunResult sum = read_result(folder.path("sum.nxs"));
  EXPECT_FALSE(sum.options.at("split_auto").has_value() || sum.options.at("roulette").has_value());
}

}  // namespace
}  // namespace psim::test
