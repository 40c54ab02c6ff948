#include "lib/cli/pages/ray_path.hpp"

#include <cmath>

#include "kernels/core/neutron.hpp"

namespace psim::pages {
namespace {

constexpr double kNoDistance = 1e-9;  // m
// This angle, in radians, exceeds what gravity gives between most components.
constexpr double kNoTurn = 1e-4;

}  // namespace

void PathFinder::see(int link, const kernel::Ray<double>& ray, const std::vector<Turn>& within) {
  const Drawing& drawing = drawings_[link];
  const Link& rules = chain_.links[link];
  // A member of a group that does not scatter the ray puts it back.
  if (rules.in_group() && ray.scattered == 0 && drawing.role != Role::kSource) return;
  const Placement& frame = chain_.instances[link].placement;
  kernel::State<double> now = ray;
  now.position = frame.to_absolute(ray.position);
  now.velocity = frame.rotation.inverse()(ray.velocity);

  const bool has_moved = last_ && length(now.position - last_->position) > kNoDistance;
  if (!last_ || drawing.role == Role::kSource) {
    path_ = {path_.source, ray.wavenumber > 0 ? 2 * kernel::kPi / ray.wavenumber
                                              : kernel::kSpeedTimesWavelength / length(ray.velocity)};
    add_corner(link, ray.position, ray.time, true);
  } else if (!within.empty()) {
    for (const Turn& turn : within) add_corner(link, turn.position, turn.time, true);
    if (ray.alive()) add_corner(link, ray.position, ray.time, false);
  } else if (!drawing.channel || !follow_guide(link, ray)) {
    const bool turns = length(now.velocity - last_->velocity) > kNoTurn * length(now.velocity);
    if (!turns && !drawing.channel && drawing.role != Role::kSample) follow_clock(now);
    if (has_moved) {
      add_corner(link, ray.position, ray.time, turns);
    } else if (drawing.role == Role::kMonitor) {
      monitors_ahead_.push_back(link);
    }
    if (drawing.channel && turns) path_.straight_guides.push_back(link);
  }
  if (drawing.gate && ray.alive() && (has_moved || ray.scattered != 0))
    path_.choppers.push_back({link, ray.time - (ray.position.z - drawing.gate->z) / ray.velocity.z});
  last_ = now;
}

// A monitor that restores the ray has not moved it, so the path is extended to the last such monitor it hits.
RayPath PathFinder::finish() {
  for (const int link : std::vector(monitors_ahead_)) {
    const kernel::State<double> state = last_state_in(link);
    const std::optional<double> flight = drawings_[link].outline.time_to_hit(state.position, state.velocity);
    if (flight && state.time + *flight > path_.corners.back().time)
      add_corner(link, state.position + state.velocity * *flight, state.time + *flight, false);
  }
  return path_;
}

kernel::State<double> PathFinder::last_state_in(int link) const {
  const Placement& frame = chain_.instances[link].placement;
  kernel::State<double> state = *last_;
  state.position = frame.to_local(state.position);
  state.velocity = frame.rotation(state.velocity);
  return state;
}

bool PathFinder::follow_guide(int link, const kernel::Ray<double>& ray) {
  const std::vector<Waypoint> way =
      way_through(*drawings_[link].channel, last_state_in(link), ray, chain_.links[link].gravity);
  for (const Waypoint& point : way) add_corner(link, point.position, point.time, true);
  return !way.empty();
}

// After a steady source, the first chopper gives a ray its time. The path before it is moved to match.
void PathFinder::follow_clock(const kernel::State<double>& now) {
  if (!path_.choppers.empty()) return;
  const double flight = dot(now.position - last_->position, now.velocity) / dot(now.velocity, now.velocity);
  const double shift = now.time - last_->time - flight;
  if (!std::isfinite(shift)) return;
  for (RayPath::Corner& corner : path_.corners) corner.time += shift;
}

// A path has been extended to a guide's exit, but the next component may stand before that.
void PathFinder::add_corner(int link, const Vector& local, double time, bool turns) {
  std::vector<RayPath::Corner>& corners = path_.corners;
  if (corners.size() > 1 && drawings_[corners.back().link].channel && corners.back().time > time)
    corners.pop_back();
  corners.push_back({link, chain_.instances[link].placement.to_absolute(local), time, turns});
  monitors_ahead_.clear();
}

}  // namespace psim::pages
