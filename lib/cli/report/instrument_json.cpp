#include "lib/cli/report/instrument_json.hpp"

#include <array>

#include "lib/base/units.hpp"

namespace psim {
namespace {

using Json = nlohmann::ordered_json;

std::string known_unit(const std::string& unit) { return standard_unit(unit).value_or(unit); }

Json named_values_json(const std::vector<ResolvedParameter>& values) {
  Json all = Json::object();
  for (const ResolvedParameter& named : values)
    all[named.name] = {{"value", json_of(named.value)}, {"unit", known_unit(named.unit)}};
  return all;
}

Json vector_json(const Vector& vector) { return {vector.x, vector.y, vector.z}; }

Json layout_json(const MonitorLayout& layout) {
  constexpr std::array kKinds{"histogram", "mean",
                              "events"};  // These are in the order of MonitorLayout::Kind.
  Json axes = Json::array(), columns = Json::array();
  for (const AxisLayout& axis : layout.axes) {
    axes.push_back({{"name", axis.name},
                    {"label", axis.label},
                    {"unit", known_unit(axis.unit)},
                    {"low", axis.low},
                    {"high", axis.high},
                    {"bins", axis.bins}});
  }
  for (std::size_t cell = 0; layout.kind == MonitorLayout::Kind::kEvents && cell < layout.row_cells();
       ++cell) {
    const EventColumn column = layout.column_at(cell);
    columns.push_back(
        {{"name", column.name}, {"unit", known_unit(column.unit)}, {"is_integer", column.is_integer}});
  }
  return {{"kind", kKinds.at(static_cast<std::size_t>(layout.kind))},
          {"title", layout.title},
          {"unit", known_unit(layout.unit)},
          {"axes", std::move(axes)},
          {"columns", std::move(columns)}};
}

}  // namespace

Json json_of(const script::Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json declarations_json(const Instrument& instrument) {
  constexpr std::array kTypes{"double", "int", "string"};  // These are in the order of Parameter::Type.
  Json all = Json::object();
  for (const Parameter& parameter : instrument.parameters) {
    all[parameter.name] = {{"type", kTypes.at(static_cast<std::size_t>(parameter.type))},
                           {"unit", known_unit(parameter.unit)},
                           {"default", parameter.default_value ? json_of(*parameter.default_value) : Json()},
                           {"min", parameter.min ? Json(*parameter.min) : Json()},
                           {"max", parameter.max ? Json(*parameter.max) : Json()},
                           {"doc", parameter.doc}};
  }
  return all;
}

Json instrument_json(const RunResult& result) {
  Json variables = Json::object(), components = Json::array(), monitors = Json::object();
  for (const ResolvedParameter& variable : result.variables)
    variables[variable.name] = json_of(variable.value);
  for (const ComponentResult& component : result.components) {
    const auto& [x, y, z] = component.placement.rotation;
    Json& added = components.emplace_back();
    added["name"] = component.name;
    added["type"] = component.type;
    added["position"] = vector_json(component.placement.origin);
    added["orientation"] = {vector_json(x), vector_json(y), vector_json(z)};
    if (component.distance) added["distance"] = *component.distance;
    added["settings"] = named_values_json(component.settings);
  }
  for (const MonitorResult& monitor : result.monitors)
    monitors[monitor.layout.name] = layout_json(monitor.layout);
  Json all = {{"name", result.name},
              {"description", result.description},
              {"particle", name_of(result.particle)},
              {"gravity", result.options.flag("gravity")}};
  all["parameters"] = named_values_json(result.parameters);
  all["variables"] = std::move(variables);
  all["components"] = std::move(components);
  all["monitors"] = std::move(monitors);
  return all;
}

Json point_values_json(const Sweep& sweep, std::size_t point) {
  Json parameters = Json::object();
  const std::vector<script::Value> values = sweep.values_at(point);
  for (std::size_t i = 0; i < values.size(); ++i) parameters[sweep.parameters[i].name] = json_of(values[i]);
  return parameters;
}

Json search_json(const Search& search) {
  const Estimate confirmed = search.confirmed.value_or(Estimate{NAN, NAN});
  Json ranges = Json::object(), errors = Json::object();
  for (std::size_t i = 0; i < search.free.size(); ++i) {
    const std::string& name = search.trials.parameters[i].name;
    ranges[name] = {search.free[i].low, search.free[i].high};
    if (!std::isnan(search.free[i].error)) errors[name] = search.free[i].error;
  }
  return {{"expression", search.expression},
          {"goal", search.maximizes ? "maximize" : "minimize"},
          {"conditions", search.conditions},
          {"trials", search.outcomes.size()},
          {"settled", search.has_settled},
          {"best", search.best ? point_values_json(search.trials, *search.best) : Json()},
          {"ranges", ranges},
          {"errors", errors},
          {"tolerance", search.tolerance},
          {"merit", search.best_merit().value},
          {"merit_error", search.best_merit().error},
          {"confirmed_merit", confirmed.value},
          {"confirmed_merit_error", confirmed.error}};
}

}  // namespace psim
