#include "lib/components/beam_path.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace psim {
namespace {

// These lengths are in metres. A component may stand so far beside the beam, or back along it.
constexpr double kSlack = 0.5;
constexpr double kNoStep = 0.05;  // A shorter step says nothing of the beam's direction.
constexpr double kSpread = 0.2;   // A guide may bend the beam by about so many radians.

// This is the beam as a component leaves it.
struct Beam {
  Vector origin, direction;
  bool may_turn = false;

  bool may_lead_to(const Vector& place) const { return may_turn || passes(place, kSlack, kSpread); }
  // After a turn, most components are set to face the beam.
  bool surely_leads_to(const Placement& frame) const {
    constexpr double kCosineOfFacing = 0.99, kShareOfSlack = 0.2, kShareOfSpread = 0.1;
    if (!may_turn) return passes(frame.origin, kShareOfSlack * kSlack, kShareOfSpread * kSpread);
    const Vector step = frame.origin - origin;
    return length(step) < kNoStep || std::abs(dot(step, frame.rotation.z)) > kCosineOfFacing * length(step);
  }
  bool passes(const Vector& place, double slack, double spread) const {
    const Vector step = place - origin;
    const double along = dot(step, direction);
    return along > -kSlack && length(step - direction * along) < slack + spread * along;
  }
  double way_to(const Vector& place) const {
    const Vector step = place - origin;
    return may_turn || length(step) > kSlack ? length(step) : dot(step, direction);
  }
};

// A chopper's origin may be on its axle, beside the beam.
Vector crossing_of(const PlacedComponent& component, const Beam& arriving) {
  const auto& [origin, rotation] = component.placement;
  const Vector ahead = arriving.origin + rotation.z * dot(origin - arriving.origin, rotation.z);
  return component.role == Role::kChopper && length(ahead - origin) < kSlack ? ahead : origin;
}

Beam beam_after(const PlacedComponent& component, const Beam& arriving) {
  const Vector origin = crossing_of(component, arriving), step = origin - arriving.origin;
  if (component.role == Role::kGuide) return {origin, component.placement.rotation.z};
  const bool has_moved = length(step) > (arriving.may_turn ? kNoStep : kSlack);
  const bool scatters = component.role == Role::kSample || component.role == Role::kReflector;
  return {origin, has_moved ? normalized(step) : arriving.direction,
          scatters || (arriving.may_turn && !has_moved)};
}

// Where the last beam does not lead to the frame, a branch starts from the nearest that does.
int beam_to(const Placement& frame, const std::vector<Beam>& beams, const std::vector<int>& in_beam) {
  const Beam& last = beams[in_beam.back()];
  if (last.may_turn ? last.surely_leads_to(frame) : last.may_lead_to(frame.origin)) return in_beam.back();
  std::tuple<bool, double, int> best{true, INFINITY, in_beam.back()};
  for (const int other : in_beam) {
    const Beam& beam = beams[other];
    const std::tuple candidate{!beam.surely_leads_to(frame), length(frame.origin - beam.origin), other};
    if (beam.may_lead_to(frame.origin)) best = std::min(best, candidate);
  }
  return last.may_turn && std::get<bool>(best) ? in_beam.back() : std::get<int>(best);
}

}  // namespace

std::vector<BeamPlace> follow_beam(const std::vector<PlacedComponent>& components) {
  std::vector<BeamPlace> places;
  std::vector<Beam> beams(components.size());
  std::vector<int> in_beam;
  for (const PlacedComponent& component : components) {
    const auto index = static_cast<int>(places.size());
    const Vector origin = component.placement.origin;
    BeamPlace& place = places.emplace_back();
    beams[index] = {origin, component.placement.rotation.z, true};
    if (!in_beam.empty() && !(component.is_in_beam && component.role == Role::kSource)) {
      place.after = beam_to(component.placement, beams, in_beam);
      beams[index] = beam_after(component, beams[place.after]);
      place.distance = places[place.after].distance + beams[place.after].way_to(beams[index].origin);
    }
    if (!component.is_in_beam) continue;
    // What stands beside the beam since the last component in it gets the distance that it is level with.
    for (int aside = in_beam.empty() ? index : in_beam.back() + 1; aside < index && place.after >= 0;
         ++aside) {
      const Vector start = beams[place.after].origin, step = beams[index].origin - start;
      if (length(step) < kNoStep) continue;
      const double along = dot(components[aside].placement.origin - start, normalized(step));
      places[aside] = {place.after, places[place.after].distance + along};
    }
    in_beam.push_back(index);
  }
  return places;
}

}  // namespace psim
