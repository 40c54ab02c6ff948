// An Axis is one variable of a Monitor_nD, with its name and limits settled.
#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

struct Axis {
  AxisLayout layout;
  kernel::Variable<double> variable;  // The variable is in no histogram or list yet.
  // The power is 1 for a value that goes as p, and so falls with ncount. It is absent for any other
  // dependence on p.
  std::optional<double> power_of_weight = 0;
  bool has_default_limits = true;  // The limits are the defaults, and no pilot run has changed them.
  VariableRequest request{};

  bool depends_on_ncount() const { return power_of_weight != 0; }
};

// Fills in only the names and the reading, which is all that a signal needs.
Axis read_variable(const Arguments& arguments, const VariableRequest& request);

// A variable that is not binned is only a column of a list, and needs no pilot run.
Axis read_axis(Arguments& arguments, const VariableRequest& request, bool is_binned, const Options& options,
               const Geometry& geometry);

}  // namespace psim::nd
