#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/script/code.hpp"
#include "lib/script/program.hpp"

namespace psim::script {

// Effects lists what a per-ray script, with all the functions that it calls, may do.
struct Effects {
  kernel::U32 reads = 0, writes = 0;  // These are masks of ray cells. A written cell also counts as read.
  std::set<int> uservars, uservars_written;  // These hold the uservars' cells, by the same rule.
  bool takes_local_address = false;
  bool inspects_weight = false;
  bool draws = false;
  bool reads_run = false;  // The script reads the ncount, which an engine supplies.
  bool prints = false;
  bool exits = false;
  bool is_recursive = false;
  int stack_cells = 0;     // Pointers can reach at most this many cells in all frames.
  int most_variables = 0;  // No function has more slots than this that pointers cannot reach.
  std::string needs_cpu;
  std::vector<int> functions;  // Each comes after those that it calls, except in a recursion.
};

// Maps the slots that a pointer can reach to their numbers when they are packed together.
std::map<int, int> addressable_frame(const Function& function);

// Throws if the script does something that no per-ray script may do.
Effects effects_of(const Program::Contents& contents, const Function& script);

}  // namespace psim::script
