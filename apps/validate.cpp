#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/report/text_table.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/cli/validate/report.hpp"
#include "lib/engine/ranks/launch.hpp"

namespace psim {
namespace {

// Returns the options of `run`, less those that concern one run's output or change its physics.
Options validate_options() {
  Options options =
      without(instrument_options(), {"output", "force", "allow-writing", "gravity", "losses", "trace-ray",
                                     "shard", "resume", "checkpoint", "until", "max-time"});
  options.push_back({"seeds", "S", "For a table of totals, take the mean of so many runs (default 4)",
                     [](const OptionValue& v, Request& r) { r.seeds = v.whole_number(1, kMostSeeds); }});
  return options;
}

void validate_suite(const CommandLine& line) {
  require_single_task("Start one task: it uses all the cores and GPUs that it is given.");
  Request request;
  apply_options(validate_options(), line.options, request);
  if (line.operands.empty())
    throw InputError("no suite is given. Name its .toml file, or one of psim's, such as analytic.");
  const Suite suite = read_suite(find_named_file(kSuites, line.operands.front()));
  std::vector<script::Source> patterns;
  for (std::size_t i = 1; i < line.operands.size(); ++i)
    patterns.push_back({line.operands[i], {line.operands[0]}});
  std::vector<Case> cases = select_cases(suite.cases, patterns);
  for (Case& one : cases) {
    if (!one.table_totals.empty()) one.seeds = request.seeds.value_or(one.seeds);
  }
  std::vector<OptionValue> of_runs = line.options;
  std::erase_if(of_runs, [](const OptionValue& given) { return given.option == "seeds"; });

  Runner runner;
  std::vector<CaseResult> results;
  for (const Case& one : cases) {
    results.push_back(run_case(runner, one, of_runs, suite.false_alarm_per_case()));
    std::cerr << fmt::format("psim: {}/{} {}: {}\n", results.size(), cases.size(), printable(one.name),
                             name_of(results.back().verdict));
  }
  std::cout << (request.json ? validation_json(results) : validation_text(results)) << std::flush;

  const auto bad = std::ranges::find(results, Verdict::kBadInput, &CaseResult::verdict);
  if (bad != results.end()) throw InputError(fmt::format("case '{}': {}", bad->name, bad->message));
  if (!suite_passes(results)) throw RunError("the suite does not pass.");
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .operands = "SUITE [CASE ...]",
          .summary = "Compare instruments with their references",
          .example = "analytic --precision single",
          .options = validate_options(),
          .run = validate_suite,
          .takes = Operands::kSuite};
}

}  // namespace psim
