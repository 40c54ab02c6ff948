// The environment says how this process was started: by hand, by mpirun or by srun.
#pragma once

#include <string_view>

namespace psim {

struct Launch {
  long tasks = 1;                 // At least this many tasks were started.
  bool hides_size = false;        // Only MPI can tell whether there are more tasks.
  bool offers_mpi = false;        // Unless this is set, starting MPI is slow or aborts.
  bool is_behind_script = false;  // srun's task is another program, which may run psim many times.
  bool lacks_terminal = false;    // psim is behind a script in an interactive step, but not in task 0.

  // The commands of an interactive step, as in `srun --pty bash`, are lone processes.
  static Launch of_this_process();

  bool may_have_other_ranks() const { return tasks > 1 || hides_size; }
};

// Returns whether $PSIM_NO_MPI says that each process is to work alone.
bool mpi_is_switched_off();

// Commands without MPI call this. It throws an InputError if mpirun or srun started several tasks.
void require_single_task(std::string_view advice);

}  // namespace psim
