#include "lib/runner/optimize/merit/objective.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "lib/base/message_scope.hpp"
#include "lib/chain/build.hpp"
#include "lib/chain/names.hpp"
#include "lib/components/catalogue.hpp"

namespace psim::optimize {
namespace {

bool is_a_monitor(const std::string& name, const Instrument& instrument) {
  return std::ranges::any_of(instrument.components, [&](const ComponentSpec& spec) {
    const ComponentType* type = catalogue_of(instrument).find(spec.type);
    return spec.name == name && type != nullptr && type->role == Role::kMonitor;
  });
}

}  // namespace

Objective::Objective(const Instrument& instrument, const RunRequest& request)
    : instrument_(instrument),
      files_(data_folders(instrument, request.run.data_path), request.run.data_cache),
      merit_({request.merit, {"the figure of merit"}}, files_, instrument.particle) {
  for (const std::string& condition : request.conditions) {
    const Location where{fmt::format("the condition '{}'", condition)};
    for (const Comparison& comparison : comparisons_in({condition, where})) {
      comparisons_.push_back(comparison);
      margins_.emplace_back(script::Source{comparison.margin, where}, files_, instrument.particle);
    }
  }
  for (const Formula& margin : margins_) {
    const auto is_parameter = [&](const std::string& name) {
      return std::ranges::count(instrument.parameters, name, &Parameter::name) > 0;
    };
    const auto needs_rays = [&](const std::string& name) { return is_a_monitor(name, instrument); };
    needs_.push_back(std::ranges::any_of(margin.names(), needs_rays)     ? Need::kRays
                     : std::ranges::all_of(margin.names(), is_parameter) ? Need::kParameters
                                                                         : Need::kUnknown);
  }
}

std::string Objective::data_checksum() const {
  std::string checksums;
  for (const DataFileNote& note : files_.notes()) checksums += (checksums.empty() ? "" : " ") + note.sha256;
  return checksums;
}

std::vector<const Formula*> Objective::formulas() const {
  std::vector<const Formula*> all = {&merit_};
  for (const Formula& margin : margins_) all.push_back(&margin);
  return all;
}

void Objective::check(const RunResult& heading) const {
  for (const Formula* formula : formulas()) formula->value_for(heading);
}

std::vector<MonitorResult> Objective::monitors_of(const RunResult& part) const {
  std::vector<MonitorResult> monitors;
  for (const MonitorResult& monitor : part.monitors) {
    const auto reads_bins = [&](const Formula* formula) {
      return formula->reads_bins_of(monitors.size(), part);
    };
    monitors.push_back(
        {.layout = {.kind = monitor.layout.kind, .axes = monitor.layout.axes},
         .bins = std::ranges::any_of(formulas(), reads_bins) ? monitor.bins : std::vector<Sums>(),
         .total = monitor.total,
         .ncount = monitor.ncount,
         .replayed = monitor.replayed});
  }
  return monitors;
}

double Objective::signed_margin(std::size_t comparison, double margin) const {
  return margin == 0 && comparisons_[comparison].is_strict ? -std::numeric_limits<float>::min() : margin;
}

TrialOutcome Objective::outcome_of(const RunResult& heading,
                                   std::span<const std::vector<MonitorResult>> parts) const {
  const Reading merit = merit_.read(heading, parts);
  TrialOutcome outcome{.merit = merit.estimate};
  if (parts.size() == kPartsOfTrial) outcome.partial_merits = merit.partial_values;
  for (std::size_t i = 0; i < margins_.size(); ++i) {
    const Estimate margin = margins_[i].read(heading, parts).estimate;
    outcome.margins.push_back({signed_margin(i, margin.value), margin.error});
  }
  return outcome;
}

// Running the setup alone is far quicker than building the components.
std::vector<ResolvedParameter> Objective::variables_at(const RunOptions& options) {
  if (needs_whole_chain_) return build_chain(instrument_, options).variables;
  script::Program::Options script_options = script_options_for(instrument_, options);
  script_options.read_table = [](const std::string& name, auto... /*others*/) -> std::vector<double> {
    throw script::UnsupportedError(name);
  };
  script::Program program(script_options);
  try {
    define_names(instrument_, options.assignments, program);
  } catch (const InputError&) {
    std::vector<ResolvedParameter> variables = build_chain(instrument_, options).variables;
    needs_whole_chain_ = true;
    return variables;
  }
  std::vector<ResolvedParameter> variables;
  for (const auto& [name, value] : program.variables()) variables.push_back({name, "", value});
  return variables;
}

std::vector<double> Objective::margins_before_tracing(const RunOptions& options) {
  if (margins_.empty()) return {};
  const MessageScope quiet(true);
  RunResult names;
  names.parameters = resolve_parameters(instrument_, options.assignments);
  try {
    if (std::ranges::count(needs_, Need::kVariables) + std::ranges::count(needs_, Need::kUnknown) > 0)
      names.variables = variables_at(options);
  } catch (const InputError& error) {
    if (first_fault_.empty()) first_fault_ = error.what();
    return std::vector<double>(margins_.size(), NAN);
  }
  std::vector<double> margins(margins_.size(), INFINITY);
  for (std::size_t i = 0; i < margins.size(); ++i) {
    if (needs_[i] == Need::kUnknown) {
      const script::Program library({.particle = instrument_.particle});
      const auto is_known = [&](const std::string& name) {
        return constant_named(name, names) || library.knows(name);
      };
      needs_[i] = std::ranges::all_of(margins_[i].names(), is_known) ? Need::kVariables : Need::kRays;
    }
    if (needs_[i] != Need::kRays) margins[i] = signed_margin(i, margins_[i].value_for(names));
  }
  return margins;
}

}  // namespace psim::optimize
