// These tests check `psim submit` before it calls SLURM. None can reach one: PATH has no real sbatch.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

class Submitting : public WithProgram {
 protected:
  static constexpr const char* kNoSlurm = "PATH=/nonexistent";

  Submitting() { write_instrument(); }

  void write_program(const std::string& name, const std::string& script) const {
    std::filesystem::permissions(folder.write(name, "#!/bin/sh\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  std::string dry_run(const std::string& arguments, const std::string& variables = "") const {
    const Ending ending = psim("submit --dry-run " + arguments, variables + ' ' + kNoSlurm);
    EXPECT_EQ(ending.status, 0) << ending.err;
    return ending.out;
  }
};

TEST_F(Submitting, FaultsAreFoundFirst) {
  folder.write("taken.nxs", "");
  const std::pair<const char*, const char*> faults[] = {
      {"a.toml", "Add --array N"},
      {"a.toml --array 0-3", "expected the number of tasks"},
      {"a.toml --array 2 facter=1,2", "Did you mean 'factor'?"},
      {"a.toml --array 2 factor=-1,-2", "factor"},
      {"a.toml --array 3 factor=1,2", "more tasks than there are points (2)"},
      {"a.toml --array 3 -n 2048", "blocks of 1024 rays (2)"},
      {"a.toml --array 2 bins=4,8", "8 bins in place of 4"},
      {"a.toml --array 2 --until spectre:1%", "no monitor 'spectre'"},
      {"a.toml --array 2 -o taken.nxs", "this file exists"},
      {"a.toml --array 2 -o taken.nxs --resume", "this file exists"},
      {"a.toml --array 2 -o nowhere/a.nxs", "cannot write"},
      {"a.toml --array 2 --shard 0/2", "unknown option '--shard'"},
      {"sweep a.toml --array 2", "nothing is swept"},
      {"run a.toml --array 2 --common-random", "are for sweeps"},
      {"a.toml --array 2 -- --arr=0-5", "psim numbers the tasks"},
      {"a.toml --array 2 -- -p gpu factor=2", "'factor=2' is not an option of sbatch"},
      {"a.toml --array 2 -- --no-requeue factor=2", "'factor=2' is not an option of sbatch"},
      {"a.toml --array 2 -- --time", "'--time' has no value"},
      {"a.toml --array 2 -- -c --hold", "'-c' has no value"},
      {"a.toml --array 2 -- -HA beam", "Write them apart"},
  };
  for (const auto& [arguments, words] : faults)
    EXPECT_THAT(refusal_of(std::string("submit ") + arguments, kNoSlurm), HasSubstr(words));
  EXPECT_EQ(folder.names().size(), 2);
}

TEST_F(Submitting, WithoutSbatchNothingIsLeft) {
  const Ending ending = psim("submit a.toml --array 2", kNoSlurm);
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, HasSubstr("cannot start sbatch"));
  EXPECT_EQ(folder.names().size(), 1);
}

TEST_F(Submitting, AQueuedJobKeepsItsFolderWhateverSbatchPrints) {
  const auto submit_with = [&](const std::string& answer, const std::string& output) {
    write_program("sbatch", answer);
    Ending ending = psim("submit a.toml --array 2 -o " + output, "PATH=" + folder.path());
    EXPECT_TRUE(std::filesystem::exists(folder.path(output + ".parts/task.sbatch")));
    return ending;
  };
  EXPECT_THAT(submit_with("echo Welcome; echo 41; echo 120 hours left", "1.nxs").out,
              HasSubstr("Array job 41:"));
  EXPECT_THAT(submit_with("echo Queued", "2.nxs").err, HasSubstr("'Queued', which is no job id"));
}

TEST_F(Submitting, TheJobsInheritNothingOfThePresentOne) {
  write_program("sbatch", "export -p >>seen; echo 41");
  must("submit a.toml --array 2",
       "SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_MEM_PER_CPU=9 SRUN_CPUS_PER_TASK=2 PMIX_RANK=0 PMI_FD=5 "
       "CUDA_VISIBLE_DEVICES=3 "
       "OMPI_COMM_WORLD_SIZE=1 OMPI_MCA_ess=x SQUEUE_STATES=PD SLURM_CONF=site PMIX_MCA_gds=hash "
       "OMPI_MCA_pml=ob1 PATH=" +
           folder.path());
  const std::string seen = folder.read("seen");
  for (const char* name : {"SLURM_JOB_ID", "SLURM_NTASKS", "SLURM_MEM", "SRUN_", "PMIX_RANK", "PMI_FD",
                           "CUDA_VISIBLE", "OMPI_COMM", "OMPI_MCA_ess", "SQUEUE_"})
    EXPECT_THAT(seen, ::testing::Not(HasSubstr(name)));
  for (const char* name : {"SLURM_CONF", "PMIX_MCA_gds", "OMPI_MCA_pml"}) EXPECT_THAT(seen, HasSubstr(name));
  EXPECT_THAT(dry_run("a.toml --array 2 -o b.nxs", "SBATCH_WAIT=1"), HasSubstr("--unset=SBATCH_WAIT sbatch"));
}

TEST_F(Submitting, RanksUseTheMpiPluginOfTheUserOrElseOfTheSite) {
  write_program("sbatch", "echo 41");
  write_program("scontrol", R"(echo "MpiDefault              = $SITE")");
  write_program("srun", R"(echo "${SLURM_MPI_TYPE:-default} $1")");
  must("submit a.toml --array 2", "PATH=" + folder.path());
  for (const auto& [variables, plugin] : {std::pair{"SITE=pmi2", "default"},
                                          {"SITE=none", "pmix"},
                                          {"SITE='(null)'", "pmix"},
                                          {"SITE=pmi2 SLURM_MPI_TYPE=none", "default"},
                                          {"SITE=none SLURM_MPI_TYPE=pmi2", "pmi2"},
                                          {"SITE=none SLURM_NTASKS=1", "default"}}) {
    Process task(
        folder.path(),
        fmt::format("unset SLURM_MPI_TYPE; PATH=$PWD:$PATH SLURM_ARRAY_JOB_ID=41 SLURM_ARRAY_TASK_ID=0 "
                    "SLURM_NTASKS=2 {} bash a.nxs.parts/task.sbatch",
                    variables));
    EXPECT_EQ(task.wait().out, plugin + std::string(" --kill-on-bad-exit\n")) << variables;
  }
}

TEST_F(Submitting, ACommaMakesASweepUnlessToldOtherwise) {
  EXPECT_THAT(dry_run("a.toml --array 2 -g"), HasSubstr("run a.toml --gravity \\\n"));
  EXPECT_THAT(dry_run("a.toml label=a,b --array 2"), HasSubstr("sweep a.toml label=a,b \\\n"));
  EXPECT_THAT(dry_run("run a.toml label=a,b --array 2"), HasSubstr("run a.toml label=a,b \\\n"));
  EXPECT_EQ(folder.names().size(), 1);
}

TEST_F(Submitting, TheMergeJobGetsTheAccountButNoGpus) {
  const std::string text = dry_run(
      "a.toml --array 9%2 --merge-sbatch=--mem-per-cpu=1G -- -A beam --gres gpu:4 -N2 --part=gpu --mem=9G -W "
      "--time-min=5 -o %a.log",
      "SBATCH_GPUS=1");
  EXPECT_THAT(text,
              HasSubstr(" --array=0-8%2 -A beam --gres gpu:4 -N2 --part=gpu --mem=9G --time-min=5 --output=" +
                        folder.path("%a.log ")));
  EXPECT_THAT(text, HasSubstr(" --unset=SBATCH_GPUS "));
  EXPECT_THAT(text, HasSubstr("/merge.log -A beam --part=gpu -W --mem-per-cpu=1G --dependency=afterany:"));
}

}  // namespace
}  // namespace psim::test
