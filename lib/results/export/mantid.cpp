#include "lib/results/export/mantid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>
#include <utility>

#include "kernels/core/neutron.hpp"
#include "lib/base/axis_angle.hpp"
#include "lib/results/pixels.hpp"

namespace psim::mantid {
namespace {

constexpr double kPixelDepth = 1e-4;  // m; Mantid needs a solid.

std::string escaped(const std::string& text) {
  return boost::property_tree::xml_parser::encode_char_entities(text);
}

std::string coordinates_of(const Vector& point) {
  return fmt::format(R"(x="{:.12g}" y="{:.12g}" z="{:.12g}")", point.x, point.y, point.z);
}

std::string location_of(const Placement& placement) {
  const auto [axis, angle] = axis_angle_of(placement.rotation);
  return fmt::format(R"(<location {} rot="{:.12g}" axis-x="{:.12g}" axis-y="{:.12g}" axis-z="{:.12g}"/>)",
                     coordinates_of(placement.origin), angle / kernel::kDegree, axis.x, axis.y, axis.z);
}

// The corners are measured from the pixel's centre. Its solid lies behind them.
std::string pixel_type(const std::string& name, const std::array<Vector, 4>& corners) {
  const Vector normal = cross(corners[3] - corners[1], corners[2] - corners[0]);
  const Vector depth = length(normal) > 0 ? normalized(normal) * kPixelDepth : Vector{0, 0, kPixelDepth};
  std::string points;
  for (const auto& [side, corner] :
       {std::pair{"left-{}-bottom", 3}, {"left-{}-top", 2}, {"right-{}-top", 1}, {"right-{}-bottom", 0}}) {
    points +=
        fmt::format("    <{}-point {}/>\n    <{}-point {}/>\n", fmt::format(fmt::runtime(side), "front"),
                    coordinates_of(corners.at(corner)), fmt::format(fmt::runtime(side), "back"),
                    coordinates_of(corners.at(corner) + depth));
  }
  return fmt::format(
      "<type name=\"{}\" is=\"detector\">\n  <hexahedron id=\"shape\">\n{}  </hexahedron>\n  <algebra "
      "val=\"shape\"/>\n</type>\n",
      name, points);
}

std::string flat_pixel_type(const std::string& name, const Pixels& pixels) {
  const double x = pixels.width() / 2, y = pixels.height() / 2;
  return pixel_type(name, {{{-x, -y, 0}, {-x, y, 0}, {x, y, 0}, {x, -y, 0}}});
}

// Mantid numbers the pixels in the order of their locations.
std::string cylinder_types(const std::string& type, const Pixels& pixels) {
  std::string text, part = type + "-pixel";
  for (const AxisLayout& axis : pixels.axes) {
    const std::string whole = &axis == pixels.axes.data() ? type + "-line" : type;
    text += fmt::format("<type name=\"{}\">\n  <component type=\"{}\">\n", whole, std::exchange(part, whole));
    for (int bin = 0; bin < axis.bins; ++bin) {
      const double value = axis.centre(bin), angle = value * kernel::kDegree;
      const Placement on_ring{Vector{std::sin(angle), 0, std::cos(angle)} * pixels.radius,
                              rotation_of({{0, 1, 0}, angle})};
      text += fmt::format("    {}\n", location_of(axis.name == "y" ? Placement{{0, value, 0}} : on_ring));
    }
    text += "  </component>\n</type>\n";
  }
  return text + flat_pixel_type(type + "-pixel", pixels);
}

std::string polygon_types(const std::string& type, const Pixels& pixels) {
  std::string parts, shapes;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    Pixel pixel = pixels[i];
    for (Vector& corner : pixel.corners) corner = corner - pixel.centre;
    const std::string name = fmt::format("{}-pixel-{}", type, i);
    parts += fmt::format("  <component type=\"{}\"><location {}/></component>\n", name,
                         coordinates_of(pixel.centre));
    shapes += pixel_type(name, pixel.corners);
  }
  return fmt::format("<type name=\"{}\">\n{}</type>\n{}", type, parts, shapes);
}

// Other readers find the detectors by the start of the name of their type.
std::string detector_definition(std::size_t number, const ComponentResult& component, const Pixels& pixels) {
  const std::string type = fmt::format("MonNDtype-{}", number);
  const auto placed = [&](const std::string& ids) {
    return fmt::format("<component type=\"{}\" name=\"{}\" {}>\n  {}\n</component>\n", type,
                       escaped(component.name), ids, location_of(component.placement));
  };
  if (pixels.surface == Pixels::Surface::kPlane) {
    const AxisLayout &x = pixels.across(), &y = pixels.upward();
    return placed(fmt::format(R"(idstart="{}" idfillbyfirst="{}" idstepbyrow="{}")", pixels.first_id,
                              pixels.axes[0].name, pixels.axes[0].bins)) +
           fmt::format(
               R"(<type name="{0}" is="RectangularDetector" type="{0}-pixel" xpixels="{1}" xstart="{2:.12g}" )"
               R"(xstep="{3:.12g}" ypixels="{4}" ystart="{5:.12g}" ystep="{6:.12g}"/>)"
               "\n",
               type, x.bins, x.centre(0), x.step(), y.bins, y.centre(0), y.step()) +
           flat_pixel_type(type + "-pixel", pixels);
  }
  return placed(fmt::format(R"(idlist="{}-ids")", type)) +
         (pixels.surface == Pixels::Surface::kCylinder ? cylinder_types(type, pixels)
                                                       : polygon_types(type, pixels)) +
         fmt::format("<idlist idname=\"{}-ids\"><id start=\"{}\" end=\"{}\"/></idlist>\n", type,
                     pixels.first_id, pixels.first_id + pixels.size() - 1);
}

std::vector<const MonitorLayout*> detectors_of(const RunResult& result) {
  std::vector<const MonitorLayout*> detectors;
  for (const MonitorResult& monitor : result.monitors) {
    if (can_load(monitor.layout) && result.find_component(monitor.layout.component) != nullptr)
      detectors.push_back(&monitor.layout);
  }
  std::ranges::stable_sort(detectors, {}, [](const MonitorLayout* list) { return list->pixels->first_id; });
  return detectors;
}

}  // namespace

bool can_load(const MonitorLayout& list) {
  const auto& columns = list.mccode.columns;
  return list.pixels && list.mccode.is_written && columns.size() == 6 && columns[3][1] == "ray_id" &&
         columns[4][1] == kPixelColumn && columns[5][1] == "time";
}

std::string obstacle_in(const RunResult& result) {
  const std::vector<const MonitorLayout*> detectors = detectors_of(result);
  if (detectors.empty()) {
    return "no Monitor_nD lists two coordinates and then 'neutron pixel t'. Give one options such as "
           "\"square x bins=64 y bins=64, neutron pixel t, list all\"";
  }
  if (result.find_component(result.source) == nullptr)
    return "there is no source. Name a component sourceMantid";
  if (result.find_component(result.sample) == nullptr)
    return "there is no sample. Name a component sampleMantid";
  for (std::size_t i = 1; i < detectors.size(); ++i) {
    const Pixels& earlier = *detectors[i - 1]->pixels;
    if (!earlier.has(detectors[i]->pixels->first_id)) continue;
    return fmt::format("'{}' and '{}' share pixel ids. Give the second 'pixel min={}'",
                       detectors[i - 1]->name, detectors[i]->name, earlier.first_id + earlier.size());
  }
  return "";
}

std::string instrument_definition(const RunResult& result) {
  std::string text = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<instrument name="{}" valid-from="1900-01-31 23:59:59">
<defaults>
  <length unit="meter"/>
  <angle unit="degree"/>
  <reference-frame><along-beam axis="z"/><pointing-up axis="y"/><handedness val="right"/></reference-frame>
</defaults>
)",
                                 escaped(result.name));
  for (const auto& [name, component, kind] :
       {std::array<std::string, 3>{"sourceMantid", result.source, "Source"},
        {"sampleMantid", result.sample, "SamplePos"}}) {
    text += fmt::format(
        "<component type=\"{0}-type\" name=\"{0}\"><location {1}/></component>\n<type name=\"{0}-type\" "
        "is=\"{2}\"/>\n",
        name, coordinates_of(result.find_component(component)->placement.origin), kind);
  }
  std::size_t number = 0;
  for (const MonitorLayout* list : detectors_of(result))
    text += detector_definition(number++, *result.find_component(list->component), *list->pixels);
  return text + "</instrument>\n";
}

}  // namespace psim::mantid
