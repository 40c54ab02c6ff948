// With `by_history`, a monitor has a further output for each of kernels/volumes/history.hpp's histories.
#pragma once

#include <string>
#include <vector>

#include "lib/components/arguments.hpp"

namespace psim::volumes {

// A volume of these materials holds nothing.
bool is_empty_material(std::string_view name);

// Returns whether the component has `by_history`, and it is set.
bool is_divided_by_history(const Arguments& arguments);

// Returns the histories' names, by their numbers. They are the same for all values of the instrument's
// parameters, so that every point of a sweep has the same outputs.
std::vector<std::string> history_names(BuildContext& context);

// Returns the history of a ray that scatters once, in this volume.
int history_of_volume(const Arguments& arguments);

// Returns the ray's cell for its history, or -1 if no monitor asks for it.
int history_cell(Arguments& arguments);

// Adds the outputs that follow the last one so far.
void add_history_outputs(Arguments& arguments);

}  // namespace psim::volumes
