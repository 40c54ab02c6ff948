#include "lib/results/nexus/reader.hpp"

#include <gmock/gmock.h>

#include <tuple>

#include "lib/base/error.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/output_file.hpp"
#include "tests/results/nexus/example_result.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/write_result.hpp"

namespace psim {
namespace {

// These give what must survive exactly, in a form that can be compared and printed.
auto fields(const SourceFile& x) { return std::tuple(x.path, x.media_type, x.text); }
auto fields(const ResolvedParameter& x) { return std::tuple(x.name, x.unit, x.value); }
auto fields(const AxisLayout& x) { return std::tuple(x.name, x.unit, x.label, x.low, x.high, x.bins); }
auto fields(const EventColumn& x) { return std::tuple(x.name, x.unit, x.is_integer); }
auto fields(const Sums& x) { return std::tuple(x.rays, x.w, x.w2, x.a, x.a2, x.aw); }
auto fields(const ComponentResult& x) {
  return std::tuple(x.name, x.type, x.rays_entering, x.intensity_entering, x.past_entrance, x.loop_limit,
                    x.not_a_number, x.repeat_of);
}
template <class T>
auto fields(const std::vector<T>& items) {
  std::vector<decltype(fields(items[0]))> all(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) all[i] = fields(items[i]);
  return all;
}
auto fields(const MonitorResult& x) {
  return std::tuple(x.layout.name, x.layout.title, x.layout.kind, x.layout.unit, fields(x.layout.axes),
                    fields(x.layout.columns), fields(x.bins), fields(x.total), x.under, x.over, x.ncount);
}
auto fields(const RunResult& x) {
  return std::tuple(x.name, x.description, fields(x.sources), x.data_files, fields(x.parameters), x.ncount,
                    x.seed, x.backend, x.mode, x.options.values, x.ranks, x.seconds.setup, x.seconds.trace,
                    x.seconds.total, x.has_traffic, fields(x.components), x.monitors.size());
}

class ReadResult : public testing::Test {
 protected:
  RunResult round_trip(const RunResult& result) const {
    test::write_result(OutputFile(path_, false), result, "psim run");
    return read_result(path_);
  }
  void expect_refusal(const std::string& words) const {
    testing::internal::CaptureStderr();
    EXPECT_THAT([&] { read_result(path_); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                                 testing::HasSubstr(path_), testing::HasSubstr(words))));
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  test::TemporaryFolder folder_;
  std::string path_ = folder_.path("run.nxs");
};

TEST_F(ReadResult, GivesBackWhatWasWritten) {
  const RunResult written = test::example_result(), read = round_trip(written);
  ASSERT_EQ(fields(read), fields(written));
  for (std::size_t i = 0; i < read.monitors.size(); ++i)
    EXPECT_EQ(fields(read.monitors[i]), fields(written.monitors[i]));
  for (std::size_t i = 0; i < read.components.size(); ++i) {
    const Vector point{1, 2, 3};
    EXPECT_LT(length(read.components[i].placement.to_local(point) -
                     written.components[i].placement.to_local(point)),
              1e-14);
  }
}

TEST_F(ReadResult, AnInstrumentMayHoldNothing) {
  const RunResult empty{.ncount = 1, .streams = {{.rays = 1}}};
  EXPECT_EQ(fields(round_trip(empty)), fields(empty));
}

TEST_F(ReadResult, FaultsAreKeptWithoutTraffic) {
  RunResult result = test::example_result();
  result.has_traffic = false;
  const RunResult read = round_trip(result);
  EXPECT_FALSE(read.has_traffic);
  EXPECT_EQ(read.components[1].not_a_number, 3);
}

TEST_F(ReadResult, ALongSourceInLatin1StaysReadable) {
  const std::string comment(1 << 20, '#');
  EXPECT_EQ(
      round_trip({.sources = {{"a.instr", "text/plain", comment + "\xC5"}}, .streams = {{}}}).sources[0].text,
      comment + "\\xC5");
}

TEST_F(ReadResult, RefusesAMissingFile) { expect_refusal("No such file"); }

TEST_F(ReadResult, RefusesText) {
  folder_.write("run.nxs", "[instrument]\n");
  expect_refusal("not a NeXus file");
}

TEST_F(ReadResult, RefusesAnotherProgramsFile) {
  hdf5::File::create(path_).add_group("entry", "NXentry");
  expect_refusal("psim did not write");
}

TEST_F(ReadResult, RefusesATruncatedFile) {
  round_trip(test::example_result());
  std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 1);
  expect_refusal("truncated");
}

TEST_F(ReadResult, RefusesANewerLayout) {
  {
    const hdf5::File file = hdf5::File::create(path_);
    file.set("creator", "psim");
    file.add_group("entry", "NXentry")
        .add_group("provenance", "NXprocess")
        .add_group("run", "NXparameters")
        .add("layout_version", std::int64_t{99});
  }
  expect_refusal("layout version 99");
}

}  // namespace
}  // namespace psim
