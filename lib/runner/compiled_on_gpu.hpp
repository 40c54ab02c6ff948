// These functions decide which compiled components a GPU runs.
#pragma once

#include <string>

#include "lib/runner/hardware.hpp"
#include "lib/runner/simulation.hpp"

namespace psim {

// Gives each compiled link its CUDA source, or the reason why it must stay on the CPU.
void write_device_code(Chain& chain);

// Traces the survey's rays on the card and on the CPU. Components that fail this trial are moved to the CPU.
void try_on_gpu(Simulation& simulation, Hardware& hardware);

}  // namespace psim
