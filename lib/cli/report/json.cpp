#include "lib/cli/report/json.hpp"

#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "lib/cli/report/component_reference.hpp"
#include "lib/cli/report/instrument_json.hpp"
#include "lib/instrument/component_keys.hpp"
#include "lib/results/overview.hpp"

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
          {"mcstas_default", parameter.mcstas_default ? Json(*parameter.mcstas_default) : default_value},
          {"values", allowed_values(parameter.domain)},
          {"left_out", parameter.left_out},
          {"doc", parameter.doc}};
}

Json heading_json(const RunResult& result, std::uint64_t ncount) {
  const Seconds& seconds = result.seconds;
  return {{"ncount", ncount},
          {"seed", result.seed},
          {"backend", name_of(result.backend)},
          {"mode", name_of(result.mode)},
          {"precision", result.options.text("precision")},
          {"ranks", result.ranks},
          {"seconds", {{"setup", seconds.setup}, {"trace", seconds.trace}, {"total", seconds.total}}}};
}

Json total_json(const Estimate& total, std::uint64_t rays) {
  return {{"intensity", total.value}, {"error", total.error}, {"rays", rays}};
}

Json point_json(const Overview& overview, std::size_t point) {
  const PointSummary& summary = overview.points[point];
  Json monitors = Json::object();
  for (std::size_t i = 0; i < summary.monitors.size(); ++i) {
    monitors[overview.heading.monitors[i].layout.name] =
        total_json(overview.total(point, i), summary.monitors[i].total.rays);
  }
  return {{"point", point},
          {"parameters", point_values_json(overview.sweep, point)},
          {"status", summary.status},
          {"ncount", summary.ncount()},
          {"monitors", monitors}};
}

}  // namespace

std::string summary_json(const RunResult& result, bool losses, const Overview& overview) {
  Json summary = heading_json(result, result.ncount);
  summary["status"] = overview.points[0].status;
  Json& monitors = summary["monitors"] = Json::object();
  for (const MonitorResult& monitor : result.monitors) {
    const Estimate total = result.ncount > 0 ? monitor.estimate(monitor.total) : Estimate{NAN, NAN};
    monitors[monitor.layout.name] = total_json(total, monitor.total.rays);
  }
  if (losses) summary["losses"] = losses_json(result);
  if (overview.search) summary["optimization"] = search_json(*overview.search);
  return json_text(summary);
}

// The points are printed one by one, since a JSON tree of them all would take kilobytes for each.
void print_sweep_json(std::ostream& out, const Overview& overview,
                      const std::function<RunResult(std::size_t point)>& result_at) {
  Json heading = heading_json(overview.heading, overview.ncount_requested());
  heading["shape"] = overview.sweep.shape();
  const std::string text = json_text(heading);
  out << text.substr(0, text.rfind("\n}")) << ",\n  \"points\": [";
  const char* separator = "\n    ";
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (overview.points[point].status == kPending) continue;
    Json entry = point_json(overview, point);
    if (result_at && overview.points[point].has_result()) entry["losses"] = losses_json(result_at(point));
    out << std::exchange(separator, ",\n    ") << entry.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  out << "\n  ]\n}\n";
}

std::string check_json(const Instrument& instrument, const RunResult& heading) {
  Json all = instrument_json(heading);
  all["parameters"].update(declarations_json(instrument), true);
  return json_text(all);
}

std::string component_types_json(const std::vector<const ComponentType*>& types) {
  Json all = Json::object();
  for (const ComponentType* type : types) {
    Json parameters = Json::object();
    for (const ParameterType& parameter : type->parameters) {
      parameters[parameter_key(std::string(parameter.name))] = parameter_json(parameter);
    }
    all[std::string(type->name)] = {{"summary", type->summary},
                                    {"parameters", parameters},
                                    {"outputs", type->outputs},
                                    {"cpu_only", type->cpu_only},
                                    {"example", type->example}};
  }
  return json_text(all);
}

}  // namespace psim
