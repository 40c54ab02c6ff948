#include <algorithm>
#include <array>
#include <functional>

#include "lib/results/nexus/layout.hpp"

namespace psim::nexus {
namespace {

constexpr std::array<std::pair<const char*, double FreeParameter::*>, 6> kNumbersOfFreeParameter = {
    {{"lower_bound", &FreeParameter::lower_bound},
     {"upper_bound", &FreeParameter::upper_bound},
     {"start", &FreeParameter::start},
     {"low", &FreeParameter::low},
     {"high", &FreeParameter::high},
     {"error", &FreeParameter::error}}};

// The errors stand beside the values, in NAME_errors.
void write_estimates(const hdf5::Group& group, const std::string& name,
                     const std::vector<Estimate>& estimates, const hdf5::Shape& shape) {
  std::vector<double> values, errors;
  for (const auto& [value, error] : estimates) {
    values.push_back(value);
    errors.push_back(error);
  }
  group.add_array(name, values, shape);
  group.add_array(name + "_errors", errors, shape);
}

template <class Number>
std::vector<Number> read_or(const hdf5::Group& group, const std::string& name, std::size_t count,
                            Number absent) {
  return group.has(name) ? group.dataset(name).read<Number>(count) : std::vector<Number>(count, absent);
}

std::vector<Estimate> read_estimates(const hdf5::Group& group, const std::string& name, std::size_t count) {
  const std::vector<double> values = group.dataset(name).read<double>(count),
                            errors = read_or<double>(group, name + "_errors", count, NAN);
  std::vector<Estimate> estimates(count);
  for (std::size_t i = 0; i < count; ++i) estimates[i] = {values[i], errors[i]};
  return estimates;
}

void write_outcomes(const hdf5::Group& group, const std::vector<TrialOutcome>& outcomes) {
  std::vector<Estimate> merits, margins;
  std::vector<std::int64_t> rays, streams;
  std::vector<double> partial_merits;
  for (const TrialOutcome& outcome : outcomes) {
    merits.push_back(outcome.merit);
    margins.insert(margins.end(), outcome.margins.begin(), outcome.margins.end());
    rays.push_back(static_cast<std::int64_t>(outcome.rays));
    streams.push_back(outcome.stream);
    partial_merits.insert(partial_merits.end(), outcome.partial_merits.begin(), outcome.partial_merits.end());
  }
  const std::size_t trials = outcomes.size();
  write_estimates(group, "merit", merits, {trials});
  if (trials == 0) return;
  group.add_array("ncount", rays);
  group.add_array("stream", streams);
  group.add_array("partial_merits", partial_merits, {trials, kPartsOfTrial});
  if (!margins.empty()) write_estimates(group, "margins", margins, {trials, margins.size() / trials});
}

std::vector<TrialOutcome> read_outcomes(const hdf5::Group& group, std::size_t trials) {
  const std::vector<Estimate> merits = read_estimates(group, "merit", trials);
  const auto rays = read_or<std::int64_t>(group, "ncount", trials, 0),
             streams = read_or<std::int64_t>(group, "stream", trials, 0);
  const auto partial_merits = read_or<double>(group, "partial_merits", trials * kPartsOfTrial, NAN);
  const std::size_t width = trials > 0 && group.has("margins") ? group.dataset("margins").size() / trials : 0;
  const auto margins = width > 0 ? read_estimates(group, "margins", trials * width) : std::vector<Estimate>();
  const auto row = [](const auto& table, std::size_t trial, std::size_t length) {
    return std::vector(table.data() + trial * length, table.data() + (trial + 1) * length);
  };
  std::vector<TrialOutcome> outcomes(trials);
  for (std::size_t i = 0; i < trials; ++i) {
    outcomes[i] = {static_cast<std::uint64_t>(rays[i]), streams[i], merits[i],
                   row(partial_merits, i, kPartsOfTrial), row(margins, i, width)};
  }
  return outcomes;
}

void write_free_parameter(const hdf5::Group& group, const FreeParameter& parameter) {
  for (const auto& [name, member] : kNumbersOfFreeParameter) group.add(name, parameter.*member);
  if (parameter.profile.empty()) return;
  std::vector<double> values;
  std::vector<Estimate> merits;
  for (const auto& [value, merit] : parameter.profile) {
    values.push_back(value);
    merits.push_back(merit);
  }
  group.add_array("values", values);
  write_estimates(group, "merit", merits, {merits.size()});
}

FreeParameter read_free_parameter(const hdf5::Group& group) {
  FreeParameter parameter;
  for (const auto& [name, member] : kNumbersOfFreeParameter) parameter.*member = group.scalar<double>(name);
  if (!group.has("values")) return parameter;
  const std::size_t count = group.dataset("values").size();
  const std::vector<double> values = group.dataset("values").read<double>(count);
  const std::vector<Estimate> merits = read_estimates(group, "merit", count);
  for (std::size_t i = 0; i < count; ++i) parameter.profile.push_back({values[i], merits[i]});
  return parameter;
}

}  // namespace

void write_search(const hdf5::Group& entry, const Search& search) {
  const hdf5::Group group = entry.group("provenance").add_group("optimization", "NXcollection");
  group.add("expression", search.expression);
  group.add("goal", search.maximizes ? "maximize" : "minimize");
  group.add("seed", static_cast<std::int64_t>(search.seed));
  if (!search.conditions.empty()) group.add_array("conditions", search.conditions);
  if (!search.data_checksum.empty()) group.add("data_checksum", search.data_checksum);
  write_outcomes(group, search.outcomes);
  if (search.outcomes.empty()) return;
  write_parameter_table(group.add_group("parameters", "NXcollection"), search.trials);
  const hdf5::Group ranges = group.add_group("ranges", "NXcollection");
  for (std::size_t i = 0; i < search.free.size(); ++i)
    write_free_parameter(ranges.add_group(search.trials.parameters[i].name, "NXcollection"), search.free[i]);
  if (search.best) group.add("best", static_cast<std::int64_t>(*search.best));
  if (!search.confirmed) return;
  group.add("confirmed_merit", search.confirmed->value);
  group.add("confirmed_merit_error", search.confirmed->error);
  group.add("tolerance", search.tolerance);
  group.add("settled", std::int64_t{search.has_settled ? 1 : 0});
}

std::optional<Search> read_search(const hdf5::Group& entry) {
  if (!entry.group("provenance").has("optimization")) return std::nullopt;
  const hdf5::Group group = entry.group("provenance/optimization");
  Search search;
  search.expression = group.scalar<std::string>("expression");
  search.maximizes = group.scalar<std::string>("goal") == "maximize";
  search.seed = group.scalar<std::int64_t>("seed");
  if (group.has("conditions"))
    search.conditions = group.dataset("conditions").read<std::string>(group.dataset("conditions").size());
  if (group.has("data_checksum")) search.data_checksum = group.scalar<std::string>("data_checksum");
  if (!group.has("parameters")) return search;
  search.trials = read_parameter_table(group.group("parameters"));
  search.outcomes = read_outcomes(group, search.trials.size());
  for (const SweptParameter& parameter : search.trials.parameters) {
    search.free.push_back(group.has("ranges")
                              ? read_free_parameter(group.group("ranges").group(parameter.name))
                              : FreeParameter{});
  }
  if (const auto best = static_cast<std::size_t>(read_or<std::int64_t>(group, "best", 1, -1)[0]);
      best < search.outcomes.size())
    search.best = best;
  if (group.has("confirmed_merit"))
    search.confirmed = {group.scalar<double>("confirmed_merit"),
                        group.scalar<double>("confirmed_merit_error")};
  search.tolerance = read_or<double>(group, "tolerance", 1, NAN)[0];
  search.has_settled = read_or<std::int64_t>(group, "settled", 1, 1)[0] != 0 && search.confirmed;
  return search;
}

}  // namespace psim::nexus
