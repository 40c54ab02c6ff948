#pragma once

namespace psim {

// Throws an InputError if mpirun or srun started this process as one of several.
void require_single_task();

}  // namespace psim
