#include "lib/cli/pages/view_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lib/chain/description.hpp"
#include "lib/cli/pages/beam_axis.hpp"
#include "lib/cli/pages/sample_rays.hpp"

namespace psim::pages {
namespace {

// A point of the page is its true position, and then the offset from the beam that is stretched.
void append_point(const Vector& position, const Vector& offset, std::vector<double>& numbers) {
  numbers.insert(numbers.end(), {position.x, position.y, position.z, offset.x, offset.y, offset.z});
}

Json line_json(const Line& line, int link, const Chain& chain, const BeamAxis& axis) {
  std::vector<double> numbers;
  for (const Vector& point : line) {
    const Vector position = chain.instances[link].placement.to_absolute(point);
    append_point(position, axis.project(link, position).offset, numbers);
  }
  return packed(numbers);
}

// The margin is how long before and after an opening the drawn rays get through, away from the beam's middle.
Json gate_json(const Gate& gate, int link, double distance, const SampleRays& rays) {
  double margin = 0;
  for (const auto* paths : {&rays.arriving, &rays.lost}) {
    for (const RayPath& path : *paths) {
      for (const RayPath::Passage& passage : path.choppers) {
        if (passage.link == link) margin = std::max(margin, gate.time_off(passage.time));
      }
    }
  }
  Json openings = Json::array();
  for (const Gate::Opening& opening : gate.openings)
    openings.push_back({{"centre", opening.centre}, {"width", opening.width}});
  return {{"period", gate.period},
          {"openings", std::move(openings)},
          {"margin", margin},
          {"distance", distance + gate.z}};
}

Vector label_place(const Drawing& drawing) {
  if (drawing.channel) return drawing.channel->place({0, 0, drawing.channel->length / 2});
  if (!drawing.outline.surrounds) return {0, 0, 0};
  const Line& rim = drawing.outline.lines.front();
  return rim[rim.size() / 2];
}

Json component_json(int link, const Chain& chain, const Drawing& drawing, const BeamAxis& axis) {
  const Instance& instance = chain.instances[link];
  Json lines = Json::array();
  for (const Line& line : drawing.outline.lines) lines.push_back(line_json(line, link, chain, axis));
  const Vector& at = instance.placement.origin;
  return {{"name", instance.name},
          {"type", instance.type->name},
          {"role", static_cast<int>(drawing.role)},
          {"groupEnd", chain.links[link].group_end},
          {"isImplied", instance.is_implied},
          {"isOff", chain.links[link].switched_off()},
          {"isStretched", axis.is_stretched(link)},
          {"at", {at.x, at.y, at.z}},
          {"middle", line_json({label_place(drawing)}, link, chain, axis)},
          {"distance", axis.project(link, at).distance},
          {"parameters", parameters_json(settings_of(instance))},
          {"lines", std::move(lines)},
          {"sheets", drawing.outline.sheets}};
}

// A ray that only passes a component which is not stretched would seem to swerve to it, so that corner is
// left out.
Json path_json(const RayPath& path, const BeamAxis& axis) {
  std::vector<double> points, times, distances, links;
  const RayPath::Corner* last = nullptr;
  for (const RayPath::Corner& corner : path.corners) {
    const bool is_stretched = axis.is_stretched(corner.link);
    if (!is_stretched && !corner.turns && &corner != &path.corners.back()) continue;
    const BeamAxis::Projection projection = axis.project(corner.link, corner.position);
    const double astray = std::max(length(projection.offset) / axis.widest_offset(), 1.0);
    append_point(corner.position, projection.offset * (1 / astray), points);
    const bool is_on_axis = last == nullptr || (is_stretched && astray == 1);
    distances.push_back(is_on_axis ? projection.distance
                                   : distances.back() + length(corner.position - last->position));
    times.push_back(corner.time);
    links.push_back(corner.link);
    last = &corner;
  }
  return {{"source", path.source},
          {"wavelength", path.wavelength},
          {"points", packed(points)},
          {"times", packed(times)},
          {"distances", packed(distances)},
          {"links", packed(links)},
          {"straightGuides", path.straight_guides}};
}

Json paths_json(const std::vector<RayPath>& paths, const BeamAxis& axis) {
  Json list = Json::array();
  for (const RayPath& path : paths) {
    if (!path.corners.empty()) list.push_back(path_json(path, axis));
  }
  return list;
}

std::string shortfall(const Chain& chain, const SampleRays& rays, const RaySearch& search) {
  if (search.wanted == 0) return "";
  const std::string& goal = chain.instances[rays.goal].name;
  const char* remedy = "For a longer search, raise -n and --max-time.";
  if (!rays.is_goal_reached) {
    const std::string furthest =
        rays.reached < 0 ? "" : fmt::format(" The furthest get to '{}'.", chain.instances[rays.reached].name);
    return fmt::format("None of {} source rays reaches '{}'.{} {}", rays.searched, goal, furthest, remedy);
  }
  if (rays.arriving.size() == search.wanted) return "";
  return fmt::format("Only {} of {} source rays bring much to '{}'. {}", rays.arriving.size(), rays.searched,
                     goal, remedy);
}

}  // namespace

Json view_data(const Simulation& simulation, const Request& asked) {
  constexpr std::uint64_t kUsualRaysSearched = 10'000'000;
  constexpr double kUsualSeconds = 10;
  const RaySearch search{asked.page.rays, asked.run.ncount.value_or(kUsualRaysSearched),
                         asked.max_seconds.value_or(kUsualSeconds), asked.page.goal};
  const RunResult heading = simulation.empty_result();
  const Chain& chain = simulation.chain();
  const std::vector<Drawing> drawings = draw_components(chain);
  const BeamAxis axis(chain, drawings);
  const SampleRays rays = sample_rays(simulation, drawings, search);
  Json components = Json::array();
  for (int link = 0; link < chain.size(); ++link) {
    Json& component = components.emplace_back(component_json(link, chain, drawings[link], axis));
    if (!drawings[link].gate || chain.links[link].switched_off()) continue;
    const Placement& frame = chain.instances[link].placement;
    const BeamAxis::Projection projection = axis.project(link, frame.origin);
    component["gate"] = gate_json(drawings[link].gate->at(frame.rotation(-projection.offset)), link,
                                  projection.distance, rays);
  }
  const std::string warning = shortfall(chain, rays, search);
  if (!warning.empty()) warn({heading.sources.front().path}, warning);
  return {{"version", PSIM_VERSION},
          {"name", heading.name},
          {"description", heading.description},
          {"parameters", parameters_json(chain.parameters)},
          {"gravity", chain.gravity},
          {"stretch", axis.fitting_stretch()},
          {"components", std::move(components)},
          {"reached", rays.reached},
          {"searched", rays.searched},
          {"warning", warning},
          {"arriving", paths_json(rays.arriving, axis)},
          {"lost", paths_json(rays.lost, axis)}};
}

}  // namespace psim::pages
