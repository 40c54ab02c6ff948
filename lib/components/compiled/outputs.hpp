// A compiled component keeps its own sums. psim learns of them only by running its SAVE section, which passes
// them to DETECTOR_OUT.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "lib/components/compiled/image.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim::compiled {

using Limits = std::array<std::pair<double, double>, 2>;

struct Output {
  int component = 0;
  std::string key;  // This tells the output from the component's others.
  MonitorLayout layout;
  bool lacks_errors = false;   // The component gives no squares of the weights, or no counts.
  bool is_mean = false;        // The values stay the same when the rays are doubled.
  bool is_in_finally = false;  // The component gives the output in FINALLY, and not in SAVE.
  int weight_column = -1;      // An event list has its rays' weights in this column.
};

// Returns what one call of DETECTOR_OUT says of its output. `earlier` are the outputs so far.
Output output_from(const psim_output& made, int component, const std::string& component_name,
                   const std::string& key, const std::vector<Output>& earlier);

// A reading holds an output's values at one moment. An event list has one bin, with the sums of its rows.
struct Reading {
  Limits limits{};
  std::vector<double> rays, weights, squares;

  void take(const psim_output& made);
  // Adds the list's rows from this one on.
  void add_rows(const psim_output& made, long first_row, int weight_column);
};

// Runs one of a component's sections, and passes on each output with its key.
using OutputVisitor = std::function<void(const std::string& key, const psim_output&)>;
void visit_outputs(Image& image, int component, bool with_finally, const OutputVisitor& visit);

std::string key_of(const psim_output& made);

}  // namespace psim::compiled
