// These tests set the variables that launchers set, with no launcher behind them.
#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace psim::test {
namespace {

class Launched : public WithProgram {
 protected:
  static constexpr const char* kRun = "run a.toml -n 100 --force ";

  Launched() { write_instrument(); }
};

// Open MPI would abort on the first, since no PMIx server is there.
TEST_F(Launched, OneTaskStartsNoMpi) {
  for (const char* variables :
       {"SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_NODELIST=a SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0",
        "OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=4", "PMI_RANK=0 PMI_SIZE=1",
        "MPI_LOCALNRANKS=1 PMI_SIZE=1 SLURM_STEP_NUM_TASKS=4"})
    EXPECT_EQ(must(kRun, variables), "");
}

TEST_F(Launched, TasksThatMpiDoesNotConnectAreRefusedUnlessTheyWorkAlone) {
  for (const std::string variables : {"PMI_ID=1", "PMI_ID=0 MPI_LOCALNRANKS=2", "PMI_RANK=0 PMI_SIZE=2",
                                      "SLURM_STEP_NUM_TASKS=2 PMI_SIZE=1"}) {
    EXPECT_THAT(refusal_of(kRun, variables), ::testing::HasSubstr("add --no-mpi"));
    EXPECT_THAT(refusal_of("merge a.nxs -o b.nxs", variables), ::testing::HasSubstr("PSIM_NO_MPI=1"));
    must(kRun + std::string("--no-mpi"), variables);
    must("merge a.nxs -o b.nxs --force", variables + " PSIM_NO_MPI=1");
  }
  const std::string two = "SLURM_STEP_NUM_TASKS=2";
  must(kRun, two + " PSIM_NO_MPI=1");
  must(kRun + std::string("--shard=0/2"), two);
  must("sweep a.toml factor=1,2 -n 100 --force --point 1", two);
  refusal_of(kRun + std::string("--shard=0/2 --mpi"), two + " PSIM_NO_MPI=1");
}

}  // namespace
}  // namespace psim::test
