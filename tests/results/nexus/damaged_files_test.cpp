#include <gmock/gmock.h>

#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/results/nexus/stored_files.hpp"
#include "tests/support/input_error.hpp"

namespace psim::test {

class DamagedFiles : public WithStoredFiles {
 protected:
  // The refusal must be one line that names the file and the cause, and must change, make or remove no file.
  void expect_refusal(const std::string& arguments, const std::string& name, const std::string& cause) const {
    const std::vector<std::string> names = folder.names();
    const std::string bytes = folder.read(name), message = refusal_of(arguments);
    EXPECT_TRUE(message.starts_with("psim: error: " + name + ": ")) << message;
    EXPECT_THAT(message, ::testing::HasSubstr(cause));
    EXPECT_EQ(message.find('\n'), message.size() - 1) << message;
    EXPECT_TRUE(folder.read(name) == bytes) << arguments;
    EXPECT_EQ(folder.names(), names);
  }

  void expect_all_to_refuse(const std::string& name, const std::string& cause) const {
    for (const char* arguments :
         {"show ", "plot -o page.html ", "merge -o sum.nxs ", "run beam.toml --resume -o "})
      expect_refusal(arguments + name, name, cause);
  }
};

TEST_F(DamagedFiles, AreRefusedWhereverTheyAreCut) {
  const std::string whole = folder.read("run.nxs");
  for (std::size_t length = 0; length < whole.size(); length += length < 100 ? 1 : 251) {
    const std::string path = folder.write("cut.nxs", whole.substr(0, length));
    ASSERT_THAT(input_error_of([&] { ResultFile{path}; }), ::testing::HasSubstr("damaged")) << length;
  }
  for (const std::size_t length : {0UL, 30UL, whole.size() / 2, whole.size() - 1}) {
    folder.write("cut.nxs", whole.substr(0, length));
    expect_all_to_refuse("cut.nxs", "damaged");
  }
}

TEST_F(DamagedFiles, OfOtherProgramsAndOfNewerLayoutsAreRefused) {
  folder.write("text.nxs", folder.read("beam.toml"));
  expect_all_to_refuse("text.nxs", "not a NeXus file");
  hdf5::File::create(folder.path("other.nxs")).add_group("entry", "NXentry").add("title", "measured");
  expect_all_to_refuse("other.nxs", "psim did not write");
  hdf5::File::create(folder.path("other.nxs")).set<double>("creator", {1});
  expect_all_to_refuse("other.nxs", "not a NeXus file from psim");
  {
    const hdf5::File file = hdf5::File::create(folder.path("newer.nxs"));
    file.set("creator", "psim");
    const hdf5::Group provenance = file.add_group("entry", "NXentry").add_group("provenance", "NXprocess");
    provenance.add_group("run", "NXparameters").add("layout_version", std::int64_t{99});
  }
  expect_all_to_refuse("newer.nxs", "use a newer psim");
}

TEST_F(DamagedFiles, WhoseHeapOfTextsWouldCrashOrHangHdf5AreRefused) {
  if (kSanitized)
    GTEST_SKIP() << "at HDF5's copy of the damaged length, ASan ends psim first and TSan fills all memory";
  const std::string whole = folder.read("run.nxs");
  // The heap's head has 16 bytes. Each text then has 8 bytes of numbers, and 8 of its length.
  const std::size_t first_text = whole.find("GCOL") + 16, second_length = first_text + 24 + 8;
  folder.write("bad.nxs", std::string(whole).replace(second_length + 6, 1, "\xFF"));
  expect_all_to_refuse("bad.nxs", "damaged");
  folder.write("bad.nxs", std::string(whole).replace(first_text + 496, 512, 512, '\0'));
  expect_refusal("show bad.nxs", "bad.nxs", "damaged");
}

TEST_F(DamagedFiles, WithABlockOfBinsLostAreNotAddedTo) {
  write_instrument();
  must("run a.toml bins=1000 -n 1e4");
  const std::string whole = folder.read("a.nxs");
  for (const char* field : {"sum_w", "sum_w2"}) {
    const auto sums = hdf5::File::open(folder.write("a.nxs", whole))
                          .group("entry/accumulators/spectrum")
                          .dataset(field)
                          .read<double>(1000);
    const std::string block(reinterpret_cast<const char*>(sums.data()), 512);
    folder.write("a.nxs", std::string(whole).replace(whole.find(block), block.size(), block.size(), '\0'));
    for (const char* arguments : {"merge a.nxs -o sum.nxs", "run a.toml bins=1000 -n 2e4 --resume"})
      expect_refusal(arguments, "a.nxs", "the bins of 'spectrum' do not add up");
  }
}

TEST_F(DamagedFiles, OfEventsAreRefusedAndKept) {
  const std::string name = ResultFile(folder.path("checkpoint.nxs")).kept_events().value().name;
  const std::string whole = folder.read(name);
  const auto expect_refusals = [&](const std::string& cause) {
    for (const char* arguments :
         {"merge checkpoint.nxs -o sum.nxs", "run beam.toml -n 3e5 --resume -o checkpoint.nxs"})
      expect_refusal(arguments, "checkpoint.nxs", cause);
  };
  for (const std::size_t length : {0UL, 20UL, whole.size() - 1}) {
    folder.write(name, whole.substr(0, length));
    expect_refusals("cut short");
  }
  for (const char filling : {'\0', 'x'}) {
    folder.write(name, std::string(whole.size(), filling));
    expect_refusals("damaged");
    EXPECT_EQ(folder.read(name), std::string(whole.size(), filling));
  }
  std::filesystem::remove(folder.path(name));
  expect_refusals("must stay beside it");
}

}  // namespace psim::test
