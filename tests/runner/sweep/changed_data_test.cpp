// Rays that met different data must never be added up, wherever the files lie and whatever they are called.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <utility>

#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {

class ChangedData : public WithProgram {
 protected:
  // The folders "one" and "copy" have the same two tables.
  ChangedData() {
    std::string text = "[parameters]\nk = 1\n" + beam(4);
    for (const char* name : {"a", "b"}) {
      text +=
          component(name, "Filter_gen",
                    fmt::format("at = [0, 0, 1]\nxwidth = 9\nyheight = 9\noptions = 'wavelength multiply'\n"
                                "filename = '{}.dat'",
                                name));
    }
    folder.write("a.toml", text + component("end", "Monitor", "at = [0, 0, 1]"));
    for (const char* name : {"one", "copy"}) write_tables(name, 0.5, 0.25);
  }

  void write_tables(const std::string& home, double a, double b) const {
    std::filesystem::create_directory(folder.path(home));
    folder.write(home + "/a.dat", fmt::format("1 {0}\n9 {0}\n", a));
    folder.write(home + "/b.dat", fmt::format("1 {0}\n9 {0}\n", b));
  }

  // The first command makes a.nxs from "one". The second is then given other tables in each way.
  void expect_refusals(const std::string& first, const std::string& second, bool merges) const {
    must(first + " --data-path one");
    const std::string before = folder.read("a.nxs");
    for (const auto& [a, b] : {std::pair{0.5, 0.75}, {0.5, 0.5}, {0.25, 0.5}}) {
      for (const char* home : {"one", "other"}) {
        write_tables(home, a, b);
        std::string last = fmt::format("{} --data-path {}", second, home);
        if (merges) must(std::exchange(last, "merge a.nxs b.nxs -o sum.nxs") + " -o b.nxs --force");
        EXPECT_THAT(refusal_of(last), ::testing::ContainsRegex("other contents in the data file '[ab].dat'"));
      }
    }
    EXPECT_TRUE(folder.read("a.nxs") == before);
    must(second + " --data-path copy" + (merges ? " -o b.nxs --force" : ""));
    if (merges) must("merge a.nxs b.nxs -o sum.nxs");
  }
};

TEST_F(ChangedData, IsNotMerged) { expect_refusals("run a.toml -n 100", "run a.toml -n 100 -s 2", true); }

TEST_F(ChangedData, IsNotResumed) {
  expect_refusals("run a.toml -n 100", "run a.toml -n 200 --resume", false);
}

TEST_F(ChangedData, IsNotMergedFromTheShardsOfASweep) {
  expect_refusals("sweep a.toml k=1,2 -n 100 --shard 0/2", "sweep a.toml k=1,2 -n 100 --shard 1/2", true);
}

TEST_F(ChangedData, IsNotUsedForTheRestOfASweep) {
  expect_refusals("sweep a.toml k=1,2 -n 100 --point 0", "sweep a.toml k=1,2 -n 100 --point 1 --resume",
                  false);
}

TEST_F(ChangedData, IsNotUsedForTheRestOfASearch) {
  const std::string search = "optimize a.toml k=1:2 --maximize end -n 100 --resume --trials ";
  expect_refusals(search + "2", search + "4", false);
}

TEST_F(ChangedData, IsRecordedWithWhatItIsFor) {
  must("run a.toml -n 10 --data-path one");
  EXPECT_THAT(read_result(folder.path("a.nxs")).data_files.at(1).uses,
              ::testing::ElementsAre(DataUse{"b.filename", "b.dat"}));
}

}  // namespace psim::test
