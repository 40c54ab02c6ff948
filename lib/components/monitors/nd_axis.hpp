// One variable of a Monitor_nD, with its name and limits settled.
#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

struct Axis {
  AxisLayout layout;
  kernel::Variable<double> variable;  // in no histogram or list yet
};

// Only the names and the reading, which is all that a signal needs.
Axis read_variable(const Arguments& arguments, const VariableRequest& request);

// A variable that is not binned is only a column of a list, and needs no pilot run.
Axis read_axis(Arguments& arguments, const VariableRequest& request, bool is_binned, const Options& options,
               const Geometry& geometry);

}  // namespace psim::nd
