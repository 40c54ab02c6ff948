// One table of options serves the command line, --help and an instrument's [run].
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cli/option_value.hpp"
#include "lib/formats/comp/search.hpp"
#include "lib/runner/request.hpp"

namespace psim {

// These are the options of `psim submit`.
struct ArrayRequest {
  std::uint64_t tasks = 0;
  std::uint64_t most_at_once = 0;  // Zero means no limit.
  std::vector<std::string> merge_sbatch;
  bool dry_run = false;
};

// These are the options of `psim plot` and `psim view`.
struct PageRequest {
  std::vector<std::string> monitors;  // An empty list means all monitors.
  std::uint64_t most_bins = 1000000;
  std::uint64_t rays = 40;
  std::string goal;
};

// These are the options of `psim export`, which also takes PageRequest::monitors.
struct ExportRequest {
  enum class Format { kNexus, kMcCode, kMcCodeH5, kCsv };

  Format format = Format::kNexus;
  std::optional<double> counting_seconds;
};

// These are the options of `psim mcrun` that no other command has.
struct McRunRequest {
  std::string folder, folder_prefix, folder_suffix, parameter_file, table_file, seeds, configuration_item,
      machines;
  std::vector<std::string> definitions;  // These are macros, as NAME or NAME=VALUE.
  std::uint64_t points = 0;
  int processes = 0;
  bool has_seed = false, is_list = false, is_grid = false, is_nexus = false, needs_definition = false;
  bool writes_files = true, traces = true;
  bool prints_info = false, prints_parameters = false, prints_version = false;

  bool optimizes = false;
  std::string merit_monitor;
  std::optional<double> tolerance;
};

// A Request holds all that the options ask for.
struct Request : RunRequest {
  TypeSearch types;
  ArrayRequest array;
  PageRequest page;
  ExportRequest exported;
  McRunRequest mcrun;
  bool json = false;
  bool markdown = false;
  std::optional<std::uint64_t> trace_ray;
  std::string points_table;
  bool moves_together = false;         // The swept parameters then make a line, and not a grid.
  std::optional<std::uint64_t> seeds;  // Only `psim validate` has this option.
};

struct Option {
  std::string_view name;
  std::string_view
      value_name;  // This is empty for a flag, which --no-NAME turns off unless its name starts so.
  std::string_view help;
  void (*apply)(const OptionValue&, Request&);
  char letter = 0;
  std::string_view alias;
  bool repeatable = false;

  bool is_flag() const { return value_name.empty(); }
  // Returns the words of a value_name such as "auto|cpu|gpu", or nothing if it has no '|'.
  std::vector<std::string> choices() const;
};

using Options = std::vector<Option>;

// These options are for the commands that take an instrument, and are also the keys of [run].
const Options& instrument_options();
const Options& sweep_options();
const Options& optimize_options();

// Returns one of instrument_options(), with another help text if one is given.
Option run_option(std::string_view name, std::string_view help = {});

Options without(Options options, std::initializer_list<std::string_view> names);

// Throws an InputError for an option that is unknown, has a wrong value, or is among `values` twice
// and not repeatable.
void apply_options(const Options& options, const std::vector<OptionValue>& values, Request& request);

}  // namespace psim
