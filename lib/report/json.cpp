#include "lib/report/json.hpp"

#include <nlohmann/json.hpp>

#include "lib/instrument/toml_reader.hpp"
#include "lib/report/component_reference.hpp"
#include "lib/run/result.hpp"

namespace psim {
namespace {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json losses_json(const RunResult& result) {
  Json rows = Json::array();
  for (const ComponentResult& component : result.components) {
    rows.push_back({{"component", component.name},
                    {"type", component.type},
                    {"rays", result.has_traffic ? Json(component.rays_entering) : Json()},
                    {"intensity", result.has_traffic ? Json(component.intensity_entering) : Json()},
                    {"past_entrance", component.past_entrance},
                    {"loop_limit", component.loop_limit},
                    {"not_a_number", component.not_a_number}});
  }
  return rows;
}

Json parameter_json(const ParameterType& parameter) {
  Json default_value;
  if (const auto* number = std::get_if<double>(&parameter.default_value)) default_value = *number;
  if (const auto* text = std::get_if<std::string_view>(&parameter.default_value)) default_value = *text;
  return {{"unit", parameter.unit},
          {"required", std::holds_alternative<Required>(parameter.default_value)},
          {"default", default_value},
          {"values", allowed_values(parameter.domain)},
          {"left_out", parameter.left_out},
          {"doc", parameter.doc}};
}

}  // namespace

std::string summary_json(const RunResult& result, bool losses) {
  Json monitors = Json::object();
  for (const MonitorResult& monitor : result.monitors) {
    const Estimate total = monitor.estimate(monitor.total);
    monitors[monitor.layout.name] = {
        {"intensity", total.value}, {"error", total.error}, {"rays", monitor.total.rays}};
  }
  const Seconds& seconds = result.seconds;
  Json summary = {{"ncount", result.ncount},
                  {"seed", result.seed},
                  {"backend", name_of(result.backend)},
                  {"mode", name_of(result.mode)},
                  {"precision", name_of(result.precision)},
                  {"ranks", result.ranks},
                  {"seconds", {{"setup", seconds.setup}, {"trace", seconds.trace}, {"total", seconds.total}}},
                  {"monitors", monitors}};
  if (losses) summary["losses"] = losses_json(result);
  return json_text(summary);
}

std::string component_types_json(std::span<const ComponentType> types) {
  Json all = Json::object();
  for (const ComponentType& type : types) {
    Json parameters = Json::object();
    for (const ParameterType& parameter : type.parameters) {
      parameters[parameter_key(std::string(parameter.name))] = parameter_json(parameter);
    }
    all[std::string(type.name)] = {{"summary", type.summary},
                                   {"parameters", parameters},
                                   {"outputs", type.outputs},
                                   {"cpu_only", type.cpu_only},
                                   {"example", type.example}};
  }
  return json_text(all);
}

}  // namespace psim
