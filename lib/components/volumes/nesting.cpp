#include "lib/components/volumes/nesting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/components/volumes/solids.hpp"
#include "lib/data/hierarchy.hpp"

namespace psim::volumes {
namespace {

using AllFeatures = kernel::Fixed<kernel::kAllVolumeFeatures>;

constexpr std::array kCoordinates{&Vector::x, &Vector::y, &Vector::z};
// Volumes that reach into each other by less than this many metres only share a face.
constexpr double kTouching = 1e-9;
constexpr double kRounding = 1e-13;

Bounds common_part(Bounds a, const Bounds& b) {
  for (const auto axis : kCoordinates) {
    a.low.*axis = std::max(a.low.*axis, b.low.*axis);
    a.high.*axis = std::min(a.high.*axis, b.high.*axis);
  }
  return a;
}

double least_side(const Bounds& box) {
  const Vector sides = box.high - box.low;
  return std::min({sides.x, sides.y, sides.z});
}

class Nester {
 public:
  Nester(const Arguments& master, const std::vector<int>& active)
      : master_(master), declared_(declarations_of(master).volumes) {
    for (const int number : active) placed_.push_back({&declared_[number]});
  }

  Nesting nest() {
    choose_frame();
    for (std::size_t region = 1; region < placed_.size(); ++region) add_region(static_cast<int>(region));
    std::ranges::stable_sort(by_priority_, {}, [&](int region) { return placed_[region].volume->priority; });
    nesting_.regions.solids = add_records(master_.pools(), solids_);
    link_regions();
    nesting_.regions.regions = add_records(master_.pools(), regions_);
    nesting_.regions.boxes = add_records(master_.pools(), boxes_);
    return nesting_;
  }

 private:
  // This is a volume in the frame of the regions.
  struct Placed {
    const DeclaredVolume* volume = nullptr;
    std::vector<Vector> hull{};
    Bounds box{};
    std::vector<int> intruders{};
  };

  void place_hulls() {
    for (Placed& placed : std::span(placed_).subspan(1)) {
      placed.hull.clear();
      for (const Vector& point : placed.volume->hull)
        placed.hull.push_back(nesting_.frame.to_local(placed.volume->placement.to_absolute(point)));
      const Vector padding = Vector{1, 1, 1} * placed.volume->padding;
      placed.box = bounds_of(placed.hull);
      placed.box = {placed.box.low - padding, placed.box.high + padding};
    }
  }

  // A frame in the middle of the volumes keeps single precision sharp, wherever the master stands. Most
  // volumes share the first one's axes, and then need no rotation.
  void choose_frame() {
    nesting_.frame = placed_.size() > 1 ? placed_[1].volume->placement : master_.placement();
    place_hulls();
    std::vector<Vector> corners;
    for (const Placed& placed : std::span(placed_).subspan(1)) {
      if (!placed.volume->is_mask) corners.insert(corners.end(), {placed.box.low, placed.box.high});
    }
    if (corners.empty()) return;
    const Bounds all = bounds_of(corners);
    nesting_.frame.origin = nesting_.frame.to_absolute((all.low + all.high) * 0.5);
    nesting_.radius = 0.501 * length(all.high - all.low);
    place_hulls();
  }

  void add_solids_of(const DeclaredVolume& volume) {
    for (kernel::PlacedSolid<double> solid : volume.solids) {
      solid.pose = pose_within(nesting_.frame, volume.placement);
      solid.is_upright = std::hypot(solid.pose.rotation.y.x, solid.pose.rotation.y.z) < kRounding;
      solids_.push_back(solid);
    }
  }

  // A mask keeps its region's number, as in McStas, but no ray is ever in that region.
  void add_region(int region) {
    const DeclaredVolume& volume = *placed_[region].volume;
    const auto first = static_cast<int>(solids_.size());
    add_solids_of(volume);
    for (const int mask : volume.masks) add_solids_of(declared_[mask]);
    regions_.push_back(
        {first, static_cast<int>(solids_.size()) - first, volume.solids.size() > 1, volume.in_any_mask});
    if (!volume.is_mask) by_priority_.push_back(region);
  }

  // A wrong "no" costs only time.
  bool encloses(int outer, int inner) const {
    const kernel::PlacedSolid<double>& solid = solids_[regions_[outer].first_solid];
    if (regions_[outer].solids > 1 || solid.form == kernel::SolidForm::kMesh) return false;
    return std::ranges::all_of(placed_[inner].hull, [&](const Vector& point) {
      return solid.outermost_face(solid.pose.point_in(point)).distance + placed_[inner].volume->padding <
             kRounding;
    });
  }

  // Each region goes down the lower priorities, and intrudes on those that it reaches into. The first that
  // encloses it is its parent, and hides it from the rest.
  void link_regions() {
    for (auto region = by_priority_.begin(); region != by_priority_.end(); ++region) {
      int& parent = regions_[*region].parent;
      for (auto lower = region; lower != by_priority_.begin();) {
        const Bounds shared = common_part(placed_[*--lower].box, placed_[*region].box);
        if (least_side(shared) < kernel::kFaceTolerance<double> / 2) continue;
        if (placed_[*lower].volume->priority == placed_[*region].volume->priority) {
          refuse_overlap(*lower, *region, shared);
        } else if (parent == kernel::kOutside) {
          placed_[*lower].intruders.push_back(*region);
          if (encloses(*lower, *region)) parent = *lower;
        }
      }
      if (parent == kernel::kOutside) placed_[kernel::kOutside].intruders.push_back(*region);
    }
    for (std::size_t region = 0; region < placed_.size(); ++region) add_hierarchy(region);
  }

  void add_hierarchy(std::size_t region) {
    const std::vector<int>& intruders = placed_[region].intruders;
    const auto first_box = static_cast<int>(boxes_.size());
    if (!intruders.empty()) {
      std::vector<Bounds> items;
      items.reserve(intruders.size());
      for (const int intruder : intruders) items.push_back(placed_[intruder].box);
      // Boxes are wider by far more than single precision rounds, so that they hide no volume.
      const Hierarchy tree(items, 1e-5 * nesting_.radius + kernel::kFaceTolerance<float>, 1);
      for (std::size_t i = 0; i < tree.boxes.size(); ++i) {
        const bool is_leaf = tree.first_items[i + 1] > tree.first_items[i];
        boxes_.push_back({narrow<float>(tree.boxes[i]), first_box + tree.skips[i],
                          is_leaf ? intruders[tree.order[tree.first_items[i]]] : kernel::kOutside});
      }
    }
    regions_[region].first_box = first_box;
    regions_[region].end_box = static_cast<int>(boxes_.size());
  }

  // Returns a point of a line that lies within both regions.
  std::optional<Vector> point_in_both(int one, int other, const Vector& start,
                                      const Vector& direction) const {
    const kernel::Surroundings<double> context = surroundings_of(master_.pools());
    const auto flight = kernel::StraightFlight<double>::from(start, direction);
    for (double from = 0; from < kernel::kForever;) {
      const auto presence = [&](int region) {
        return nesting_.regions.presence<AllFeatures>(regions_[region], flight, from + kTouching, context);
      };
      const kernel::Presence<double> a = presence(one), b = presence(other);
      const double until = std::min(a.until, b.until);
      if (a.inside && b.inside && until - from > 2 * kTouching)
        return start + direction * ((from + until) / 2);
      from = until;
    }
    return std::nullopt;
  }

  // Grids of lines along the three axes cross the box that the two have in common. They find an overlap
  // however thin it is, unless it is also narrower than their spacing.
  void refuse_overlap(int one, int other, const Bounds& shared) const {
    constexpr int kLines = 24;
    if (least_side(shared) < kTouching) return;
    const Vector sides = shared.high - shared.low;
    for (int line = 0; line < 3 * kLines * kLines; ++line) {
      const auto axis = [&](int i) { return kCoordinates.at((line + i) % 3); };
      const int row = line / 3 / kLines, column = line / 3 % kLines;
      Vector start = shared.low, direction{};
      direction.*axis(0) = 1;
      start.*axis(1) += sides.*axis(1) * (row + 0.43) / kLines;
      start.*axis(2) += sides.*axis(2) * (column + 0.61) / kLines;
      const std::optional<Vector> point = point_in_both(one, other, start, direction);
      if (!point) continue;
      const DeclaredVolume &first = *placed_[one].volume, &second = *placed_[other].volume;
      const Vector place = second.placement.to_local(nesting_.frame.to_absolute(*point));
      const bool is_hollow = first.solids.size() > 1 || second.solids.size() > 1;
      Arguments(master_.context(), second.instance)
          .refuse(fmt::format(
              "it overlaps '{}', as at ({:.4g}, {:.4g}, {:.4g}) m in its own frame, and both have the "
              "priority {}. {}, or give the one that is to count there a higher priority.",
              first.name, place.x, place.y, place.z, first.priority,
              is_hollow ? "Make the inner one fit the cavity" : "Move them apart"));
    }
  }

  const Arguments& master_;
  const std::vector<DeclaredVolume>& declared_;
  Nesting nesting_;
  std::vector<Placed> placed_{Placed{}};
  std::vector<kernel::RegionShape> regions_{kernel::RegionShape{}};
  std::vector<int> by_priority_;
  std::vector<kernel::PlacedSolid<double>> solids_;
  std::vector<kernel::RegionBox> boxes_;
};

}  // namespace

Nesting nest(const Arguments& master, const std::vector<int>& active) {
  return Nester(master, active).nest();
}

}  // namespace psim::volumes
