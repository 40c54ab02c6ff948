#include "lib/cli/validate/run_case.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/cli/invocation.hpp"
#include "lib/cli/validate/expectations.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/formats/mcstas/export_names.hpp"

namespace psim {
namespace {

// Returns the command line with which `psim run` would run the case.
CommandLine command_line_for(const Case& one, const std::vector<OptionValue>& options) {
  CommandLine line;
  // With its "./", a path that holds '=' is not taken for a parameter.
  const bool is_bare = one.instrument.find('=') < one.instrument.find('/');
  line.operands.push_back(is_bare ? "./" + one.instrument : one.instrument);
  line.operands.insert(line.operands.end(), one.assignments.begin(), one.assignments.end());
  line.options = options;
  for (const OptionValue& own : one.options) {
    if (std::ranges::count(options, own.option, &OptionValue::option) == 0) line.options.push_back(own);
  }
  return line;
}

std::vector<std::string> types_missing_from(const Instrument& instrument) {
  std::set<std::string> missing;
  for (const ComponentSpec& component : instrument.components) {
    if (catalogue_of(instrument).find(component.type) == nullptr) missing.insert(component.type);
  }
  return {missing.begin(), missing.end()};
}

// The export adds a '_' to a name that is one of McStas's keywords.
std::string name_before_export(const std::string& name) {
  const std::string stem = name.substr(0, name.size() - 1);
  return name.ends_with('_') && exporter::is_mcstas_keyword(stem) ? stem : name;
}

// Returns the output's index among the plan's monitors.
std::optional<std::size_t> find_output(const Chain& chain, const Expectation& expected, bool is_from_mcstas) {
  const std::vector<MonitorLayout>& layouts = chain.plan.monitors;
  const std::string& wanted = expected.monitor;
  for (const std::string& name : {wanted, is_from_mcstas ? name_before_export(wanted) : wanted}) {
    for (int c = 0; c < chain.size(); ++c) {
      if (chain.instances[c].name != name) continue;
      const std::vector<int>& tallies = chain.links[c].tallies;
      int passed = 0;
      for (std::size_t i = 0; i < layouts.size(); ++i) {
        const bool is_its = std::ranges::find(tallies, layouts[i].tally) != tallies.end();
        if (is_its && passed++ == expected.output) return i;
      }
    }
  }
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (layouts[i].name == expected.monitor && expected.output == 0) return i;
  }
  // McXtrace names a component's second output as it likes, after the component's name.
  for (std::size_t i = 1; i < layouts.size() && chain.particle == Particle::kXray; ++i) {
    if (layouts[i].component == layouts[i - 1].component && wanted.starts_with(layouts[i].component + '_'))
      return i;
  }
  return std::nullopt;
}

Comparison absent_monitor(const Chain& chain, const Expectation& expected) {
  std::vector<std::string> names;
  for (const MonitorLayout& layout : chain.plan.monitors) names.push_back(layout.name);
  Comparison absent;
  absent.monitor = expected.label();
  absent.reference = expected.seeds.front().total;
  absent.result.value = absent.total.sigmas = std::nan("");
  absent.note =
      "psim has no such output." + (expected.output == 0 ? did_you_mean(expected.monitor, names) : "");
  return absent;
}

// McStas gives this sum as the total of a mean.
Estimate sum_of_bins(const MonitorResult& monitor) {
  Estimate sum;
  for (const Sums& bin : monitor.bins) {
    const Estimate mean = monitor.estimate(bin);
    sum = {sum.value + mean.value, std::hypot(sum.error, mean.error)};
  }
  return sum;
}

Verdict verdict_on(const std::vector<Comparison>& monitors) {
  for (const Verdict verdict : {Verdict::kDiffers, Verdict::kTooFewRays, Verdict::kAgrees}) {
    if (std::ranges::count(monitors, verdict, &Comparison::verdict) > 0) return verdict;
  }
  return Verdict::kTooFewRays;
}

Verdict run_and_compare(Runner& runner, const Case& one, const CommandLine& line, double false_alarm,
                        CaseResult& result) {
  const Invocation invocation = read_invocation(line);
  result.missing_types = types_missing_from(invocation.instrument);
  if (!result.missing_types.empty()) return Verdict::kLacksTypes;

  const auto simulation = runner.prepare(invocation.instrument, invocation.request.run);
  const Chain& chain = simulation->chain();
  const bool is_from_table = !one.table_totals.empty();
  const std::vector<Expectation> expected = expectations_of(one, invocation, chain);

  // Further rays of one seed are as good as further seeds, since scripts go on seeing the ncount of one run.
  // A file of particles has no further rays.
  const std::uint64_t rays = chain.ncount * (chain.most_rays ? 1 : one.seeds);
  const RunResult run = runner.run(*simulation, nullptr, rays);
  result.ncount = run.ncount;
  const double share = false_alarm / static_cast<double>(expected.size());
  for (const Expectation& expectation : expected) {
    const bool is_from_mcstas = is_from_table || expectation.seeds.front().squares_each_hit;
    const std::optional<std::size_t> output = find_output(chain, expectation, is_from_mcstas);
    if (!output) {
      result.monitors.push_back(absent_monitor(chain, expectation));
      continue;
    }
    const MonitorResult& monitor = run.monitors.at(*output);
    Reading reading = reading_of(monitor);
    if (reading.is_mean && is_from_mcstas) reading.total = sum_of_bins(monitor);
    reading.has_repeated_hits = chain.plan.tallies.at(monitor.layout.tally).correlated;
    result.monitors.push_back(is_from_table ? compare_by_table_rule(reading, expectation)
                                            : compare(reading, expectation, share));
  }
  return verdict_on(result.monitors);
}

}  // namespace

CaseResult run_case(Runner& runner, const Case& one, const std::vector<OptionValue>& options,
                    double false_alarm) {
  const CommandLine line = command_line_for(one, options);
  CaseResult result{one.name};
  try {
    result.verdict = run_and_compare(runner, one, line, false_alarm, result);
  } catch (const InputError& error) {
    result.verdict = Verdict::kBadInput;
    result.message = error.what();
  } catch (const std::exception& error) {
    result.verdict = Verdict::kFailed;
    result.message = error.what();
  }
  result.passes =
      result.verdict == Verdict::kAgrees || (result.verdict == Verdict::kLacksTypes && one.may_lack_types);
  result.seconds = line.seconds_since_start();
  return result;
}

}  // namespace psim
