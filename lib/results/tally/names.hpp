// These functions check the names of the output's groups and fields, since NeXus and its readers reserve
// some.
#pragma once

#include <string>

namespace psim {

// Returns "" if the name will do, and otherwise the reason and a name to use instead.
std::string monitor_name_problem(const std::string& name);

// Does the same for an axis, or a column of an event list.
std::string axis_name_problem(const std::string& name);

// Returns sweep_PARAMETER, or a name like it that an axis may have.
std::string sweep_axis_name(const std::string& parameter);

// Returns the name itself or, if NeXus does not allow it even for a component or a parameter, one like it.
std::string as_nexus_name(const std::string& name);

}  // namespace psim
