#include "lib/chain/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "lib/chain/drawings.hpp"

namespace psim {
namespace {

Chopper chopper_of(const draw::Gate& gate) {
  const double delay = gate.openings.front().centre;
  // A Fermi chopper opens twice in each turn.
  if (gate.turn == 0) return {.rotation_speed = 0.5 / gate.period, .delay = delay};
  constexpr double kMostRepeats = 1000;
  Chopper disc{1 / gate.turn,    delay,     {}, gate.hub_y > 0 ? 180.0 : 0.0, gate.radius,
               gate.slit_height, gate.hub_y};
  const double degrees_per_second = 360 * disc.rotation_speed;
  std::vector<std::pair<double, double>> slits;
  for (int i = 0; i < std::min(std::round(std::abs(gate.turn) / gate.period), kMostRepeats); ++i) {
    for (const auto& [centre, duration] : gate.openings) {
      const double width = std::abs(degrees_per_second) * duration;
      const double begin =
          disc.beam_position - degrees_per_second * (centre + i * gate.period - delay) - width / 2;
      slits.emplace_back(begin - 360 * std::floor(begin / 360), width);
    }
  }
  std::ranges::sort(slits);
  for (const auto& [begin, width] : slits)
    disc.slit_edges.insert(disc.slit_edges.end(), {begin, begin + width});
  return disc;
}

// Returns the name of the first component, or of the last, that has the highest rank above 0.
template <class Rank>
std::string best_component(const Chain& chain, bool prefers_last, const Rank& rank_of) {
  std::string best;
  int highest = 0;
  for (const Instance& instance : chain.instances) {
    const int rank = instance.is_switched_off || instance.is_implied ? 0 : rank_of(instance);
    if (rank == 0 || rank < highest || (rank == highest && !prefers_last)) continue;
    best = instance.name;
    highest = rank;
  }
  return best;
}

int rank_as_source(const Instance& instance) {
  return instance.name == "sourceMantid" ? 2 : instance.type->role == Role::kSource ? 1 : 0;
}

// Filters, monochromators and cans are made of the same types as samples, so the names count first.
int rank_as_sample(const Instance& instance) {
  const Role role = instance.type->role;
  if (instance.name == "sampleMantid") return 5;
  if (boost::iequals(instance.name, "sample")) return role == Role::kMonitor ? 1 : 4;
  if (role != Role::kSample) return 0;
  return boost::icontains(instance.name, "sample") ? 3 : 2;
}

}  // namespace

std::vector<ResolvedParameter> settings_of(const Instance& instance) {
  std::vector<ResolvedParameter> settings;
  for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
    const Argument& argument = instance.arguments[i];
    const ParameterType& type = instance.type->parameters[i];
    if (!argument.given) continue;
    settings.push_back(
        {std::string(type.name), std::string(type.unit),
         argument.value ? *argument.value : fmt::format("{}", fmt::join(argument.list, ", "))});
  }
  for (std::size_t i = 0; i < instance.rotated.size(); ++i) {
    if (const auto& angle = instance.rotated.at(i))
      settings.push_back({fmt::format("rotated_{}", "xyz"[i]), "deg", *angle});
  }
  return settings;
}

std::vector<BeamPlace> follow_beam(const Chain& chain) {
  std::vector<PlacedComponent> components;
  for (const Instance& instance : chain.instances)
    components.push_back({instance.placement, instance.type->role,
                          !instance.type->leaves_rays_alone && !instance.is_switched_off});
  return follow_beam(components);
}

void describe_components(const Chain& chain, RunResult& result) {
  const std::vector<draw::Drawing> drawings = draw_components(chain, Role::kChopper);
  const std::vector<BeamPlace> places = follow_beam(chain);
  for (int i = 0; i < chain.size(); ++i) {
    const Instance& instance = chain.instances[i];
    result.components.push_back({.name = instance.name,
                                 .type = std::string(instance.type->name),
                                 .placement = instance.placement,
                                 .repeat_of = instance.repeat_of,
                                 .settings = settings_of(instance),
                                 .distance = places[i].distance});
    const std::optional<draw::Gate>& gate = drawings[i].gate;
    if (gate && !gate->openings.empty() && !instance.is_switched_off)
      result.components.back().chopper = chopper_of(*gate);
  }
  result.variables = chain.variables;
  result.source = best_component(chain, false, rank_as_source);
  result.sample = best_component(chain, true, rank_as_sample);
}

}  // namespace psim
