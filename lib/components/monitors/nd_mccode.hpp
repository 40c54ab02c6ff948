// These functions give the file names and headers that a Monitor_nD has in McStas's formats.
#pragma once

#include "lib/components/monitors/nd_geometry.hpp"

namespace psim::nd {

// Returns the name that the user gives, or else the component's with the time in seconds.
std::string file_stem(const Arguments& arguments, const Options& options);
std::string list_file(std::string stem, const McCodeHeader& header);

// The layout's columns follow the options' variables, less the ray's number.
McCodeHeader list_header(const Arguments& arguments, const Options& options, Shape shape,
                         const MonitorLayout& list);
// A histogram has none, one or two of the options' variables.
McCodeHeader histogram_header(const Arguments& arguments, const Options& options, Shape shape,
                              const std::vector<VariableRequest>& variables, const MonitorLayout& histogram);

}  // namespace psim::nd
