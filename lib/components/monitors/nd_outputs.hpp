// The histograms and the event list of one Monitor_nD.
#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

// The members of kernel::MonitorND that say what is recorded where.
struct Outputs {
  kernel::Signal<double> signal{};
  kernel::EventList events{0, kernel::kNone, kernel::kNone, kernel::kNone, 0};
  std::vector<kernel::Variable<double>> variables;
  bool joint = false;
};

// Adds them to the chain in the order in which McStas reports them: the list first.
Outputs add_outputs(Arguments& arguments, const Options& options, const Geometry& geometry);

}  // namespace psim::nd
