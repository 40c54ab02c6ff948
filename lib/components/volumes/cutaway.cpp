#include "lib/components/volumes/cutaway.hpp"

#include <cmath>

#include "lib/components/drawing/shapes.hpp"

namespace psim::volumes {
namespace {

// The profile's points have a radius in x and a height in y, from the top of the axis to its bottom.
void draw_turned_profile(const std::vector<Vector>& profile, draw::Outline& outline) {
  constexpr double kFrom = -0.25, kTo = 0.5;
  draw::Line last;
  std::array<draw::Line, 2> cuts;
  for (const Vector& point : profile) {
    const draw::Line ring = draw::level_arc(point.x, point.y, kFrom, kTo);
    if (!last.empty()) outline.add_sheet(last, ring);
    cuts[0].push_back(ring.front());
    cuts[1].push_back(ring.back());
    last = ring;
  }
  outline.lines.insert(outline.lines.end(), cuts.begin(), cuts.end());
}

std::vector<Vector> profile_of(const kernel::PlacedSolid<double>& solid) {
  const double radius = solid.half.x, top = solid.half.y, flare = solid.slope_x * top;
  if (solid.form != kernel::SolidForm::kSphere)
    return {{0, top, 0}, {radius + flare, top, 0}, {radius - flare, -top, 0}, {0, -top, 0}};
  constexpr int kZones = 8;
  std::vector<Vector> profile;
  for (int i = 0; i <= kZones; ++i) {
    const auto [sine, cosine] = kernel::sincos_turns(0.5 * i / kZones);
    profile.push_back({radius * sine, radius * cosine, 0});
  }
  return profile;
}

void draw_open_box(const kernel::PlacedSolid<double>& box, draw::Outline& outline) {
  std::array<draw::Line, 2> lids;
  for (std::size_t lid = 0; lid < 2; ++lid) {
    const auto at = [&](double side, double end) {
      const double z = end * box.half.z;
      return Vector{side * (box.half.x + box.slope_x * z),
                    (lid == 0 ? -1 : 1) * (box.half.y + box.slope_y * z), z};
    };
    lids.at(lid) = {at(-1, 0), at(-1, 1), at(1, 1), at(1, -1), at(0, -1)};
    outline.add_sheet(lids.at(lid), {at(0, 0)});
    outline.lines.push_back({at(-1, 0), at(0, 0), at(0, -1)});
  }
  outline.add_wall(lids[0], lids[1], lids[0].size());
}

}  // namespace

void draw_cut_open(const kernel::PlacedSolid<double>& solid, const Pools& pools, draw::Outline& outline) {
  switch (solid.form) {
    case kernel::SolidForm::kMesh:
      return draw::draw_mesh(*solid.mesh.in(surroundings_of(pools)), pools, outline, true);
    case kernel::SolidForm::kBox:
    case kernel::SolidForm::kTaperedBox: return draw_open_box(solid, outline);
    default: return draw_turned_profile(profile_of(solid), outline);
  }
}

}  // namespace psim::volumes
