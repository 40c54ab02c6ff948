#include <variant>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/units.hpp"

namespace psim::nexus {
namespace {

// These attributes of `parameters` list the swept ones, slowest first, and say "grid" or "table".
constexpr const char* kSweptNames = "psim_swept";
constexpr const char* kSweepKind = "psim_sweep";

std::vector<script::Value> read_parameter_values(const hdf5::Dataset& field) {
  const std::size_t count = field.size();
  if (count == 0 || count > kMostPoints) throw hdf5::Error("a parameter has no values, or too many");
  const auto as_values = [](const auto& typed) {
    return std::vector<script::Value>(typed.begin(), typed.end());
  };
  if (field.holds() == hdf5::Dataset::Holds::kText) return as_values(field.read<std::string>(count));
  if (field.holds() == hdf5::Dataset::Holds::kIntegers) return as_values(field.read<std::int64_t>(count));
  return as_values(field.read<double>(count));
}

}  // namespace

hdf5::Dataset write_values(const hdf5::Group& group, const std::string& name, const SweptParameter& swept) {
  const auto write_as = [&]<class T>(const T& /*first*/) {
    std::vector<T> values(swept.values.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::get<T>(swept.values[i]);
    return group.add_array(name, values);
  };
  return std::visit(write_as, swept.values.at(0));
}

void write_parameter_table(const hdf5::Group& group, const Sweep& table) {
  for (const SweptParameter& parameter : table.parameters) {
    const hdf5::Dataset field = add_named(
        group, parameter.name, [&](const std::string& name) { return write_values(group, name, parameter); });
    if (!parameter.unit.empty()) field.set("units", nexus_unit(parameter.unit));
  }
}

Sweep read_parameter_table(const hdf5::Group& group) {
  Sweep table{.is_table = true};
  for (const std::string& name : group.names()) {
    const hdf5::Dataset field = group.dataset(name);
    SweptParameter& read = table.parameters.emplace_back();
    read.name = field.text_attribute("long_name", name);
    read.unit = field.text_attribute("units");
    read.values = read_parameter_values(field);
  }
  return table;
}

void write_parameters(const hdf5::Group& group, const Overview& overview) {
  const Sweep& sweep = overview.sweep;
  for (const ResolvedParameter& parameter : overview.heading.parameters) {
    const hdf5::Dataset field = add_named(group, parameter.name, [&](const std::string& name) {
      if (const SweptParameter* swept = sweep.find(parameter.name)) return write_values(group, name, *swept);
      return std::visit([&](const auto& value) { return group.add(name, value); }, parameter.value);
    });
    if (!parameter.unit.empty()) field.set("units", nexus_unit(parameter.unit));
  }
  if (sweep.is_plain_run()) return;
  std::vector<std::string> names(sweep.parameters.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = sweep.parameters[i].name;
  group.set(kSweptNames, names).set(kSweepKind, sweep.is_table ? "table" : "grid");
}

void read_parameters(const hdf5::Group& group, Overview& overview) {
  const Sweep all = read_parameter_table(group);
  for (const SweptParameter& read : all.parameters)
    overview.heading.parameters.push_back({read.name, read.unit, read.values[0]});
  if (!group.has_attribute(kSweptNames)) return;
  Sweep& sweep = overview.sweep;
  sweep.is_table = group.text_attribute(kSweepKind) == "table";
  for (const std::string& name : group.attribute<std::string>(kSweptNames)) {
    if (all.find(name) == nullptr) throw hdf5::Error("a swept parameter is missing");
    sweep.parameters.push_back(*all.find(name));
    if (sweep.size() > kMostPoints) throw hdf5::Error("its sweep has too many points");
  }
}

}  // namespace psim::nexus
