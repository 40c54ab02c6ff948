#include "lib/chain/frames.hpp"

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "kernels/core/photon.hpp"

namespace psim {
namespace {

using FrameChange = kernel::FrameChange<double>;

// Returns the rotation that applies `second` after `first`.
Rotation compose(const Rotation& second, const Rotation& first) {
  const Rotation back = first.inverse();
  return {back(second.x), back(second.y), back(second.z)};
}

FrameChange change_between(const Placement& from, const Placement& to) {
  constexpr double kRounding = 1e-14;  // Thousands of composed turns leave this much: a nanometre in 100 km.
  FrameChange change{FrameChange::kGeneral, from.to_local(to.origin),
                     compose(to.rotation, from.rotation.inverse())};
  const Rotation& turn = change.rotation;
  if (std::hypot(turn.y.x, turn.y.z) > kRounding || turn.y.y < 0) return change;
  if (std::abs(turn.x.z) > kRounding || turn.x.x < 0) {
    change.kind = FrameChange::kYaw;
  } else {
    change.kind = length(change.origin) > 0 ? FrameChange::kShift : FrameChange::kNone;
  }
  return change;
}

// Returns the frame in which rays arrive at each link, and at the end of the chain.
std::vector<Placement> working_frames(const Chain& chain) {
  // A jump keeps local coordinates, so both its ends need their own frames.
  std::vector<bool> ends_jump(chain.size());
  for (const Link& link : chain.links) {
    if (link.jump) ends_jump[link.jump->rule.from] = ends_jump[link.jump->rule.to] = true;
  }
  std::vector<Placement> frames(chain.size() + 1, chain.instances.back().placement);
  for (int i = chain.size() - 1; i >= 0; --i) {
    const Link& link = chain.links[i];
    const bool passive = (link.is_inert() || link.switched_off()) && !ends_jump[i];
    frames[i] = passive ? frames[i + 1] : chain.instances[i].placement;
  }
  return frames;
}

}  // namespace

Rotation rotated(const Rotation& reference, const Vector& angles) {
  const auto [sx, cx] = kernel::sincos_turns(angles.x / 360);
  const auto [sy, cy] = kernel::sincos_turns(angles.y / 360);
  const auto [sz, cz] = kernel::sincos_turns(angles.z / 360);
  const Rotation about_x{{1, 0, 0}, {0, cx, sx}, {0, -sx, cx}};
  const Rotation about_y{{cy, 0, -sy}, {0, 1, 0}, {sy, 0, cy}};
  const Rotation about_z{{cz, sz, 0}, {-sz, cz, 0}, {0, 0, 1}};
  return compose(about_z, compose(about_y, compose(about_x, reference)));
}

void connect_frames(Chain& chain) {
  const std::vector<Placement> frames = working_frames(chain);
  // As in McStas, a ray starts at the absolute origin, going along z at 1 m/s. A photon has 1/angstrom.
  const bool is_photon = chain.particle == Particle::kXray;
  chain.start = {.position = frames[0].to_local({0, 0, 0}),
                 .velocity = frames[0].rotation(Vector{0, 0, is_photon ? kernel::kLightSpeed : 1}),
                 .weight = 1,
                 .wavenumber = is_photon ? 1.0 : 0.0};
  for (int i = 0; i < chain.size(); ++i) {
    Link& link = chain.links[i];
    link.gravity = frames[i].rotation(Vector{0, chain.gravity ? -kernel::kEarthGravity : 0, 0});
    link.onward = change_between(frames[i], frames[i + 1]);
    if (link.in_group()) link.out_of_group = change_between(frames[i], frames[link.group_end]);
  }
}

}  // namespace psim
