#include "lib/cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "lib/data/text.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kLargestCount = std::numeric_limits<std::int64_t>::max();  // NeXus files hold int64.
constexpr std::uint64_t kMostThreads = 4096;
constexpr std::uint64_t kMostTrials = 1000000;
constexpr std::uint64_t kMostBlocks = std::numeric_limits<int>::max();  // CUDA sets this limit.

void set_shard(const OptionValue& value, Request& request) {
  const std::size_t slash = value.text.find('/');
  const auto number = [&](const std::string& text) {
    const double parsed = parse_number(text).value_or(-1);
    return parsed >= 0 && parsed <= kMostShards && parsed == std::floor(parsed) ? static_cast<int>(parsed)
                                                                                : -1;
  };
  const int index = number(value.text.substr(0, slash)), count = number(value.text.substr(slash + 1));
  if (index < 0 || index >= count) {
    value.refuse(
        fmt::format("expected I/N, such as 0/8, with I from 0 to N - 1 and N up to {}.", kMostShards));
  }
  request.run.shard = {static_cast<kernel::U32>(index), static_cast<kernel::U32>(count)};
}

// Reads 1% or 0.01, and returns a negative number if the text is neither.
double share_in(std::string_view text) {
  const double whole = text.ends_with('%') ? 100 : 1;
  return parse_number(text.substr(0, text.find_last_not_of("% ") + 1)).value_or(-1) / whole;
}

void set_roulette(const OptionValue& value, Request& request) {
  request.run.roulette = value.text == "off" ? 0 : share_in(value.text);
  if (!(request.run.roulette >= 0 && request.run.roulette <= 1))
    value.refuse("expected off, or a share of the typical weight up to 1, such as 1% or 0.01.");
}

void set_until(const OptionValue& value, Request& request) {
  const std::size_t colon = value.text.find(':');
  const double relative = share_in(std::string_view(value.text).substr(colon + 1));
  if (colon == 0 || colon == std::string::npos || relative <= 0 || relative >= 1)
    value.refuse("expected a monitor and a relative error, such as detector:1% or detector:0.01.");
  request.until = {value.text.substr(0, colon), relative};
}

void set_merit(const OptionValue& value, Request& request) {
  if (!request.merit.empty()) throw InputError("--maximize and --minimize are both given. Keep one.");
  if (value.text.empty()) value.refuse("expected an expression of monitors, such as sample/incident.");
  request.merit = value.text;
  request.maximizes = value.option == "maximize";
}

void add_data_folder(const OptionValue& value, Request& request) {
  if (value.text.empty()) value.refuse("expected the name of a folder.");
  request.run.data_path.push_back(value.text);
}

const Option& find_option(const Options& options, const OptionValue& value) {
  std::vector<std::string> names;
  for (const Option& option : options) {
    if (value.option == option.name || (!option.alias.empty() && value.option == option.alias)) return option;
    names.emplace_back(option.name);
  }
  value.refuse("there is no such option; `psim run --help` lists them." + did_you_mean(value.option, names));
}

}  // namespace

std::vector<std::string> Option::choices() const {
  if (value_name.find('|') == std::string_view::npos) return {};
  return split_at(value_name, '|');
}

const Options& instrument_options() {
  static const Options options = {
      {"ncount", "N", "Source rays, such as 1e10 (default 1e6)",
       [](const OptionValue& v, Request& r) { r.run.ncount = v.whole_number(1, kLargestCount); }, 'n'},
      {"seed", "N", "Fixes the random numbers (default 1)",
       [](const OptionValue& v, Request& r) { r.run.seed = v.whole_number(0, kLargestCount); }, 's'},
      {"output", "PATH", "The NeXus file to write (default: NAME.nxs)",
       [](const OptionValue& v, Request& r) { r.output = v.path(); }, 'o'},
      {"force", "", "Replace the output file if it exists",
       [](const OptionValue& v, Request& r) { r.force = v.flag(); }},
      {"allow-writing", "DIR", "Let the instrument file name outputs in this folder too; may be repeated",
       [](const OptionValue& v, Request& r) { r.allowed_folders.push_back(v.path()); }, 0, "", true},
      {"backend", "auto|cpu|gpu", "Where to trace (default auto)",
       [](const OptionValue& v, Request& r) {
         r.run.backend = v.one_of({Backend::kAuto, Backend::kCpu, Backend::kGpu});
       }},
      {"mode", "auto|fused|funnel", "Trace the chain in one section, or in several (default auto)",
       [](const OptionValue& v, Request& r) {
         r.run.mode = v.one_of({Mode::kAuto, Mode::kFused, Mode::kFunnel});
       }},
      {"precision", "double|single", "Of the rays; sums are always double (default double)",
       [](const OptionValue& v, Request& r) {
         r.run.precision = v.one_of({Precision::kDouble, Precision::kSingle});
       }},
      {"threads", "N", "CPU threads (default auto: one a core)",
       [](const OptionValue& v, Request& r) { r.run.threads = static_cast<int>(v.size(kMostThreads)); }},
      {"gpus", "LIST", "One worker on each of these cards, such as 0,1 (default: all)",
       [](const OptionValue& v, Request& r) { r.run.gpus = v.list_of_indices(); }},
      {"numgangs", "N", "GPU blocks per launch (default auto)",
       [](const OptionValue& v, Request& r) { r.run.numgangs = static_cast<int>(v.size(kMostBlocks)); }},
      {"vecsize", "N", "GPU threads per block (default auto)",
       [](const OptionValue& v, Request& r) {
         r.run.vecsize = static_cast<int>(v.size(kMostThreadsPerBlock));
       }},
      {"innerloop", "N", "Rays per batch (default auto)",
       [](const OptionValue& v, Request& r) { r.run.innerloop = v.size(kLargestCount); }, 0, "gpu_innerloop"},
      {"gravity", "", "Let rays fall; --no-gravity does not (default: as the file says)",
       [](const OptionValue& v, Request& r) { r.run.gravity = v.flag(); }, 'g'},
      {"aim", "LIST", "Learn which rays matter to these monitors, and spend the time on them",
       [](const OptionValue& v, Request& r) {
         r.aims_at_merit = false;
         r.run.aim = v.text.empty() || v.text == "off" ? std::vector<std::string>{} : split_at(v.text, ',');
       }},
      {"split", "auto|off", "auto sets every split for the least work to a given error (default off)",
       [](const OptionValue& v, Request& r) {
         r.run.split_auto = v.index_among({"auto", "off"}) == 0;
       }},
      {"roulette", "SHARE",
       "Russian roulette for rays below this share of the typical weight, such as 1% (default off)",
       set_roulette},
      {"data-path", "DIR", "A folder with data files; may be repeated", add_data_folder, 0, "", true},
      {"include", "DIR", "A folder with .comp files; may be repeated",
       [](const OptionValue& v, Request& r) { r.types.folders.push_back(v.path()); }, 'I', "", true},
      {"particle", "KIND", "neutron or xray (default: as the file says or shows)",
       [](const OptionValue& v, Request& r) {
         r.types.particle = v.one_of({Particle::kNeutron, Particle::kXray});
       }},
      {"use-comp", "LIST",
       "Compile McStas's or McXtrace's own code for these built-in types, such as Guide,Slit, or for all",
       [](const OptionValue& v, Request& r) {
         for (const std::string& name : split_at(v.text, ',')) r.types.use_comp.push_back(name);
       },
       0, "", true},
      {"scripts-only", "", "Refuse whatever needs a C compiler",
       [](const OptionValue& v, Request& r) { r.types.scripts_only = v.flag(); }},
      {"shard", "I/N", "Do every Nth block of rays, or point of a sweep, from number I (from 0)", set_shard},
      {"resume", "", "Continue the output file if there is one, also to a larger ncount",
       [](const OptionValue& v, Request& r) { r.resume = v.flag(); }},
      {"checkpoint", "TIME", "How often to save a file that can be resumed (default 5min)",
       [](const OptionValue& v, Request& r) { r.checkpoint_seconds = v.seconds(); }},
      {"until", "MONITOR:ERROR", "Stop before ncount at this relative error, such as psd:1%", set_until},
      {"max-time", "TIME", "Stop after this time, such as 2h or 1:30:00, with exit status 75",
       [](const OptionValue& v, Request& r) { r.max_seconds = v.seconds(); }},
      {"json", "", "Print JSON, alone on standard output",
       [](const OptionValue& v, Request& r) { r.json = v.flag(); }},
      {"losses", "", "Report the rays and intensity entering each component",
       [](const OptionValue& v, Request& r) { r.run.losses = v.flag(); }},
      {"trace-ray", "N", "Print the path of source ray N, counted from 0, and write no file",
       [](const OptionValue& v, Request& r) { r.trace_ray = v.whole_number(0, kLargestCount); }},
  };
  return options;
}

const Options& sweep_options() {
  static const Options options = [] {
    Options all = {
        {"points", "TABLE", "A CSV file with a column for each parameter and a line for each point",
         [](const OptionValue& v, Request& r) { r.points_table = v.path(); }},
        {"together", "", "Move the swept parameters together along one line, in place of a grid",
         [](const OptionValue& v, Request& r) { r.moves_together = v.flag(); }},
        {"point", "K", "Run only point K, counted from 0",
         [](const OptionValue& v, Request& r) { r.point = v.whole_number(0, kLargestCount); }},
        {"common-random", "", "Give all points the same random numbers, for smooth curves",
         [](const OptionValue& v, Request& r) { r.run.common_random = v.flag(); }},
    };
    for (const Option& option : without(instrument_options(), {"trace-ray"})) all.push_back(option);
    return all;
  }();
  return options;
}

const Options& optimize_options() {
  static const Options options = [] {
    Options all = {
        {"maximize", "EXPRESSION", "The figure of merit, from monitors, parameters and variables", set_merit},
        {"minimize", "EXPRESSION", "The same, where less is better", set_merit},
        {"subject-to", "CONDITION", "A condition on parameters, variables or monitors; may be repeated",
         [](const OptionValue& v, Request& r) { r.conditions.push_back(v.text); }, 0, "", true},
        {"max-ncount", "N", "The most rays for one run (default 4096 times the ncount)",
         [](const OptionValue& v, Request& r) { r.max_ncount = v.whole_number(1, kLargestCount); }},
        {"trials", "N", "The most runs to try (default: until the search has settled)",
         [](const OptionValue& v, Request& r) {
           r.trials = static_cast<int>(v.whole_number(1, kMostTrials));
         }},
    };
    for (const Option& option : without(instrument_options(), {"trace-ray", "shard", "until"}))
      all.push_back(option);
    return all;
  }();
  return options;
}

Option run_option(std::string_view name, std::string_view help) {
  Option option = find_option(instrument_options(), {std::string(name)});
  if (!help.empty()) option.help = help;
  return option;
}

Options without(Options options, std::initializer_list<std::string_view> names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return options;
}

void apply_options(const Options& options, const std::vector<OptionValue>& values, Request& request) {
  std::set<std::string_view> seen;
  for (const OptionValue& value : values) {
    const Option& option = find_option(options, value);
    if (!seen.insert(option.name).second && !option.repeatable) {
      throw InputError(value.where, fmt::format("the option '{}' is given twice. Keep one.", option.name));
    }
    option.apply(value, request);
  }
}

}  // namespace psim
