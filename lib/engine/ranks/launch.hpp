// What the environment says of how this process was started: by hand, by mpirun or by srun.
#pragma once

#include <string_view>

namespace psim {

struct Launch {
  long tasks = 1;                 // at least so many were started
  bool hides_size = false;        // only MPI can tell whether there are more
  bool offers_mpi = false;        // anywhere else, starting MPI is slow or aborts
  bool is_behind_script = false;  // srun's task is another program, which may run psim many times
  bool lacks_terminal = false;    // it is behind a script in an interactive step, but not in task 0

  // The commands of an interactive step, as in `srun --pty bash`, are lone processes.
  static Launch of_this_process();

  bool may_have_company() const { return tasks > 1 || hides_size; }
};

// Whether $PSIM_NO_MPI says that each process is to work alone.
bool mpi_is_switched_off();

// For commands that use no MPI. Throws an InputError if mpirun or srun started this process as one of
// several.
void require_single_task(std::string_view advice);

}  // namespace psim
