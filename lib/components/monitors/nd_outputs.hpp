// The histograms and the event list of one Monitor_nD.
#pragma once

#include "kernels/monitors/monitor_nd.hpp"
#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

// What is recorded where, mostly as members of kernel::MonitorND.
struct Outputs {
  kernel::Signal<double> signal{};
  kernel::EventList events{0, kernel::kNone, kernel::kNone, kernel::kNone, 0};
  std::vector<kernel::Variable<double>> variables;
  bool joint = false;
  bool reads_weight = false;  // so that a ray of twice the weight is not just recorded twice as strongly
  bool needs_ncount = false;  // it records something that cannot be rescaled to another number of rays
};

// Adds them to the chain in the order in which McStas reports them: the list first.
Outputs add_outputs(Arguments& arguments, const Options& options, const Geometry& geometry);

}  // namespace psim::nd
