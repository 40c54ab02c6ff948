// The options of the commands. One table serves the command line, --help and an instrument's [run].
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cli/option_value.hpp"
#include "lib/runner/request.hpp"

namespace psim {

// Of `psim submit`.
struct ArrayRequest {
  std::uint64_t tasks = 0;
  std::uint64_t most_at_once = 0;  // 0 for no limit
  std::vector<std::string> merge_sbatch;
  bool dry_run = false;
};

// Of `psim plot` and `psim view`.
struct PageRequest {
  std::vector<std::string> monitors;  // none for all
  std::uint64_t most_bins = 1000000;
  std::uint64_t rays = 40;
};

// What the options ask for.
struct Request : RunRequest {
  ArrayRequest array;
  PageRequest page;
  bool json = false;
  bool markdown = false;
  std::optional<std::uint64_t> trace_ray;
  std::string points_table;
  std::optional<std::uint64_t> seeds;  // of `psim validate`
};

struct Option {
  std::string_view name;
  std::string_view value_name;  // none for a flag, which --no-NAME turns off
  std::string_view help;
  void (*apply)(const OptionValue&, Request&);
  char letter = 0;
  std::string_view alias;
  bool repeatable = false;

  bool is_flag() const { return value_name.empty(); }
  // The words of a value_name such as "auto|cpu|gpu"; none for any other.
  std::vector<std::string> choices() const;
};

using Options = std::vector<Option>;

// Of the commands that take an instrument, and so of [run].
const Options& instrument_options();
const Options& sweep_options();
const Options& optimize_options();

// One of instrument_options(), perhaps with another explanation.
Option run_option(std::string_view name, std::string_view help = {});

// Less those that are named.
Options without(Options options, std::initializer_list<std::string_view> names);

// Throws an InputError for an option that is unknown, has a wrong value, or is among `values` twice
// and not repeatable.
void apply_options(const Options& options, const std::vector<OptionValue>& values, Request& request);

}  // namespace psim
