#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class Sweeps : public WithProgram {
 protected:
  Sweeps() { write_instrument(); }

  const std::string grid = "sweep a.toml factor=1:3:5 shortest=1,2,4 -n 3000";
};

TEST_F(Sweeps, AGridHasEachPointAndOneRerunAloneGivesTheSame) {
  const auto summary = nlohmann::json::parse(psim(grid + " --json").out);
  ASSERT_EQ(summary["points"].size(), 15);
  const auto totals =
      hdf5::File::open(folder.path("a.nxs")).dataset("entry/spectrum/total_intensity").read<double>(15);
  const ResultFile file(folder.path("a.nxs"));
  for (int point = 0; point < 15; ++point) {
    const int step = point / 3;
    EXPECT_NEAR(totals[point], 1 + 0.5 * step, 1e-12);
    EXPECT_EQ(summary["points"][point]["monitors"]["spectrum"]["intensity"].get<double>(), totals[point]);
    EXPECT_EQ(file.result(point).monitors[0].layout.axes[0].low, 1 << point % 3);
  }
  for (const char* mode : {"fused", "funnel"}) {
    must(grid + " --point 7 -o seven.nxs --force --mode " + mode);
    const ResultFile seven(folder.path("seven.nxs"));
    EXPECT_TRUE(same_results(file.result(7), seven.result(7)));
    EXPECT_EQ(seven.overview().points[6].status, kPending);
  }
  must("run a.toml factor=1 shortest=1 -n 3000 -o first.nxs");
  EXPECT_TRUE(same_results(file.result(0), read_result(folder.path("first.nxs"))));
  EXPECT_THAT(refusal_of(grid + " --point 15 --force"), ::testing::HasSubstr("from 0 to 14"));
}

TEST_F(Sweeps, PointsShareRaysOnlyIfAsked) {
  must("sweep a.toml label=a,b -n 3000");
  must("sweep a.toml label=a,b -n 3000 --common-random -o common.nxs");
  const ResultFile own(folder.path("a.nxs")), common(folder.path("common.nxs"));
  EXPECT_FALSE(same_results(own.result(0), own.result(1)));
  EXPECT_TRUE(same_results(common.result(0), common.result(1)));
  EXPECT_DOUBLE_EQ(hdf5::File::open(common.path()).scalar<double>("entry/hits/total_intensity_errors"),
                   2 * common.overview().total(0, 3).error);
}

TEST_F(Sweeps, AFailedPointIsRecordedAndTheRestGoOn) {
  // Point 0 fails as it is built. Point 2 fails late in its run, when it has listed events.
  write_instrument("a.toml",
                   "extend = 'double a[2]; a[factor == 2 && _uid > 90000 ? 2 : 0] = 1; p *= a[0];'\n");
  const std::string sweep = "sweep a.toml factor=-1,1,2,3 listed=0.2 -n 1e5 --threads 1";
  const Ending ending = psim(sweep);
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, ::testing::HasSubstr("2 of 4 points failed (0, 2)"));
  {
    const ResultFile file(folder.path("a.nxs"));
    EXPECT_THAT(file.overview().points[0].status, ::testing::HasSubstr("at least 0"));
    EXPECT_TRUE(file.overview().points[2].has_failed());
    const hdf5::Group entry = hdf5::File::open(file.path()).group("entry");
    const auto bins = entry.dataset("spectrum/intensity").read<double>(32);
    for (int i = 0; i < 32; ++i) EXPECT_EQ(std::isnan(bins[i]), i / 8 % 2 == 0);
    EXPECT_EQ(entry.dataset("hits/x").size(), entry.scalar<std::int64_t>("hits/total_rays"));
  }
  for (int i = 0; i < 4; ++i) psim(fmt::format("{0} --shard {1}/4 -o part{1}.nxs", sweep, i));
  EXPECT_EQ(psim("merge part?.nxs -o merged.nxs").status, 1);
  EXPECT_EQ(psim(sweep + " --resume").status, 1);  // Resuming must lose no event.
  EXPECT_TRUE(same_files("a.nxs", "merged.nxs"));
  EXPECT_THAT(refusal_of("sweep a.toml factor=-1,-2 -o none.nxs"), ::testing::HasSubstr("at least 0"));
}

TEST_F(Sweeps, ShardsMergeAndResumingAddsRaysToEachPoint) {
  must(grid);
  for (int i = 0; i < 4; ++i) must(fmt::format("{0} --shard {1}/4 -o part{1}.nxs", grid, i));
  const Ending some = psim("merge part[013].nxs -o merged.nxs");
  EXPECT_EQ(some.status, 1);
  EXPECT_THAT(some.err, ::testing::HasSubstr("shard 2 of 4"));
  EXPECT_THAT(some.err, ::testing::HasSubstr("2, 6, 10, 14"));
  must(grid + " -o merged.nxs --resume");
  EXPECT_TRUE(same_files("a.nxs", "merged.nxs"));

  must("sweep a.toml factor=1:3:5 shortest=1,2,4 -n 1000 -o grown.nxs");
  psim(grid + " -o grown.nxs --resume --max-time 1ms");
  EXPECT_EQ(ResultFile(folder.path("grown.nxs")).overview().points[14].status, kStopped);
  must(grid + " -o grown.nxs --resume");
  EXPECT_TRUE(same_files("a.nxs", "grown.nxs"));
}

// With several threads, short points are traced and written ahead of their turn.
TEST_F(Sweeps, ShortPointsGiveTheSameFileAndMessagesWhenTheyOverlap) {
  folder.write("b.toml",
               "[parameters]\nk = 0\n" +
                   beam(4,
                        "double a[2]; a[k == 21 && _uid == 299 ? 2 : 0] = k; p *= a[0] * rand01();"
                        "if (_uid == 7) printf(\"ray of %g\\n\", k); if (_uid == k) p = sqrt(-k);") +
                   component("image", "PSD_monitor",
                             "at = [0, 0, 1]\nnx = 201\nny = 170\nxwidth = 'k == 30 ? -1 : 1'"));
  const std::string sweep = "sweep b.toml k=1:40:40 --losses ";
  const Ending alone = psim(sweep + "-n 300 --threads 1 -o alone.nxs"),
               overlapped = psim(sweep + "-n 300 --threads 4");
  EXPECT_THAT(overlapped.err, ::testing::HasSubstr("2 of 40 points failed (20, 29)"));
  const auto lines_of = [](const std::string& text) {
    std::istringstream lines(text);
    std::string kept;
    for (std::string line; std::getline(lines, line);)
      kept += line.starts_with("psim: after") || line.starts_with("psim: error") ? "" : line + '\n';
    return kept;
  };
  EXPECT_THAT(overlapped.err, ::testing::HasSubstr("ray of 40"));
  EXPECT_EQ(lines_of(overlapped.err), lines_of(alone.err));
  EXPECT_TRUE(same_files("alone.nxs", "b.nxs"));
  psim(sweep + "-n 100 --threads 4 --checkpoint 1ms -o grown.nxs");
  psim(sweep + "-n 300 --threads 4 --resume -o grown.nxs");
  EXPECT_TRUE(same_results(ResultFile(folder.path("grown.nxs")).result(39),
                           ResultFile(folder.path("b.nxs")).result(39)));
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.toml", "alone.nxs", "b.nxs", "b.toml", "grown.nxs"));
}

TEST_F(Sweeps, ATableGivesOneAxis) {
  folder.write("points.csv", "factor,label\n2,one\n5,\"two, three\"\n");
  must("sweep a.toml --points points.csv -n 100");
  const ResultFile file(folder.path("a.nxs"));
  EXPECT_EQ(file.overview().sweep.shape(), std::vector<std::size_t>{2});
  EXPECT_NEAR(file.overview().total(1, 0).value, 5, 1e-12);
  EXPECT_EQ(plain_text(file.result(1).parameters.back().value), "two, three");
  EXPECT_THAT(psim("show a.nxs").out, ::testing::ContainsRegex("1 +5 +two, three .* done"));
}

TEST_F(Sweeps, PointsMayReadFilesOfOneNameAndAMissingOneSpoilsNoFinishedPoint) {
  write_instrument(
      "a.toml",
      "[[component]]\nname = 'filter'\ntype = 'Filter_gen'\nat = [0, 0, 1]\nxwidth = 9\nyheight = 9\n"
      "options = 'wavelength multiply'\nfilename = { expr = 'label' }\n");
  for (const char* name : {"1", "2"}) {
    std::filesystem::create_directory(folder.path(name));
    folder.write(fmt::format("{}/t.dat", name), fmt::format("1 0.{0}\n9 0.{0}\n", name));
  }
  const std::string sweep = "sweep a.toml label=1/t.dat,2/t.dat -n 100 --resume";
  must(sweep);
  std::filesystem::remove(folder.path("1/t.dat"));
  EXPECT_THAT(refusal_of(sweep), ::testing::HasSubstr("no such file"));
  EXPECT_EQ(ResultFile(folder.path("a.nxs")).overview().points[0].status, kDone);
}

TEST_F(Sweeps, RefusesBinsThatVaryBeforeTracing) {
  EXPECT_THAT(refusal_of("sweep a.toml bins=8,9 factor=1,2 -n 1e15"),
              ::testing::HasSubstr("9 bins in place of 8"));
  EXPECT_EQ(folder.names().size(), 1);
}

TEST_F(Sweeps, FilesConform) {
  if (std::getenv("PSIM_NEXUS_PYTHON") == nullptr) GTEST_SKIP() << "PSIM_NEXUS_PYTHON is not set";
  folder.write("points.csv", "factor,label\n2,one\n5,two\n");
  must("sweep a.toml --points points.csv -n 100 --losses -o table.nxs");
  psim("sweep a.toml factor=-1:1:8 shortest=1,2 label=a,b -n 100 -o grid.nxs");
  must("sweep a.toml factor=1,2 listed=0.5 -n 100 --common-random -o common.nxs");
  must("sweep a.toml factor=1:1:1 -n 100 -o one.nxs");
  const std::string check =
      fmt::format(R"("$PSIM_NEXUS_PYTHON" tools/nxconform.py '{}'/*.nxs)", folder.path());
  const Ending ending = Process(".", check).wait();
  EXPECT_EQ(ending.status, 0) << ending.out << ending.err;
}

TEST_F(Sweeps, AParameterMayHaveTheNameOfAnIndex) {
  folder.write("b.toml", "[parameters]\ns = 'a'\ns_number = 1\n" + beam(4) + component("m", "Monitor"));
  for (const std::string axes : {"s_number=1,2 s=a,b,c", "s=a,b,c s_number=1,2"}) {
    must("sweep b.toml -n 10 --force " + axes);
    EXPECT_EQ(ResultFile(folder.path("b.nxs")).overview().points.size(), 6);
  }
}

TEST_F(Sweeps, ANumberMayChooseTheDataFolder) {
  write_instrument(
      "a.toml",
      "[[component]]\nname = 'filter'\ntype = 'Filter_gen'\nat = [0, 0, 1]\nxwidth = 9\nyheight = 9\n"
      "options = 'wavelength multiply'\nfilename = { expr = 'factor == 1 ? \"1/t.dat\" : \"2/t.dat\"' }\n");
  for (const std::string name : {"1", "2", "moved", "moved/1", "moved/2"}) {
    std::filesystem::create_directory(folder.path(name));
    folder.write(name + "/t.dat", fmt::format("# {}\n1 0.5\n9 0.5\n", name));
  }
  const std::string sweep = "sweep a.toml factor=1,2 -n 100";
  must(sweep);
  for (const int i : {0, 1}) must(fmt::format("{0} --shard {1}/2 -o part{1}.nxs", sweep, i));
  must("merge part?.nxs -o merged.nxs");
  EXPECT_TRUE(same_files("a.nxs", "merged.nxs"));
  // One point must have the same data, wherever they lie.
  folder.write("moved/a.toml", folder.read("a.toml"));
  must("sweep moved/a.toml factor=1,2 -n 100 -s 2 -o other.nxs");
  EXPECT_THAT(refusal_of("merge a.nxs other.nxs -o sum.nxs"), ::testing::HasSubstr("other contents"));
}

TEST_F(Sweeps, OverLatin1TextCanBeResumed) {
  must("sweep a.toml label=\xB5,b -n 100");
  must("sweep a.toml label=\xB5,b -n 200 --resume");
}

TEST_F(Sweeps, LossesArePrintedForEachPoint) {
  const auto summary = nlohmann::json::parse(psim("sweep a.toml factor=1,3 -n 100 --losses --json").out);
  EXPECT_NEAR(summary["points"][1]["losses"][2]["intensity"].get<double>(), 3, 1e-12);
  EXPECT_THAT(psim("show a.nxs --losses").out,
              ::testing::ContainsRegex("Losses at point 1 .*spectrum +300 .* 3.0000e"));
}

}  // namespace
}  // namespace psim::test
