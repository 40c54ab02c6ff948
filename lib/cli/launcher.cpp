#include "lib/cli/launcher.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "lib/base/error.hpp"

namespace psim {

void require_single_task() {
  // The first that is set decides, since mpirun may itself run in a step of many tasks. SLURM_NTASKS is not
  // among them: a batch script has it too, and runs once.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* tasks = std::getenv(variable);
    if (tasks == nullptr) continue;
    if (std::strtol(tasks, nullptr, 10) <= 1) return;
    throw InputError(
        fmt::format("started as one of {} tasks ({}), which would all trace the same rays. Start one task: "
                    "it uses all the cores and GPUs that it is given.",
                    tasks, variable));
  }
}

}  // namespace psim
