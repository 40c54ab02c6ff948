#include "lib/cli/pages/channel.hpp"

#include <algorithm>
#include <cmath>

namespace psim::pages {
namespace {

constexpr double kStride = 0.05;      // The walls are checked at this interval, in metres.
constexpr double kAgreement = 0.001;  // The way must agree with the kernel to this distance, in metres.
constexpr int kMostStrides = 100000;

struct Flight {
  Vector position, velocity;
  double time;

  Flight after(double duration, const Vector& pull) const {
    return {position + (velocity + pull * (duration / 2)) * duration, velocity + pull * duration,
            time + duration};
  }
};

// A Slot is the two walls, across x or y, between which a ray flies.
struct Slot {
  const Channel::WallPair& walls;
  double Vector::*axis;
  int number;

  static Slot around(const Channel::WallPair& walls, double Vector::*axis, const Vector& at) {
    const double half = walls.half(at.z), pitch = (2 * half + walls.blade) / walls.slots;
    return {walls, axis, static_cast<int>(std::clamp((at.*axis + half) / pitch, 0.0, walls.slots - 1.0))};
  }

  // Returns the side, 1 or -1, on which a point lies outside the slot, or 0 if it is inside.
  double side_passed(const Vector& at) const {
    return at.*axis > walls.wall(number, 1, at.z) ? 1 : at.*axis < walls.wall(number, -1, at.z) ? -1 : 0;
  }

  void reflect(Flight& flight, double side) const {
    constexpr double kStep = 1e-6;
    const double z = flight.position.z;
    Vector normal{0, 0,
                  (walls.wall(number, side, z - kStep) - walls.wall(number, side, z + kStep)) / (2 * kStep)};
    normal.*axis = 1;
    flight.velocity = flight.velocity - normal * (2 * dot(flight.velocity, normal) / dot(normal, normal));
  }
};

// Flies on for that duration, or to just before a wall, where the ray reflects. Returns whether it reflected.
bool stride(Flight& flight, double duration, const Vector& pull, const std::array<Slot, 2>& slots) {
  const auto is_outside = [&](double time) {
    const Vector at = flight.after(time, pull).position;
    return slots[0].side_passed(at) != 0 || slots[1].side_passed(at) != 0;
  };
  if (!is_outside(duration)) {
    flight = flight.after(duration, pull);
    return false;
  }
  constexpr int kHalvings = 30;
  double inside = 0, outside = duration;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (inside + outside) / 2;
    (is_outside(middle) ? outside : inside) = middle;
  }
  const Vector beyond = flight.after(outside, pull).position;
  flight = flight.after(inside, pull);
  const Slot& slot = slots[slots[0].side_passed(beyond) != 0 ? 0 : 1];
  slot.reflect(flight, slot.side_passed(beyond));
  return true;
}

}  // namespace

std::vector<Waypoint> way_through(const Channel& channel, const kernel::State<double>& before,
                                  const kernel::Ray<double>& left, const Vector& gravity) {
  if (!(before.velocity.z > 0)) return {};
  Flight flight = Flight{before.position, before.velocity, before.time}.after(
      std::max(-before.position.z / before.velocity.z, 0.0), gravity);
  const std::array slots{Slot::around(channel.sides, &Vector::x, flight.position),
                         Slot::around(channel.lids, &Vector::y, flight.position)};
  if (slots[0].side_passed(flight.position) != 0 || slots[1].side_passed(flight.position) != 0) return {};
  Vector pull = channel.own_gravity.value_or(gravity);
  pull.x -= channel.curvature * kernel::square(flight.velocity.z);

  std::vector<Waypoint> way;
  double noted_z = 0;
  const auto note = [&] {
    way.push_back({channel.place(flight.position), flight.time});
    noted_z = flight.position.z;
  };
  note();
  bool is_checked = false;
  for (int strides = 0; strides < kMostStrides && flight.velocity.z > 0; ++strides) {
    const double to_exit = (channel.length - flight.position.z) / flight.velocity.z;
    const double to_check = left.time - flight.time;
    constexpr double kAtOnce = 1e-12;  // s
    if (!is_checked && std::min(to_check, to_exit) < kAtOnce) {
      const Vector miss = channel.place(flight.after(to_check, pull).position) - left.position;
      if (!(std::hypot(miss.x, miss.y) < kAgreement)) return {};
      is_checked = true;
    }
    if (is_checked && (to_exit < kAtOnce || !left.alive())) {
      note();
      return way;
    }
    const double duration = std::min({kStride / flight.velocity.z, to_exit, is_checked ? to_exit : to_check});
    if (stride(flight, duration, pull, slots) ||
        (length(pull) > 0 && flight.position.z > noted_z + draw::kChord))
      note();
  }
  return {};
}

}  // namespace psim::pages
