#include "lib/cli/slurm/submit.hpp"

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "apps/commands.hpp"
#include "lib/engine/ranks/launch.hpp"

namespace psim {
namespace {

void submit_instrument(const CommandLine& line) {
  // Tasks that submit at the same moment would not yet see each other's jobs in the queue.
  if (const char* task = std::getenv("SLURM_PROCID"); task != nullptr && std::string_view(task) != "0")
    require_single_task("Only task 0 submits.");
  slurm::submit(slurm::read_submission(line), std::cout);
}

}  // namespace

Command submit_command() {
  return {.name = "submit",
          .operands = "[run|sweep] FILE [name=value ...] --array N",
          .summary = "Divide a run or a sweep over a SLURM array; sbatch's options go last, after --",
          .example = "curved_guide m_outer=1:4:100 --array 20 -- --time=2:00:00 --gres=gpu:1",
          .options = slurm::submit_options(),
          .run = submit_instrument,
          .passes_words_on = true,
          .takes = Operands::kInstrument};
}

}  // namespace psim
