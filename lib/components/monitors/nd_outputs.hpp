#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

// These say what a Monitor_nD records where, and mostly become members of kernel::MonitorND.
struct Outputs {
  kernel::Signal<double> signal{};
  kernel::EventList events{0, kernel::kNone, kernel::kNone, kernel::kNone, 0, kernel::kNone, 0};
  std::vector<kernel::Variable<double>> variables;
  bool joint = false;
  bool reads_weight = false;  // What a ray records is not simply in proportion to its weight.
  bool needs_ncount = false;  // Something is recorded that cannot be rescaled to another number of rays.

  // Returns the traits that a kernel takes on with these outputs.
  unsigned traits() const {
    return (reads_weight ? kernel::kNonlinear : 0U) | (needs_ncount ? kernel::kNeedsNcount : 0U);
  }
};

// Adds the outputs to the chain in the order in which McStas reports them, with the list first.
Outputs add_outputs(Arguments& arguments, const Options& options, const Geometry& geometry);

}  // namespace psim::nd
