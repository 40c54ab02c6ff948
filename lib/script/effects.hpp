#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/script/code.hpp"
#include "lib/script/program.hpp"

namespace psim::script {

// What a per-ray script, with all the functions that it calls, may do.
struct Effects {
  kernel::U32 reads = 0, writes = 0;         // ray cells. Whatever is written also counts as read
  std::set<int> uservars, uservars_written;  // likewise, by cell
  bool takes_local_address = false;
  bool inspects_weight = false;
  bool draws = false;
  bool reads_run = false;  // ncount, which an engine supplies
  bool prints = false;
  bool exits = false;
  bool is_recursive = false;
  int stack_cells = 0;     // at most so many, in all frames, can be reached by pointers
  int most_variables = 0;  // the other slots, in the function that has most
  std::string needs_cpu;
  std::vector<int> functions;  // each after those that it calls, but for recursion
};

// The slots that a pointer can reach, and their numbers when packed together.
std::map<int, int> addressable_frame(const Function& function);

// Throws for what no per-ray script may do.
Effects effects_of(const Program::Contents& contents, const Function& script);

}  // namespace psim::script
