// This file draws flat components: the faces of sources, apertures, plane monitors, mirrors and crystals.
#include <algorithm>
#include <cmath>

#include "lib/components/drawing/shapes.hpp"
#include "lib/components/drawing/subject.hpp"

namespace psim::draw {
namespace {

// The span is centred if `size` is not 0, and otherwise lies between the bounds.
std::pair<double, double> span_of(const Subject& of, double size, std::string_view low,
                                  std::string_view high) {
  return size != 0 ? std::pair{-size / 2, size / 2} : std::pair{of(low), of(high)};
}

Line centred_rectangle(double width, double height) {
  return rectangle_line(-width / 2, width / 2, -height / 2, height / 2);
}

Line window_line(const Subject& of, double z = 0) {
  if (const double radius = of("radius", "rmax"); radius > 0) return circle_line(radius);
  const auto [left, right] = span_of(of, of("xwidth"), "xmin", "xmax");
  const auto [bottom, top] = span_of(of, of("yheight"), "ymin", "ymax");
  return rectangle_line(left, right, bottom, top, z);
}

// A SlabLine is the row of a focusing crystal's slabs along y or z.
struct SlabLine {
  int count;
  double pitch, half, curvature;

  SlabLine(double slabs, double slab, double whole, double gap, double radius)
      : count(static_cast<int>(std::ceil(slabs))),
        pitch(whole != 0 ? (whole + gap) / slabs : slab + gap),
        half((pitch - gap) / 2),
        curvature(radius != 0 ? 1 / radius : 0) {}

  double centre(int i) const { return (i - (count - 1) / 2.0) * pitch; }
  // Returns how far a slab's upper edge lies towards +x.
  double lean(int i) const { return half * std::clamp(centre(i) * curvature, -1.0, 1.0); }
};

}  // namespace

void face(const Subject& of, Drawing& drawing) {
  const double width = of("size", "xwidth", "modXsize"), height = of("size", "yheight", "modZsize");
  drawing.outline.add_panel(width != 0 ? centred_rectangle(width, height) : circle_line(of("radius")));
}

void round_face(const Subject& of, Drawing& drawing) {
  drawing.outline.add_panel(of("radius") > 0 ? circle_line(of("radius"))
                                             : centred_rectangle(of("xwidth"), of("yheight")));
}

// What a beamport sees of the wings depends on the port.
void butterfly(const Subject& of, Drawing& drawing) {
  constexpr double kNominalWidth = 0.24;  // m
  drawing.outline.add_panel(centred_rectangle(kNominalWidth, of("yheight")));
}

void window(const Subject& of, Drawing& drawing) { drawing.outline.add_panel(window_line(of)); }

// The sheet is endless; a rim of it is drawn.
void aperture(const Subject& of, Drawing& drawing) {
  const Line opening = window_line(of);
  const Vector centre = (opening.front() + opening[opening.size() / 2]) * 0.5;
  const double rim = 0.4 * length(opening.front() - centre);
  Line outer;
  for (const Vector& point : opening) {
    const Vector out = point - centre;
    const bool is_round = of("radius") > 0;
    outer.push_back(
        point +
        (is_round ? normalized(out) : Vector{std::copysign(1, out.x), std::copysign(1, out.y), 0}) * rim);
  }
  drawing.outline.add_sheet(opening, outer);
}

void block(const Subject& of, Drawing& drawing) {
  const Line front = window_line(of);
  drawing.outline.add_wall(front, window_line(of, of("length")), front.size());
}

void mirror(const Subject& of, Drawing& drawing) {
  const double width = of("xwidth"), height = of("yheight");
  drawing.outline.add_panel(of("center") != 0 ? centred_rectangle(width, height)
                                              : rectangle_line(0, width, 0, height));
}

void crystal(const Subject& of, Drawing& drawing) {
  const auto [front, back] = span_of(of, of("zwidth"), "zmin", "zmax");
  const auto [bottom, top] = span_of(of, of("yheight"), "ymin", "ymax");
  Line plate = rectangle_line(front, back, bottom, top);
  for (Vector& corner : plate) std::swap(corner.x, corner.z);
  drawing.outline.add_panel(plate);
}

// Too many slabs are drawn as one.
void slab_array(const Subject& of, Drawing& drawing) {
  constexpr double kMostSlabs = 1000;
  SlabLine across(of("NH"), of("zwidth"), of("width"), of("gap"), of("RH"));
  SlabLine up(of("NV"), of("yheight"), of("height"), of("gap"), of("RV"));
  if (of("NH") * of("NV") > kMostSlabs) {
    for (SlabLine* line : {&across, &up}) *line = {1, line->count * line->pitch, 0, 0, 0};
  }
  for (int column = 0; column < across.count; ++column) {
    for (int row = 0; row < up.count; ++row) {
      Line slab = rectangle_line(-1, 1, -1, 1);
      for (Vector& corner : slab) {
        corner = {corner.x * across.lean(column) + corner.y * up.lean(row),
                  up.centre(row) + corner.y * up.half, across.centre(column) + corner.x * across.half};
      }
      drawing.outline.add_panel(slab);
    }
  }
}

void multilayer(const Subject& of, Drawing& drawing) {
  const double x = of("xwidth") / 2, z = of("zlength") / 2;
  drawing.outline.add_box({-x, -of("ythick"), -z}, {x, 0, z});
}

}  // namespace psim::draw
