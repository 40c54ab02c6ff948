// These functions take the rays of a CPU's batch through compiled code.
#pragma once

#include "kernels/compiled/link.hpp"
#include "lib/components/kernel.hpp"

namespace psim::compiled {

Kernel make_compiled_kernel(const kernel::CompiledLink& link, unsigned traits);

// Runs one of the instrument's own scripts for the ray, and returns its value.
template <class T>
bool run_own_script(int own_code, kernel::CompiledLink link, kernel::Ray<T>& ray, kernel::Cell* cells,
                    cpu::Context<T>& context);

}  // namespace psim::compiled
