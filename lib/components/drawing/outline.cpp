#include "lib/components/drawing/outline.hpp"

#include <algorithm>
#include <cmath>

namespace psim::draw {
namespace {

constexpr int kStepsInATurn = 48;

template <class Place>
Line arc_through(double from, double to, const Place& place) {
  const int steps =
      std::max(1, static_cast<int>(std::ceil(std::min(std::abs(to - from), 1.0) * kStepsInATurn)));
  Line line;
  for (int i = 0; i <= steps; ++i) {
    const double angle = 2 * kernel::kPi * std::lerp(from, to, static_cast<double>(i) / steps);
    line.push_back(place(std::sin(angle), std::cos(angle)));
  }
  return line;
}

// Cramer's rule gives the intersection.
std::optional<double> time_to_triangle(const Vector& a, const Vector& b, const Vector& c,
                                       const Vector& position, const Vector& velocity) {
  const Vector normal = cross(b - a, c - a), offset = position - a, moment = cross(offset, velocity);
  const double closing = -dot(velocity, normal);
  const double u = dot(c - a, moment) / closing, v = -dot(b - a, moment) / closing;
  if (!(u >= 0 && v >= 0 && u + v <= 1)) return std::nullopt;
  return dot(offset, normal) / closing;
}

}  // namespace

Line rectangle_line(double left, double right, double bottom, double top, double z) {
  return {{left, bottom, z}, {right, bottom, z}, {right, top, z}, {left, top, z}, {left, bottom, z}};
}

Line circle_line(double radius, double centre_y, double z) { return upright_arc(radius, centre_y, 0, 1, z); }

Line upright_arc(double radius, double centre_y, double from, double to, double z) {
  return arc_through(from, to, [&](double sin, double cos) {
    return Vector{radius * sin, centre_y + radius * cos, z};
  });
}

Line level_arc(double radius, double y, double from, double to) {
  return arc_through(from, to, [&](double sin, double cos) { return Vector{radius * sin, y, radius * cos}; });
}

void Outline::add_sheet(Line first, Line second) {
  sheets.push_back({lines.size(), lines.size() + 1});
  lines.push_back(std::move(first));
  lines.push_back(std::move(second));
}

void Outline::add_panel(Line ring) {
  const Vector corner = ring.front();
  add_sheet(std::move(ring), {corner});
}

void Outline::add_wall(const Line& first, const Line& second, std::size_t ribs) {
  add_sheet(first, second);
  for (std::size_t rib = 0; rib < ribs; ++rib) {
    const std::size_t i = rib * (first.size() - 1) / (ribs - 1);
    lines.push_back({first[i], second[i]});
  }
}

void Outline::add_box(const Vector& low, const Vector& high) {
  const Line front = rectangle_line(low.x, high.x, low.y, high.y, low.z);
  const Line back = rectangle_line(low.x, high.x, low.y, high.y, high.z);
  add_wall(front, back, front.size());
  add_panel(front);
  add_panel(back);
}

void Outline::add_cylinder(double radius, double bottom, double top) {
  add_wall(level_arc(radius, bottom), level_arc(radius, top), 5);
}

void Outline::add_sphere(double radius) {
  constexpr int kZones = 8;
  const auto parallel = [&](int i) {
    const double angle = kernel::kPi * i / kZones;
    return level_arc(radius * std::sin(angle), radius * std::cos(angle));
  };
  lines.push_back(parallel(0));
  for (int i = 1; i <= kZones; ++i) {
    sheets.push_back({lines.size() - 1, lines.size()});
    lines.push_back(parallel(i));
  }
  Line meridian = circle_line(radius);
  lines.push_back(meridian);
  for (Vector& point : meridian) std::swap(point.x, point.z);
  lines.push_back(meridian);
}

std::optional<double> Outline::time_to_hit(const Vector& position, const Vector& velocity) const {
  std::optional<double> last;
  for (const auto& sheet : sheets) {
    const Line &a = lines[sheet[0]], &b = lines[sheet[1]];
    for (std::size_t i = 0; i + 1 < a.size(); ++i) {
      const Vector &here = b[std::min(i, b.size() - 1)], &next = b[std::min(i + 1, b.size() - 1)];
      last = std::max({last, time_to_triangle(a[i], a[i + 1], here, position, velocity),
                       time_to_triangle(a[i + 1], next, here, position, velocity)});
    }
  }
  return last;
}

}  // namespace psim::draw
