#pragma once

#include <iosfwd>

#include "lib/runner/simulation.hpp"

namespace psim {

// `--trace-ray` prints this: the path of one source ray and its copies, traced on the CPU.
void print_ray(std::ostream& out, const Simulation& simulation, std::uint64_t ray);

}  // namespace psim
