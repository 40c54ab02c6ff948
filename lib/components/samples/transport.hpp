// The parameters that say how rays are taken through a sample.
#pragma once

#include "kernels/samples/transport.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Those of the shape, p_interact with this default, and order.
ParameterTypes transport_parameters(double p_interact);

kernel::Transport<double> read_transport(const Arguments& arguments);

// In 1/m, for so many barns in each cell of so many cubic angstroms.
constexpr double macroscopic_cross_section(double barns, double cell_volume) {
  return 100 * barns / cell_volume;
}

}  // namespace psim
