#include "lib/components/volumes/concentric.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/components/volumes/family.hpp"
#include "lib/components/volumes/solids.hpp"

namespace psim::volumes {
namespace {

double size_or_zero(const Instance& instance, std::string_view name) {
  const Argument* argument = argument_named(instance, name);
  const double* size =
      argument != nullptr && argument->value ? std::get_if<double>(&*argument->value) : nullptr;
  return size != nullptr ? *size : 0;
}

bool is_plain_sample(const Instance& instance) {
  return instance.type->role == Role::kSample && !instance.is_switched_off &&
         !is_union_type(instance.type->name);
}

bool are_halves(const Instance& one, const Instance& other) {
  const auto is_equal = [&](const char* size) {
    return size_or_zero(one, size) == size_or_zero(other, size);
  };
  return is_plain_sample(other) &&
         length(one.placement.origin - other.placement.origin) < kernel::kEntranceTolerance &&
         std::ranges::all_of(std::array{"radius", "xwidth", "yheight", "zdepth", "thickness"}, is_equal);
}

kernel::PlacedSolid<double> outside_of(const Instance& sample) {
  const double wall = std::max(-size_or_zero(sample, "thickness"), 0.0),
               radius = size_or_zero(sample, "radius") + wall;
  const Vector half = Vector{size_or_zero(sample, "xwidth"), size_or_zero(sample, "yheight"),
                             size_or_zero(sample, "zdepth")} *
                      0.5;
  if (half.x > 0 && half.y > 0 && half.z > 0)
    return {.half = half + Vector{wall, wall, wall}, .form = kernel::SolidForm::kBox};
  return {.half = {radius, half.y, radius},
          .form = half.y > 0 ? kernel::SolidForm::kCylinder : kernel::SolidForm::kSphere};
}

void check_fit(const Arguments& can, const kernel::PlacedSolid<double>& cavity, const Instance& sample) {
  DeclaredVolume inner{.solids = {outside_of(sample)}};
  add_hull(inner, can.pools());
  // The hull of a cylinder is a little wider than the cylinder.
  const double slack = 0.002 * inner.solids[0].half.x;
  double excess = 0;
  for (const Vector& point : inner.hull) {
    const Vector place = can.placement().to_local(sample.placement.to_absolute(point));
    excess = std::max(excess, cavity.outermost_face(place).distance + inner.padding);
  }
  if (excess <= slack) return;
  can.object_to("concentric",
                fmt::format("'{}' stands in its cavity, but reaches {:.2g} m beyond it, where both would "
                            "scatter. Make it fit, or make both of them volumes.",
                            sample.name, excess));
}

}  // namespace

void check_concentric(const Arguments& can, const kernel::Shape<double>& shape, bool is_tube) {
  if (can.instance().is_switched_off) return;
  const std::span instances(can.context().instances);
  const auto is_other_half = [&](const Instance& other) { return are_halves(can.instance(), other); };
  if (std::ranges::any_of(instances.first(can.index()), is_other_half)) return;
  const auto later = instances.subspan(can.index() + 1);
  const auto second = std::ranges::find_if(later, is_other_half);
  if (second == later.end()) {
    return can.object_to("concentric",
                         "no second half of the same size follows at this place, so rays would leave "
                         "through no wall. Add that after what stands inside, or make it a volume.");
  }
  kernel::PlacedSolid<double> cavity{
      .half = {shape.inner.x, is_tube ? kernel::kForever : shape.inner.y, shape.inner.z},
      .form = shape.solid == kernel::SampleForm::kBox        ? kernel::SolidForm::kBox
              : shape.solid == kernel::SampleForm::kCylinder ? kernel::SolidForm::kCylinder
                                                             : kernel::SolidForm::kSphere};
  for (const Instance& sample : std::span(later.begin(), second)) {
    if (is_plain_sample(sample) &&
        length(can.placement().to_local(sample.placement.origin)) < length(shape.outer))
      check_fit(can, cavity, sample);
  }
}

}  // namespace psim::volumes
