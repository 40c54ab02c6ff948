// These functions let per-ray scripts run on the GPU.
#pragma once

#include <string>
#include <vector>

#include "kernels/script/environment.hpp"
#include "lib/script/program.hpp"

namespace psim::script {

// Returns CUDA source, with its own #include lines, that defines in namespace psim::kernel for each entry E
//
//   template <class T, class Context>
//   bool script_E(Ray<T>& ray, Cell* uservars, const Context& context, const ScriptEnvironment& environment,
//                 int bindings)
//
// Context is like Surroundings<T>. After a fault the script posts to the mailbox, absorbs the ray and returns
// false. The text does not depend on the value of any parameter or binding. No entry may need the CPU.
std::string cuda_source(const Program& program, const std::vector<int>& entries);

// Returns the stack that a thread needs for these entries, which is 0 unless there is recursion.
std::size_t cuda_stack_bytes(const Program& program, const std::vector<int>& entries);

// Prints the mailbox's records to standard error, then throws RunError if it holds a fault.
void deliver(const Program& program, const kernel::ScriptMailbox& mailbox);

}  // namespace psim::script
