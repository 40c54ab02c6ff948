#include "lib/engine/ranks/launch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "lib/base/error.hpp"

namespace psim {
namespace {

constexpr std::array kRankVariables{"PMI_ID", "PMI_RANK", "PMIX_RANK"};

bool has_variable(const char* name) { return std::getenv(name) != nullptr; }

long number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::clamp(std::strtol(text, nullptr, 10), 0L, 1L << 31);
}

// A step that is started from an interactive one inherits SLURM_PTY_PORT, but its tasks read from pipes.
bool is_interactive_step(long task_process) {
  std::error_code no_such_process;
  return has_variable("SLURM_PTY_PORT") &&
         !std::filesystem::is_fifo(fmt::format("/proc/{}/fd/0", task_process), no_such_process);
}

// SLURM_NTASKS says nothing here: a batch script has it too, and runs once.
Launch launch_by_srun(long tasks) {
  const long task_process = number_in_variable("SLURM_TASK_PID");
  const bool is_behind_script = task_process != 0 && task_process != getpid();
  const bool is_interactive = is_behind_script && is_interactive_step(task_process);
  // The terminal belongs to task 0. The shells of the other tasks have no input, and mostly end at once.
  if (is_interactive && number_in_variable("SLURM_PROCID") == 0) return {};
  return {.tasks = tasks, .is_behind_script = is_behind_script, .lacks_terminal = is_interactive};
}

// An mpirun may itself run in a step of srun, so its variables come first.
Launch innermost_launch() {
  if (has_variable("OMPI_COMM_WORLD_SIZE")) return {.tasks = number_in_variable("OMPI_COMM_WORLD_SIZE")};

  // The mpirun of MPICH and its relatives sets MPI_LOCALNRANKS. With PMI_ID, the size comes over PMI's port.
  const long step_tasks = number_in_variable("SLURM_STEP_NUM_TASKS"),
             pmi_size = number_in_variable("PMI_SIZE");
  const bool has_pmi_launcher =
      has_variable("MPI_LOCALNRANKS") || has_variable("PMI_ID") || pmi_size > step_tasks;
  if (has_pmi_launcher && pmi_size > 0) return {.tasks = pmi_size};
  if (!has_pmi_launcher && step_tasks > 0) return launch_by_srun(step_tasks);

  Launch launch{.tasks = number_in_variable("MPI_LOCALNRANKS")};
  for (const char* rank : kRankVariables) {
    launch.hides_size = launch.hides_size || has_variable(rank);
    launch.tasks = std::max(launch.tasks, number_in_variable(rank) + 1);
  }
  return launch;
}

}  // namespace

Launch Launch::of_this_process() {
  Launch launch = innermost_launch();
  launch.offers_mpi =
      has_variable("OMPI_COMM_WORLD_SIZE") || std::ranges::any_of(kRankVariables, has_variable);
  return launch;
}

bool mpi_is_switched_off() {
  const char* value = std::getenv("PSIM_NO_MPI");
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

void require_single_task(std::string_view advice) {
  if (mpi_is_switched_off() || Launch::of_this_process().tasks <= 1) return;
  throw InputError(
      fmt::format("started as one of several tasks, which would all do the same work. {} If each task has "
                  "work of its own, "
                  "set PSIM_NO_MPI=1.",
                  advice));
}

}  // namespace psim
