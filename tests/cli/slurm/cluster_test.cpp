// These tests use the SLURM that with_cluster.sh starts. Without it they skip, and never look for another.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "lib/cli/command.hpp"
#include "lib/results/nexus/reader.hpp"
#include "tests/support/program.hpp"
#include "tests/support/run.hpp"

namespace psim::test {
namespace {

using ::testing::HasSubstr;

// With these defaults of a user's, squeue and scancel find no job.
constexpr const char* kFilters = "SQUEUE_NAMES=other SQUEUE_STATES=CD SCANCEL_NAME=other ";

class OnSlurm : public WithProgram {
 protected:
  void SetUp() override {
    if (std::getenv("PSIM_TEST_CLUSTER") == nullptr)
      GTEST_SKIP() << "run this under tests/cli/slurm/with_cluster.sh";
    write_instrument();
  }

  static std::string backend() { return fmt::format(" --backend {} ", name_of(options().backend)); }
  static std::string script(const std::string& name) {
    return quoted_for_shell(std::filesystem::absolute("slurm/" + name + ".sbatch"));
  }

  // Expects the command to succeed, and returns its standard output less the last line break.
  std::string shell(const std::string& command) const {
    const Ending ending =
        Process(folder.path(), fmt::format("export PSIM={}; {}", quoted_for_shell(psim_program()), command))
            .wait();
    EXPECT_EQ(ending.status, 0) << command << '\n' << ending.out << ending.err;
    return ending.out.substr(0, ending.out.find_last_not_of('\n') + 1);
  }

  void wait_for(const std::string& condition) const {
    shell(fmt::format("until {}; do sleep 0.1; done", condition));
  }
  void wait_for_empty_queue() const { wait_for(R"sh([ -z "$(squeue -h)" ])sh"); }
  std::string state_of(const std::string& job) const { return shell("squeue -h -t all -o %T -j " + job); }

  struct Jobs {
    std::string array, merge, printed;
  };
  Jobs submit(const std::string& arguments, const std::string& before = "") const {
    const std::string printed = shell(before + "\"$PSIM\" submit" + backend() + arguments);
    const auto id_after = [&](const std::string& words) {
      const std::size_t at = printed.find(words);
      return at == std::string::npos ? "" : std::to_string(std::stol(printed.substr(at + words.size())));
    };
    return {id_after("Array job "), id_after("Merge job "), printed};
  }
};

TEST_F(OnSlurm, AnArraySweepEqualsTheLocalOne) {
  const std::string sweep = "a.toml factor=1:3:5 -n 2e4";
  const Jobs jobs = submit(sweep + " --array 3 -- -p test -c 2");
  const std::string array = shell(
      fmt::format("sbatch --parsable -c 1 -a 0-1 {} parts 2 {} {}", script("array_sweep"), sweep, backend()));
  const std::string merge =
      shell(fmt::format("sbatch --parsable -d afterany:{} {} parts 2 scripts.nxs", array, script("merge")));
  must("sweep " + sweep + " -o local.nxs");
  wait_for_empty_queue();
  EXPECT_EQ(state_of(jobs.merge), "COMPLETED") << folder.read("a.nxs.parts/merge.log");
  EXPECT_EQ(state_of(merge), "COMPLETED");
  EXPECT_TRUE(same_files("a.nxs", "local.nxs"));
  EXPECT_TRUE(same_files("scripts.nxs", "local.nxs"));
}

TEST_F(OnSlurm, TasksOfOneStepAreRanksOrAreRefused) {
  EXPECT_THAT(refusal_of("run a.toml", "srun --mpi=none -n2"), HasSubstr("would all trace the same rays"));
#ifdef PSIM_TEST_WITHOUT_MPI
  GTEST_SKIP() << "the rest needs MPI";
#endif
  submit("a.toml -n 50001 -o array.nxs --array 1 -- --ntasks=2");
  must("run a.toml -n 50001 -o plain.nxs");
  must("run a.toml -n 50001", "srun --mpi=pmix -n2");
  wait_for_empty_queue();
  for (const char* name : {"a.nxs", "array.nxs"}) EXPECT_TRUE(same_files(name, "plain.nxs"));
  for (const char* name : {"a.nxs", "array.nxs.parts/part_0.nxs"})
    EXPECT_EQ(read_result(folder.path(name)).ranks, 2);
}

TEST_F(OnSlurm, ASubmissionFromWithinAJobStandsAlone) {
  std::vector<std::string> jobs{"salloc -n4 --mem-per-cpu=100 "};
#ifndef PSIM_TEST_WITHOUT_MPI
  jobs.emplace_back("srun --mpi=pmix -c2 ");
#endif
  must("run a.toml -n 5000 -o plain.nxs");
  for (const std::string& job : jobs) {
    const Jobs submitted = submit("a.toml -n 5000 --array 2 --force -- --mem=200", job);
    wait_for_empty_queue();
    EXPECT_EQ(state_of(submitted.merge), "COMPLETED") << job << folder.read("a.nxs.parts/task_0.log");
    EXPECT_TRUE(same_files("a.nxs", "plain.nxs"));
    EXPECT_EQ(read_result(folder.path("a.nxs.parts/part_0.nxs")).ranks, 1);
  }
  EXPECT_THAT(refusal_of("submit a.toml --array 2 -o b.nxs -- --hold", "srun -n3"),
              HasSubstr("Only task 0 submits"));
  EXPECT_EQ(shell("squeue -h -n psim-b.nxs -o %F | wc -l"), "1");
  shell("scancel -n merge-b.nxs; scancel -n psim-b.nxs");
}

TEST_F(OnSlurm, AnInteractiveShellRunsPsimAgainAndAgain) {
  // script(1) gives srun a terminal. Task 1 reads no commands, and ends.
  folder.write("commands",
               fmt::format(R"(for i in 1 2; do "$PSIM" run a.toml -n 5000 -o $TASKS$i.nxs {0}; done
"$PSIM" merge ${{TASKS}}1.nxs -o merged$TASKS.nxs
srun --overlap --mpi=pmix -n$TASKS sh -c '"$PSIM" run a.toml -n 5000 -o step$TASKS.nxs {0}; true' </dev/null
exit
)",
                           backend()));
  must("run a.toml -n 5000");
  for (const int tasks : {1, 2}) {
    const std::string screen = shell(fmt::format(
        "TASKS={0} script -qc 'srun --mpi=pmix -n{0} --pty bash --norc' /dev/null <commands", tasks));
    for (const char* name : {"{}1.nxs", "{}2.nxs", "merged{}.nxs"})
      EXPECT_TRUE(same_files(fmt::format(fmt::runtime(name), tasks), "a.nxs")) << screen;
#ifndef PSIM_TEST_WITHOUT_MPI
    EXPECT_EQ(read_result(folder.path(fmt::format("step{}.nxs", tasks))).ranks, tasks) << screen;
#endif
  }
}

TEST_F(OnSlurm, TasksOfOneStepMayEachHaveTheirOwnShards) {
  must("run a.toml -n 9000");
  const std::string run = "\"$PSIM\" run a.toml -n 9000 --force" + backend();
  for (const char* plugin : {"none", "pmix"}) {
    for (const std::string& task : {"exec " + run + "--shard $SLURM_PROCID/2 -o part$SLURM_PROCID.nxs",
                                    "for i in $SLURM_PROCID $((SLURM_PROCID + 2)); do " + run +
                                        "--shard $i/4 -o part$i.nxs || exit; done"}) {
      shell(fmt::format(
          "rm -f part*; srun --mpi={} -n2 sh -c '{}' && \"$PSIM\" merge part?.nxs -o merged.nxs --force",
          plugin, task));
      EXPECT_TRUE(same_files("merged.nxs", "a.nxs")) << plugin << ' ' << task;
    }
  }
}

TEST_F(OnSlurm, ParticlesMayGoToASubfolder) {
  write_instrument("a.toml", component("out", "MCPL_output", "filename = 'beams/late/out'"));
  std::filesystem::create_directories(folder.path("plain/beams/late"));
  const Ending plain = psim("run a.toml -n 5000 -o plain/a.nxs");
  if (plain.err.find("without MCPL") != std::string::npos) GTEST_SKIP() << plain.err;
  // The merge job would have nowhere to write.
  EXPECT_THAT(refusal_of("submit a.toml -n 5000 --array 2"), HasSubstr("beams/late/out"));
  std::filesystem::create_directories(folder.path("beams/late"));
  const Jobs jobs = submit("a.toml -n 5000 --array 2");
  wait_for_empty_queue();
  EXPECT_EQ(state_of(jobs.merge), "COMPLETED") << folder.read("a.nxs.parts/task_0.log");
  EXPECT_TRUE(std::filesystem::exists(folder.path("beams/late/out.mcpl.gz")));
}

TEST_F(OnSlurm, OnlyWhatIsMissingIsSubmittedAgain) {
  const std::string sweep = "a.toml factor=1:3:4 -n 2e4 --array 3";
  const Jobs first = submit(sweep + " -- --hold");
  EXPECT_THAT(refusal_of("submit --force " + sweep), HasSubstr("scancel " + first.array + ' ' + first.merge));
  EXPECT_THAT(refusal_of("submit --force " + sweep, kFilters), HasSubstr("jobs in the queue still use"));
  // The instrument is edited while two of the tasks wait.
  shell(fmt::format("scontrol release {}_1", first.array));
  wait_for("[ -e a.nxs.parts/part_1.done ]");
  write_instrument("a.toml", "# edited\n");
  shell(fmt::format("scontrol release {0}_0,{0}_2", first.array));
  wait_for_empty_queue();
  EXPECT_THAT(folder.read("a.nxs.parts/task_2.log"), HasSubstr("a.toml has changed"));
  EXPECT_EQ(state_of(first.merge), "FAILED");
  EXPECT_THAT(folder.read("a.nxs.parts/merge.log"), HasSubstr("shards 0, 2 of 3"));
  EXPECT_THAT(folder.read("a.nxs.parts/merge.log"), HasSubstr("did not finish: 0 2."));
  EXPECT_THAT(refusal_of("submit --resume " + sweep), HasSubstr("another version of the instrument"));

  write_instrument();
  EXPECT_THAT(refusal_of("submit --resume -s 2 " + sweep), HasSubstr("another command"));
  const Jobs second = submit(sweep + " --resume --threads 1");
  EXPECT_THAT(second.printed, HasSubstr("tasks 0,2 of 3"));
  must("sweep a.toml factor=1:3:4 -n 2e4 -o local.nxs");
  wait_for_empty_queue();
  EXPECT_EQ(state_of(second.merge), "COMPLETED");
  EXPECT_TRUE(same_files("a.nxs", "local.nxs"));

  // Another submission sets these parts aside, unless sbatch refuses it.
  EXPECT_THAT(refusal_of("submit a.toml --array 2 --force -- -p none"), HasSubstr("Nothing is submitted"));
  EXPECT_TRUE(std::filesystem::exists(folder.path("a.nxs.parts/part_2.nxs")));
  EXPECT_THAT(refusal_of("submit a.toml --array 2 --force --merge-sbatch=-pnone -- --hold", kFilters),
              HasSubstr("is cancelled"));
  EXPECT_TRUE(std::filesystem::exists(folder.path("a.nxs.parts.1/part_2.nxs")));
  EXPECT_EQ(shell("squeue -h"), "");
}

TEST_F(OnSlurm, ASignalLeadsToACheckpointAndARequeue) {
  // The first checkpoint shows that psim is ready for the signal. --max-time ends a job whose test was
  // killed.
  const std::string endless = "a.toml listed=0 -n 1e15 --threads 1 --checkpoint 0.1s --max-time 5min";
  const auto expect_requeue = [&](const std::string& job, const std::string& output, const std::string& log) {
    wait_for(fmt::format("[ -e {} ]", output));
    shell("scancel --signal=USR1 " + job);
    wait_for(fmt::format("squeue -h -o %T -j {} | grep -qvE 'RUNNING|COMPLETING'", job));
    EXPECT_EQ(state_of(job), "PENDING") << folder.read(log);
    EXPECT_THAT(folder.read(log), HasSubstr("stopped early"));
    EXPECT_EQ(ResultFile(folder.path(output)).overview().points[0].status, kStopped);
  };
  const std::string job =
      shell(fmt::format("sbatch --parsable -c 1 {} {} {} -o one.nxs", script("requeue"), endless, backend()));
  expect_requeue(job, "one.nxs", "psim-" + job + ".log");

  // The last task has the job id of the whole array, and yet must requeue itself alone.
  const Jobs jobs = submit(endless + " --array 2", kFilters);
  wait_for("[ -e a.nxs.parts/part_0.nxs ]");
  expect_requeue(jobs.array + "_1", "a.nxs.parts/part_1.nxs", "a.nxs.parts/task_1.log");
  EXPECT_EQ(state_of(jobs.array + "_0"), "RUNNING");

  shell(fmt::format("scancel {}_0", jobs.array));
  wait_for(R"sh([ -z "$(squeue -h -t running,completing)" ])sh");
  EXPECT_EQ(state_of(jobs.array + "_0"), "CANCELLED");
  EXPECT_EQ(state_of(jobs.merge), "PENDING");
  shell(fmt::format("scancel {} {} {}", jobs.merge, jobs.array, job));
}

TEST_F(OnSlurm, MaxTimeEndsATaskForGood) {
  const Jobs jobs = submit("a.toml listed=0 -n 1e15 --threads 1 --max-time 1.5s --array 1");
  wait_for(
      fmt::format("grep -qs 'stopped early' a.nxs.parts/task_0.log && ! squeue -h -o %T -j {} | grep -qE "
                  "'RUNNING|COMPLETING'",
                  jobs.array));
  ASSERT_EQ(state_of(jobs.array), "FAILED");
  wait_for_empty_queue();
  EXPECT_EQ(ResultFile(folder.path("a.nxs")).overview().points[0].status, kStopped);
}

TEST_F(OnSlurm, AwkwardNamesStayText) {
  const std::string awkward = "-a b'c\"$(touch hit)`touch hit`%j%%a\r\n#SBATCH -H\n*~é’;";
  // The text names the folder, the instrument and the output, and is a parameter's value.
  for (const auto& [text, log] :
       {std::pair(awkward, "task_1.log"), std::pair(awkward + "\\n", "tasks.log")}) {
    const std::string stem = fmt::format("{0}/{0}", text), output = stem + ".nxs";
    std::filesystem::create_directory(folder.path(text));
    write_instrument(stem + ".toml");
    const std::string enter = fmt::format("cd {} && ", quoted_for_shell("./" + text));
    const std::string sweep = fmt::format("{} {} factor=1,2 -n 1e4", quoted_for_shell("./" + text + ".toml"),
                                          quoted_for_shell("label=" + text));
    const Jobs jobs =
        submit(fmt::format("{} --array 2 --output={}.nxs", sweep, quoted_for_shell(text)), enter);
    shell(fmt::format("{}\"$PSIM\" sweep {} {} -o ../local.nxs --force", enter, sweep, backend()));
    wait_for_empty_queue();
    EXPECT_EQ(state_of(jobs.merge), "COMPLETED");
    EXPECT_TRUE(same_files(output, "local.nxs"));
    EXPECT_EQ(plain_text(ResultFile(folder.path(output)).overview().heading.parameters.back().value), text);
    EXPECT_THAT(folder.read(output + ".parts/" + log), HasSubstr("Wrote"));
  }
  EXPECT_EQ(shell("find . -name hit"), "");
  shell("! command -v shellcheck || shellcheck ./*/*.parts/*.sbatch");
}

}  // namespace
}  // namespace psim::test
