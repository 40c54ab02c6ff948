#include "lib/results/nexus/output_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "lib/base/error.hpp"
#include "lib/base/sha256.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/results/nexus/example_result.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/write_result.hpp"

namespace psim {
namespace {

// Stands in for a full disk: while it lives, no file can grow beyond that many bytes.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

class NexusOutput : public testing::Test {
 protected:
  static void expect_refusal(const std::string& path, bool force, const std::string& words) {
    EXPECT_THAT([&] { OutputFile(path, force); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
  }

  test::TemporaryFolder folder_;
  std::string path_ = folder_.path("run.nxs");
  RunResult result_ = test::example_result();
};

TEST_F(NexusOutput, RefusesABadPathBeforeTheRun) {
  expect_refusal(folder_.write("run.nxs", "old"), false, "--force");
  expect_refusal(folder_.path(), true, "a folder");
  expect_refusal(folder_.path("missing/run.nxs"), true, "No such file or directory");
  expect_refusal(folder_.path(std::string(300, 'n')), true, "too long");
  expect_refusal("", true, "empty");
  ASSERT_EQ(mkfifo(folder_.path("pipe").c_str(), 0600), 0);
  expect_refusal(folder_.path("pipe"), true, "a pipe");
  EXPECT_EQ(folder_.read("run.nxs"), "old");
}

TEST_F(NexusOutput, LeavesNothingButItsFile) {
  OutputFile(path_, false).events().append(0, test::example_hit(0, 1, 0, 0));
  EXPECT_THAT(folder_.names(), testing::IsEmpty());
  {
    OutputFile output(path_, false);
    output.events().append(0, test::example_hit(0, 1, 0, 0));
    test::write_result(output, result_, "");
  }
  EXPECT_THAT(folder_.names(), testing::ElementsAre("run.nxs"));
}

TEST_F(NexusOutput, ForceReplacesAFile) {
  test::write_result(OutputFile(folder_.write("run.nxs", "old"), true), result_, "");
  EXPECT_EQ(read_result(path_).name, result_.name);
}

TEST_F(NexusOutput, TwoRunsWithOneNameBothKeepTheirResults) {
  OutputFile output(path_, false);
  folder_.write("run.nxs", "the other's");
  EXPECT_THAT([&] { test::write_result(output, result_, ""); },
              testing::ThrowsMessage<RunError>(testing::HasSubstr("run.nxs.1")));
  EXPECT_EQ(folder_.read("run.nxs"), "the other's");
  EXPECT_EQ(read_result(path_ + ".1").name, result_.name);
}

TEST_F(NexusOutput, AResultThatCameInSpiteOfTheLockIsKept) {
  test::write_result(OutputFile(folder_.path("other.nxs"), false), result_, "the other's");
  OutputFile output(path_, true);
  test::write_result(output, result_, "");
  std::filesystem::rename(folder_.path("other.nxs"), path_);
  EXPECT_THAT([&] { output.write(); }, testing::ThrowsMessage<RunError>(testing::HasSubstr("run.nxs.1")));
  EXPECT_EQ(ResultFile(path_).overview().command, "the other's");
}

TEST_F(NexusOutput, AFullDiskKeepsTheOlderFile) {
  OutputFile output(path_, false);
  test::write_result(output, result_, "");
  const std::string older = folder_.read("run.nxs");
  for (std::size_t room = 0; room < older.size(); room += (older.size() - 1) / 8) {
    std::string message;
    try {
      const FileSizeLimit limit(room);
      test::write_result(output, result_, "");
    } catch (const RunError& error) {
      message = error.what();
    }
    EXPECT_THAT(message, testing::HasSubstr("File too large")) << room;
    EXPECT_TRUE(folder_.read("run.nxs") == older);
    EXPECT_THAT(folder_.names(), testing::ElementsAre("run.nxs", "run.nxs.psim-lock"));
  }
}

TEST_F(NexusOutput, ACheckpointThatFailsLeavesNoEvents) {
  OutputFile output(path_, false);
  output.points().add(0, result_);
  output.events().append(0, test::example_hit(0, 1, 0, 0));
  const FileSizeLimit limit(1000);
  EXPECT_THROW(output.write_checkpoint(), RunError);
  EXPECT_THAT(folder_.names(), testing::ElementsAre("run.nxs.psim-lock"));
}

TEST_F(NexusOutput, AFullDiskDropsNoEventInSilence) {
  OutputFile output(path_, false);
  EXPECT_THROW(
      {
        const FileSizeLimit limit(8);
        output.events().append(0, test::example_hit(0, 1, 0, 0));
      },
      RunError);
}

TEST_F(NexusOutput, EventsFromManyThreadsArriveWholeAndNormalised) {
  // The rows fill several chunks.
  constexpr std::int64_t kThreads = 4, kRows = 70000, kRowsAtOnce = 100;
  OutputFile output(path_, false);
  {
    std::vector<std::jthread> threads(kThreads);
    for (std::int64_t thread = 0; thread < kThreads; ++thread) {
      threads[thread] = std::jthread([&, thread] {
        std::vector<kernel::Cell> rows;
        for (std::int64_t ray = thread; ray < kRows; ray += kThreads) {
          for (const kernel::Cell cell : test::example_hit(ray, 2.0 * ray, 0.5 * ray, -ray))
            rows.push_back(cell);
          if ((ray / kThreads + 1) % kRowsAtOnce == 0) output.events().append(0, std::exchange(rows, {}));
        }
      });
    }
  }
  test::write_result(output, result_, "");

  const hdf5::Group hits = hdf5::File::open(path_).group("entry/hits");
  const auto rays = hits.dataset("ray_id").read<std::int64_t>(kRows),
             ids = hits.dataset("id").read<std::int64_t>(kRows);
  const auto weights = hits.dataset("intensity").read<double>(kRows),
             x = hits.dataset("x").read<double>(kRows);
  std::vector<int> seen(kRows);
  for (std::int64_t row = 0; row < kRows; ++row) {
    const std::int64_t ray = rays[row];
    ASSERT_EQ(++seen.at(ray), 1);
    ASSERT_EQ(std::tuple(weights[row], x[row], ids[row]),
              std::tuple(2.0 * ray / result_.ncount, 0.5 * ray, -ray));
  }
  EXPECT_TRUE(hits.dataset("intensity_errors").read<double>(kRows) == weights);
  EXPECT_TRUE(hits.dataset("rays").read<std::int64_t>(kRows) == std::vector<std::int64_t>(kRows, 1));
}

TEST_F(NexusOutput, ACheckpointKeepsTheSeedsOfItsEvents) {
  OutputFile output(path_, false);
  output.points().add(0, result_);
  for (const std::uint64_t seed : {7, 7, 0, 7}) {
    output.events().set_origin({.seed = seed});
    output.events().append(0, test::example_hit(0, 1, 0, 0));
  }
  output.write_checkpoint();
  std::vector<std::uint64_t> seeds;
  ResultFile(path_).scan_events(result_.monitors.at(6).layout,
                                [&](RowOrigin origin, auto /*rows*/) { seeds.push_back(origin.seed); });
  EXPECT_THAT(seeds, testing::ElementsAre(7, 7, 0, 7));
}

TEST_F(NexusOutput, RecordsHowTheRunWasMade) {
  test::write_result(OutputFile(path_, false), result_, "psim run 'a b.toml'");
  const hdf5::Group provenance = hdf5::File::open(path_).group("entry/provenance");
  EXPECT_EQ(provenance.scalar<std::string>("run/command"), "psim run 'a b.toml'");
  EXPECT_EQ(provenance.scalar<std::string>("source_0/checksum"), sha256(result_.sources[0].text));
  EXPECT_THAT(provenance.dataset("run/streams").read<std::int64_t>(5),
              testing::ElementsAre(result_.seed, 0, 0, 1, result_.ncount));
}

}  // namespace
}  // namespace psim
