// p is a ray's share of the intensity, so whatever records it must follow the number of rays that a file ends
// with.
#include <gmock/gmock.h>

#include <cmath>

#include "lib/results/nexus/hdf5.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

class WeightColumns : public WithProgram {
 protected:
  void write_beam(const std::string& words) const {
    folder.write("a.toml",
                 "[instrument]\nuservars = ['copy', 'shifted']\n" +
                     beam(4, "p *= 2 * rand01(); copy = 3 * p; shifted = p + 1;") +
                     component("m", "Monitor_nD",
                               "user1 = 'copy'\nuser2 = 'shifted'\noptions = 'previous " + words + "'"));
  }

  void expect_columns_to_follow(const std::string& name) const {
    const hdf5::File file = hdf5::File::open(folder.path(name));
    const hdf5::Group list = file.group("entry/m");
    const std::size_t rows = list.dataset("intensity").size();
    const auto column = [&](const char* title) { return list.dataset(title).read<double>(rows); };
    const auto weights = column("intensity"), absolute = column("abs_p"), logarithm = column("log_p"),
               copy = column("copy");
    ASSERT_GT(rows, 0);
    for (std::size_t row = 0; row < rows; ++row) {
      ASSERT_NEAR(absolute[row] / weights[row], 1, 1e-12) << name;
      ASSERT_NEAR(logarithm[row], std::log10(weights[row]), 1e-12) << name;
      ASSERT_NEAR(copy[row] / weights[row], 3, 1e-12) << name;
    }
  }
};

TEST_F(WeightColumns, SurviveUntilMergingAndResuming) {
  write_beam("list abs p log p user1");
  must("run a.toml -n 1e7 --until m:10% -o until.nxs");
  must("run a.toml -n 1000 -s 1 -o one.nxs");
  must("run a.toml -n 1000 -s 2 -o two.nxs");
  must("merge one.nxs two.nxs -o merged.nxs");
  must("run a.toml -n 3000 -s 1 --resume -o one.nxs");
  for (const char* name : {"until.nxs", "merged.nxs", "one.nxs"}) expect_columns_to_follow(name);
}

TEST_F(WeightColumns, WhatCannotBeRescaledIsRefusedButForShards) {
  for (const char* words : {"log p limits=[-9 0]", "signal=user1", "list user2"}) {
    write_beam(words);
    const auto names_the_monitor = ::testing::HasSubstr("'m' records of p");
    EXPECT_THAT(refusal_of("run a.toml --until m:10% -o until.nxs"), names_the_monitor);
    must("run a.toml -n 3000 -s 1 --shard 0/2 -o first.nxs --force");
    must("run a.toml -n 3000 -s 1 --shard 1/2 -o second.nxs --force");
    must("merge first.nxs second.nxs -o one.nxs --force");
    must("run a.toml -n 3000 -s 2 -o two.nxs --force");
    EXPECT_THAT(refusal_of("merge one.nxs two.nxs -o merged.nxs"), names_the_monitor);
    EXPECT_THAT(refusal_of("run a.toml -n 6000 -s 2 --resume -o two.nxs"), names_the_monitor);
  }
}

}  // namespace
}  // namespace psim::test
