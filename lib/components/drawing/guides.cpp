#include <algorithm>
#include <cmath>

#include "kernels/guides/elliptic_guide.hpp"
#include "kernels/guides/segmented_guide.hpp"
#include "lib/components/drawing/shapes.hpp"
#include "lib/components/drawing/subject.hpp"

namespace psim::draw {
namespace {

Channel::WallPair flat_walls(double entrance, double exit, double length, double slots = 1,
                             double blade = 0) {
  const auto half = [=](double z) { return std::lerp(entrance, exit, length > 0 ? z / length : 0) / 2; };
  return {half, std::max(static_cast<int>(slots), 1), blade};
}

Channel::WallPair elliptic_walls(const kernel::Conic<double>& ellipse) {
  return {[ellipse](double at) { return std::sqrt(std::max(ellipse.squared_half(at), 0.0)); }};
}

Channel::WallPair tabulated_walls(const Subject& of, const kernel::SegmentedWalls<double>& walls) {
  const std::span entrances = of.elements(walls.entrances), exits = of.elements(walls.exits);
  return {[entrances, exits, count = walls.entrances.size, length = of("l")](double z) {
    const double place = z / length * count;
    const int segment = static_cast<int>(std::clamp(place, 0.0, count - 1.0));
    return std::lerp(entrances[segment], exits[segment], place - segment);
  }};
}

double curvature_of(double radius) { return radius == 0 ? 0 : 1 / radius; }

void draw_channel(Channel channel, Drawing& drawing) {
  constexpr int kMostBlades = 20;
  Outline& outline = drawing.outline;
  const std::vector<double> cross_sections = channel.cross_sections();
  const auto rail = [&](int slot, double side, double up) {
    Line line;
    for (const double z : cross_sections)
      line.push_back(channel.place({channel.sides.wall(slot, side, z), up * channel.lids.half(z), z}));
    return line;
  };
  const int last = channel.sides.slots - 1;
  outline.lines = {rail(0, -1, -1), rail(last, 1, -1), rail(last, 1, 1), rail(0, -1, 1)};
  outline.sheets = {{0, 1}, {1, 2}, {2, 3}, {3, 0}};
  for (const std::size_t end : {std::size_t{0}, cross_sections.size() - 1}) {
    Line frame;
    for (const int corner : {0, 1, 2, 3, 0}) frame.push_back(outline.lines[corner][end]);
    outline.lines.push_back(frame);
  }
  for (int slot = 0; slot < last && last <= kMostBlades; ++slot)
    outline.add_wall(rail(slot, 1, -1), rail(slot, 1, 1), 2);
  drawing.channel = std::move(channel);
}

}  // namespace

void straight_guide(const Subject& of, Drawing& drawing) {
  Channel channel{of("l")};
  channel.sides = flat_walls(of("w1"), of("w2", "w1"), of("l"), of("nslit"), of("d"));
  channel.lids = flat_walls(of("h1"), of("h2", "h1"), of("l"), of("nhslit"), of("d"));
  if (of("G") != 0 && !of.arguments.gravity())
    channel.own_gravity = of.arguments.placement().rotation(Vector{0, of("G"), 0});
  draw_channel(channel, drawing);
}

void curved_guide(const Subject& of, Drawing& drawing) {
  Channel channel{of("l")};
  channel.sides = flat_walls(of("w1"), of("w1"), 0);
  channel.lids = flat_walls(of("h1"), of("h1"), 0);
  channel.curvature = 1 / of("curvature");
  channel.looks_bent = true;
  draw_channel(channel, drawing);
}

void bender(const Subject& of, Drawing& drawing) {
  Channel channel{of("l") != 0 ? of("l") : of("Win") * of("r")};
  channel.sides = flat_walls(of("w"), of("w"), 0, of("k"), of("d"));
  channel.lids = flat_walls(of("h"), of("h"), 0);
  channel.curvature = -1 / (of("r") - of("w") / 2);
  draw_channel(channel, drawing);
}

void elliptic_guide(const Subject& of, Drawing& drawing) {
  const auto guide = of.kernel_as<kernel::EllipticGuide<double>>().value();
  Channel channel{guide.length};
  channel.sides = elliptic_walls(guide.sides);
  channel.lids = elliptic_walls(guide.lids);
  channel.curvature = -guide.inverse_radius;
  channel.has_curved_walls = true;
  channel.own_gravity = guide.gravity;
  draw_channel(channel, drawing);
}

void tapering_guide(const Subject& of, Drawing& drawing) {
  const auto guide = of.kernel_as<kernel::SegmentedGuide<double>>().value();
  Channel channel{of("l")};
  channel.sides = tabulated_walls(of, guide.sides);
  channel.lids = tabulated_walls(of, guide.lids);
  channel.curvature = curvature_of(of("curvature"));
  channel.has_curved_walls = true;
  draw_channel(channel, drawing);
}

void v_cavity(const Subject& of, Drawing& drawing) {
  constexpr int kMostVs = 10;
  const double width = of("xwidth"), top = of("yheight") / 2, length = of("length"),
               pitch = width / of("nvs");
  Channel channel{length};
  channel.sides = flat_walls(width, width, 0);
  channel.lids = flat_walls(2 * top, 2 * top, 0);
  draw_channel(channel, drawing);
  for (int i = 0; i < of("nvs") && of("nvs") <= kMostVs; ++i) {
    const double left = i * pitch - width / 2;
    const auto v = [&](double y) {
      return Line{{left, y, length}, {left + pitch / 2, y, 0}, {left + pitch, y, length}};
    };
    drawing.outline.add_wall(v(-top), v(top), 3);
  }
}

}  // namespace psim::draw
