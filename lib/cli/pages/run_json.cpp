#include "lib/cli/pages/run_json.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "lib/components/beam_path.hpp"
#include "lib/components/catalogue.hpp"

namespace psim::pages {
namespace {

template <class Items, class Get>
Json packed_from(const Items& items, const Get& get) {
  std::vector<double> numbers;
  numbers.reserve(items.size());
  for (const auto& item : items) numbers.push_back(static_cast<double>(get(item)));
  return packed(numbers);
}

Json sweep_json(const Sweep& sweep) {
  Json parameters = Json::array();
  for (const SweptParameter& swept : sweep.parameters) {
    Json values = Json::array();
    for (const script::Value& value : swept.values) values.push_back(value_json(value));
    parameters.push_back({{"name", swept.name}, {"unit", swept.unit}, {"values", std::move(values)}});
  }
  return {{"isTable", sweep.is_table}, {"parameters", std::move(parameters)}};
}

Json merits_json(const std::vector<Estimate>& merits) {
  std::vector<double> values, errors;
  for (const auto& [value, error] : merits) {
    values.push_back(value);
    errors.push_back(error);
  }
  return {{"values", packed(values)}, {"errors", packed(errors)}};
}

Json profile_json(const FreeParameter& parameter) {
  std::vector<double> places;
  std::vector<Estimate> merits;
  for (const auto& [value, merit] : parameter.profile) {
    places.push_back(value);
    merits.push_back(merit);
  }
  Json json = merits_json(merits);
  json.update(
      {{"x", packed(places)}, {"low", parameter.low}, {"high", parameter.high}, {"error", parameter.error}});
  return json;
}

Json search_json(const Search& search) {
  std::vector<Estimate> merits;
  std::vector<double> rays;
  for (const TrialOutcome& outcome : search.outcomes) {
    merits.push_back(outcome.merit);
    rays.push_back(static_cast<double>(outcome.rays));
  }
  Json json{{"expression", search.expression}, {"maximizes", search.maximizes},
            {"conditions", search.conditions}, {"trials", sweep_json(search.trials)},
            {"merits", merits_json(merits)},   {"rays", packed(rays)},
            {"tolerance", search.tolerance},   {"profiles", Json::array()}};
  for (const FreeParameter& parameter : search.free) json["profiles"].push_back(profile_json(parameter));
  if (search.best) {
    json["best"] = *search.best;
    json["merit"] = {{"value", search.best_merit().value}, {"error", search.best_merit().error}};
  }
  return json;
}

// Where the file has no distances, the built-in types tell how the beam goes.
Json components_json(const std::vector<ComponentResult>& components, Particle particle) {
  std::vector<PlacedComponent> placed;
  for (const ComponentResult& component : components) {
    const ComponentType* type = Catalogue::built_in(particle).find(component.type);
    placed.push_back({component.placement, type != nullptr ? type->role : Role::kOther,
                      type == nullptr || !type->leaves_rays_alone});
  }
  const std::vector<BeamPlace> places = follow_beam(placed);
  Json list = Json::array();
  for (const ComponentResult& component : components) {
    const double distance = component.distance.value_or(places[list.size()].distance);
    list.push_back({{"name", component.name}, {"type", component.type}, {"distance", distance}});
  }
  return list;
}

}  // namespace

Json run_json(const ResultFile& file) {
  const Overview& overview = file.overview();
  const RunResult& heading = overview.heading;
  Json statuses = Json::array();
  std::set<std::string> seeds;  // Seeds are text, since JavaScript's integers end at 2^53.
  for (const PointSummary& point : overview.points) {
    statuses.push_back(overview.status_of(point));
    for (const RayStream& stream : point.streams) seeds.insert(std::to_string(stream.seed));
  }
  Json json{
      {"path", file.path()},
      {"name", heading.name},
      {"description", heading.description},
      {"command", overview.command},
      {"started", overview.start_time},
      {"seeds", seeds},
      {"gravity", heading.options.flag("gravity")},
      {"shards", overview.shards.size()},
      {"parameters", parameters_json(heading.parameters)},
      {"sweep", sweep_json(overview.sweep)},
      {"statuses", std::move(statuses)},
      {"ncounts", packed_from(overview.points, [](const PointSummary& point) { return point.ncount(); })},
      {"components", components_json(heading.components, heading.particle)},
      {"countsTraffic", heading.has_traffic}};
  if (overview.search) json["search"] = search_json(*overview.search);
  return json;
}

Json totals_json(const Overview& overview, std::size_t monitor) {
  const MonitorLayout& layout = overview.heading.monitors[monitor].layout;
  std::vector<double> values, errors, rays;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    const PointSummary& summary = overview.points[point];
    const Estimate total = overview.total(point, monitor);
    values.push_back(total.value);
    errors.push_back(total.error);
    rays.push_back(summary.has_result() ? static_cast<double>(summary.monitors[monitor].total.rays) : 0);
  }
  return {{"name", layout.name},
          {"title", layout.title},
          {"unit", layout.unit},
          {"isMean", layout.kind == MonitorLayout::Kind::kMean},
          {"isList", layout.kind == MonitorLayout::Kind::kEvents},
          {"totals", {{"values", packed(values)}, {"errors", packed(errors)}, {"rays", packed(rays)}}},
          {"histograms", Json::array()}};
}

Json losses_json(std::size_t point, const RunResult& result) {
  const auto column = [&](auto member) {
    return packed_from(result.components,
                       [&](const ComponentResult& component) { return component.*member; });
  };
  return {{"point", point},
          {"intensity", column(&ComponentResult::intensity_entering)},
          {"rays", column(&ComponentResult::rays_entering)},
          {"pastEntrance", column(&ComponentResult::past_entrance)},
          {"loopLimit", column(&ComponentResult::loop_limit)},
          {"notANumber", column(&ComponentResult::not_a_number)}};
}

}  // namespace psim::pages
