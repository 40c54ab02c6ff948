#include "lib/slurm/submit.hpp"

#include <iostream>

#include "apps/commands.hpp"

namespace psim {
namespace {

void submit_instrument(const CommandLine& line) { slurm::submit(slurm::read_submission(line), std::cout); }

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
