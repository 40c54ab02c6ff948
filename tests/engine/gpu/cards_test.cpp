// mock/driver.cpp plays the cards and drivers that this machine lacks. NVRTC is the real one.
#include <cuda.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "lib/results/nexus/reader.hpp"
#include "tests/engine/mpi/mpirun.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class MockCards : public WithProgram {
 protected:
  MockCards() { folder.write("a.toml", beam(2) + component("all", "Monitor", "at = [0, 0, 1]")); }

  // A libcuda.so.1 in the test's folder comes before the mock.
  Ending run_with(const std::string& settings, const std::string& options = "--backend auto") const {
    std::filesystem::remove(folder.path("driver.log"));
    return psim(
        "run a.toml -n 1e5 --force " + options,
        fmt::format("-u SLURM_GPUS_ON_NODE -u SLURM_STEP_GPUS -u SLURM_JOB_GPUS CUDA_VISIBLE_DEVICES= "
                    "PSIM_CACHE_DIR=cache LD_LIBRARY_PATH=\"$PWD\":'{}':\"$LD_LIBRARY_PATH\" {}",
                    std::filesystem::path(psim_program()).replace_filename("mock_driver").string(),
                    settings));
  }

  Backend backend_used() const { return read_result(folder.path("a.nxs")).backend; }

  void expect_ending(const Ending& ending, int status, const std::string& words) const {
    EXPECT_EQ(ending.status, status) << ending.err;
    EXPECT_THAT(ending.err, AllOf(HasSubstr(words), HasSubstr("--backend cpu")));
  }
};

TEST_F(MockCards, ACardNewerThanNvrtcGetsPtx) {
  EXPECT_EQ(run_with("MOCK_CARDS=90").err, "");
  EXPECT_EQ(folder.read("driver.log"), "context on 0\ncubin\n");
  EXPECT_EQ(run_with("MOCK_CARDS=90 CUDA_FORCE_PTX_JIT=1").err, "");
  EXPECT_EQ(folder.read("driver.log"), "context on 0\nPTX .target sm_90\n");
  EXPECT_EQ(run_with("MOCK_CARDS=990").err, "");
  EXPECT_THAT(folder.read("driver.log"), HasSubstr("PTX .target sm_"));
  EXPECT_EQ(backend_used(), Backend::kGpu);
  expect_ending(run_with(fmt::format("MOCK_CARDS=990 MOCK_LOAD={}", +CUDA_ERROR_UNSUPPORTED_PTX_VERSION)), 1,
                "Update NVIDIA's driver");
}

TEST_F(MockCards, AGpuThatCannotBeUsedIsNeverPassedOverInSilence) {
  const auto expect_remedy = [&](const std::string& settings, const std::string& words) {
    expect_ending(run_with(settings), 0, words);
    EXPECT_EQ(backend_used(), Backend::kCpu);
    expect_ending(run_with(settings, "--backend gpu"), 2, words);
    expect_ending(run_with(settings + " SLURM_GPUS_ON_NODE=1"), 2, words);
    EXPECT_EQ(run_with(settings + " SLURM_GPUS_ON_NODE=1", "--backend cpu").err, "");
  };
  expect_remedy("MOCK_CARDS=61", "GPU 0 (Mock) is too old: its compute capability is 6.1");
  expect_remedy("MOCK_VERSION=11040", "driver is too old: it serves CUDA 11.4");
  expect_remedy(fmt::format("MOCK_INIT={}", +CUDA_ERROR_SYSTEM_DRIVER_MISMATCH), "restart the machine");
  expect_remedy(fmt::format("MOCK_INIT={}", +CUDA_ERROR_UNKNOWN), "install the driver again");
  expect_remedy(fmt::format("MOCK_COMPUTE_MODE={}", +CU_COMPUTEMODE_PROHIBITED), "'Prohibited'");
  folder.write("libcuda.so.1", "cut short");
  expect_remedy("", "Install NVIDIA's driver");
}

TEST_F(MockCards, NoGpuIsAFaultOnlyInAJobThatWasGivenOne) {
  for (const CUresult result : {CUDA_ERROR_NO_DEVICE, CUDA_ERROR_STUB_LIBRARY}) {
    const std::string none = fmt::format("MOCK_INIT={} ", +result);
    for (const char* variables : {"", "CUDA_VISIBLE_DEVICES=-1", "SLURM_GPUS_ON_NODE=0"})
      EXPECT_EQ(run_with(none + variables).err, "") << variables;
    expect_ending(run_with(none + "SLURM_STEP_GPUS=0"), 2, "this job was given a GPU (SLURM_STEP_GPUS=0)");
    expect_ending(run_with(none + "CUDA_VISIBLE_DEVICES=0"), 0, "tracing on the CPU");
  }
}

TEST_F(MockCards, AnOldCardBesideANewOneIsLeftOut) {
  EXPECT_THAT(run_with("MOCK_CARDS=52,90").err, HasSubstr("GPU 0 (Mock) is too old"));
  EXPECT_EQ(folder.read("driver.log"), "context on 1\ncubin\n");
  EXPECT_EQ(run_with("MOCK_CARDS=52,90", "--backend auto --gpus 1").err, "");
  EXPECT_EQ(run_with("MOCK_CARDS=52,90", "--backend auto --gpus 0,1").status, 2);
}

TEST_F(MockCards, ABusyOrFullCardIsNamed) {
  expect_ending(run_with(fmt::format("MOCK_CONTEXT={}", +CUDA_ERROR_DEVICE_UNAVAILABLE)), 1,
                "Another process holds the card");
  expect_ending(run_with(fmt::format("MOCK_CONTEXT={}", +CUDA_ERROR_OUT_OF_MEMORY)), 1,
                "GPU 0 (Mock) cannot be used now");
  expect_ending(run_with(fmt::format("MOCK_ALLOC={}", +CUDA_ERROR_OUT_OF_MEMORY)), 1, "The card is full");
}

#ifndef PSIM_TEST_WITHOUT_MPI
TEST_F(MockCards, ManyRanksOpenEachCardOnce) {
  EXPECT_THAT(run_with("MOCK_CARDS=90,90 " + mpirun(5), "--backend gpu --gpus 1").err,
              HasSubstr("4 of the 5 ranks idle"));
  EXPECT_EQ(folder.read("driver.log"), "context on 1\ncubin\n");
  EXPECT_THAT(run_with("MOCK_CARDS=90,90 " + mpirun(5)).err, HasSubstr("3 of the 5 ranks idle"));
  const std::string log = folder.read("driver.log");
  EXPECT_THAT(log, AllOf(HasSubstr("context on 0\n"), HasSubstr("context on 1\n")));
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 4) << log;
  EXPECT_EQ(read_result(folder.path("a.nxs")).ncount, 100000);
}

TEST_F(MockCards, AnyRankThatFallsBackToTheCpuIsHeard) {
  const Ending ending =
      run_with(mpirun(2) + R"( sh -c '[ $OMPI_COMM_WORLD_RANK = 0 ] || export MOCK_CARDS=35; exec "$@"' sh)");
  expect_ending(ending, 0, "warning: rank 1 on ");
}
#endif

}  // namespace
}  // namespace psim::test
