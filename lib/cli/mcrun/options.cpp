#include "lib/cli/mcrun/options.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <limits>

#include "lib/data/text.hpp"
#include "lib/results/sweep.hpp"

namespace psim::mcrun {
namespace {

constexpr std::uint64_t kLargestSeed = std::numeric_limits<std::int64_t>::max();

void ignore(const OptionValue& /*value*/, Request& /*request*/) {}

template <bool McRunRequest::*Flag, bool Value = true>
void set_flag(const OptionValue& value, Request& request) {
  request.mcrun.*Flag = value.flag() == Value;
}

template <std::string McRunRequest::*Text>
void set_text(const OptionValue& value, Request& request) {
  request.mcrun.*Text = value.path();
}

// mcrun takes any number as a count, and drops its fraction.
void set_ncount(const OptionValue& value, Request& request) {
  const double count = parse_number(value.text).value_or(-1);
  if (count >= 0 && count < 1) {
    request.mcrun.traces = false;
  } else {
    request.run.ncount = count > 0 && count != std::floor(count) ? static_cast<std::uint64_t>(count)
                                                                 : value.whole_number(0, kLargestSeed);
  }
}

void set_seed(const OptionValue& value, Request& request) {
  request.mcrun.has_seed = true;
  request.run.seed = seed_in(value);
}

void set_format(const OptionValue& value, Request& request) {
  request.mcrun.is_nexus = boost::iequals(value.text, "NeXus");
  if (!request.mcrun.is_nexus && !boost::iequals(value.text, "McCode") &&
      !boost::iequals(value.text, "McStas"))
    value.refuse("expected McCode or NeXus.");
}

void set_tolerance(const OptionValue& value, Request& request) {
  request.mcrun.tolerance = parse_number(value.text);
  if (!(request.mcrun.tolerance > 0)) value.refuse("expected a number above 0.");
}

void add_definitions(const OptionValue& value, Request& request) {
  for (const std::string& word : split_at(value.text, ' ')) {
    if (!word.empty()) request.mcrun.definitions.push_back(word.starts_with("-D") ? word.substr(2) : word);
  }
}

Options run_options() {
  using M = McRunRequest;
  return {
      {"ncount", "N", "Source rays (default 1e6); 0 only checks the instrument", set_ncount, 'n'},
      {"seed", "N", "Fixes the random numbers (default: a new seed for each run)", set_seed, 's'},
      {"dir", "DIR", "The folder to make (default: NAME_DATE_TIME)", set_text<&M::folder>, 'd'},
      {"dirprefix", "TEXT", "Name the folder TEXT_DATE_TIME", set_text<&M::folder_prefix>},
      {"dirsuffix", "TEXT", "Name the folder NAME_TEXT", set_text<&M::folder_suffix>},
      {"gravitation", "", "Let rays fall", run_option("gravity").apply, 'g', "gravity"},
      {"yes", "", "Take the defaults of the parameters, as psim always does", ignore, 'y'},
      run_option("include"),
      {"param", "PATH", "A file that sets parameters, as name=value", set_text<&M::parameter_file>, 'p'},
      {"format", "McCode|NeXus", "Write text files, or mccode.h5 (default McCode)", set_format},
      {"IDF", "", "Insist that mccode.h5 gets an instrument definition for Mantid",
       set_flag<&M::needs_definition>},
      {"no-output-files", "", "Only print the totals", set_flag<&M::writes_files, false>},
      {"info", "", "Describe the instrument, and do not run it", set_flag<&M::prints_info>, 'i'},
      {"list-parameters", "", "List the parameters, and do not run it", set_flag<&M::prints_parameters>},
      {"showcfg", "bindir|libdir|resourcedir|tooldir", "Print the path of this folder",
       set_text<&M::configuration_item>},
      {"version", "", "Print the version of McStas that psim stands in for", set_flag<&M::prints_version>},
  };
}

Options scan_options() {
  using M = McRunRequest;
  return {
      {"numpoints", "N", "Scan each name=first,last in so many steps",
       [](const OptionValue& v, Request& r) { r.mcrun.points = v.whole_number(2, kMostPoints); }, 'N'},
      {"list", "", "Scan each name=a,b,c through its values", set_flag<&M::is_list>, 'L'},
      {"multi", "", "Scan a grid, in place of a line", set_flag<&M::is_grid>, 'M'},
      {"seeds", "LIST", "Scan the seed, as if it were a parameter", set_text<&M::seeds>},
      {"optimise-file", "PATH", "Write a scan's totals here (default: mccode.dat in the folder)",
       set_text<&M::table_file>},
      {"optimize", "", "Search each name=low,high or name=low,guess,high for the most intensity",
       set_flag<&M::optimizes>},
      {"optimize-monitor", "NAME", "Look at this monitor, in place of the sum of all",
       set_text<&M::merit_monitor>},
      {"optimize-eval", "EXPRESSION", "The merit of a monitor d, such as d.intensity/d.dX",
       [](const OptionValue& v, Request& r) { r.merit = v.text; }},
      {"optimize-minimize", "", "Seek the least merit",
       [](const OptionValue& v, Request& r) { r.maximizes = !v.flag(); }},
      {"optimize-maxiter", "N", "The most runs to try (default 50, and 50 for each free parameter)",
       [](const OptionValue& v, Request& r) { r.trials = static_cast<int>(v.whole_number(1, kMostPoints)); }},
      {"optimize-tol", "SHARE", "Stop at steps of this share of each range (default 1e-4)", set_tolerance},
      {"optimize-method", "NAME", "No effect: psim has one method", ignore},
  };
}

Options hardware_options() {
  return {
      {"mpi", "N", "Use so many cores, or auto for all",
       [](const OptionValue& v, Request& r) { r.mcrun.processes = static_cast<int>(v.size(kMostShards)); }},
      {"machines", "PATH", "Start the processes of --mpi with mpirun, on the hosts in this file",
       set_text<&McRunRequest::machines>},
      {"openacc", "", "No effect: psim uses a GPU if there is one", ignore},
      {"funnel", "", "No effect: psim divides the instrument where that gains", ignore},
      run_option("numgangs"),
      run_option("vecsize"),
      run_option("innerloop"),
      run_option("backend"),
      run_option("precision"),
      run_option("particle"),
      run_option("use-comp"),
      run_option("data-path"),
      run_option("allow-writing"),
  };
}

Options compiler_options() {
  constexpr const char* kNeedless = "No effect";
  return {
      {"D1", "MACRO", "Define a macro for the instrument's C, as NAME or NAME=VALUE", add_definitions},
      {"D2", "MACRO", "The same", add_definitions},
      {"D3", "MACRO", "The same", add_definitions},
      {"c-lint", "", "Only check the instrument", set_flag<&McRunRequest::traces, false>, 'C'},
      {"force-compile", "", kNeedless, ignore, 'c'},
      {"cogen", "NAME", kNeedless, ignore},
      {"no-cflags", "", kNeedless, ignore},
      {"no-main", "", kNeedless, ignore},
      {"no-trace", "", kNeedless, ignore},
      {"embed", "", kNeedless, ignore},
      {"verbose", "", kNeedless, ignore},
      {"bufsiz", "N", "No effect: lists may have any length", ignore},
  };
}

}  // namespace

std::uint64_t seed_in(const OptionValue& value) {
  if (!value.text.starts_with('-')) return value.whole_number(0, kLargestSeed);
  return kLargestSeed - OptionValue{value.option, value.text.substr(1)}.whole_number(0, kLargestSeed);
}

// As in mcrun, the last of an option's values wins.
const Options& options() {
  static const Options all = [] {
    Options joined;
    for (const Options& part : {run_options(), scan_options(), hardware_options(), compiler_options()})
      joined.insert(joined.end(), part.begin(), part.end());
    for (Option& option : joined) option.repeatable = true;
    return joined;
  }();
  return all;
}

}  // namespace psim::mcrun
