#include <array>
#include <cstring>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/pixels.hpp"

namespace psim::nexus {
namespace {

// The header's texts are one attribute, in which the pairs of names of any columns follow these.
template <class Header>
auto texts_of(Header& header) {
  return std::array{&header.file,      &header.title,    &header.labels[0],
                    &header.labels[1], &header.variable, &header.peak_file};
}

constexpr std::size_t kGridNumbers = 8, kPolygonNumbers = sizeof(Pixel) / sizeof(double);

std::vector<double> grid_of(const Pixels& pixels) {
  std::vector<double> numbers{static_cast<double>(pixels.first_id), pixels.radius};
  for (const AxisLayout& axis : pixels.axes)
    numbers.insert(numbers.end(), {axis.low, axis.high, static_cast<double>(axis.bins)});
  return numbers;
}

Pixels with_grid(Pixels pixels, const std::vector<double>& numbers) {
  const auto is_count = [](double number) { return number >= 0 && number <= INT32_MAX; };
  if (!is_count(numbers[0]) || numbers[4] < 1 || numbers[7] < 1 || !is_count(numbers[4] * numbers[7]))
    throw hdf5::Error("a detector's pixels cannot be");
  pixels.first_id = static_cast<std::int64_t>(numbers[0]);
  pixels.radius = numbers[1];
  for (std::size_t i = 0; i < 2; ++i) {
    pixels.axes.at(i).low = numbers[2 + 3 * i];
    pixels.axes.at(i).high = numbers[3 + 3 * i];
    pixels.axes.at(i).bins = static_cast<int>(numbers[4 + 3 * i]);
  }
  return pixels;
}

void write_pixel_notes(const hdf5::Group& sums, const Overview& overview, std::size_t monitor) {
  const Pixels& usual = *overview.heading.monitors[monitor].layout.pixels;
  const hdf5::Shape points = overview.sweep.shape();
  const hdf5::Dataset grid = sums.add_blocks<double>("pixel_grid", points, {kGridNumbers}, 0);
  grid.set<std::int64_t>("surface", {static_cast<std::int64_t>(usual.surface)})
      .set<std::string>("coordinates", {usual.axes[0].name, usual.axes[1].name});
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    const PointSummary& summary = overview.points[point];
    const bool has_own = summary.has_result() && summary.monitors[monitor].pixels;
    grid.write_block(points, point, grid_of(has_own ? *summary.monitors[monitor].pixels : usual));
  }
  if (usual.polygons.empty()) return;
  std::vector<double> numbers(usual.size() * kPolygonNumbers);
  std::memcpy(numbers.data(), usual.polygons.data(), usual.size() * sizeof(Pixel));
  sums.add_array("pixel_polygons", numbers, {usual.size(), kPolygonNumbers});
}

void read_pixel_notes(const hdf5::Group& sums, Overview& overview, std::size_t monitor) {
  const hdf5::Dataset grid = sums.dataset("pixel_grid");
  const auto surface = grid.attribute<std::int64_t>("surface");
  const auto names = grid.attribute<std::string>("coordinates");
  if (surface.size() != 1 || names.size() != 2) throw hdf5::Error("a detector's pixels are not described");
  Pixels pixels{.surface = static_cast<Pixels::Surface>(surface[0] & 3), .axes = {{{names[0]}, {names[1]}}}};
  if (sums.has("pixel_polygons")) {
    const hdf5::Dataset field = sums.dataset("pixel_polygons");
    pixels.polygons.resize(field.size() / kPolygonNumbers);
    const auto numbers = field.read<double>(pixels.polygons.size() * kPolygonNumbers);
    std::memcpy(static_cast<void*>(pixels.polygons.data()), numbers.data(), numbers.size() * sizeof(double));
  }
  const auto at = [&](std::size_t point) {
    return std::make_shared<const Pixels>(
        with_grid(pixels, grid.read_block<double>(overview.sweep.shape(), point, kGridNumbers)));
  };
  overview.heading.monitors[monitor].layout.pixels = at(0);
  for (std::size_t point = 0; pixels.polygons.empty() && point < overview.points.size(); ++point) {
    if (overview.points[point].has_result()) overview.points[point].monitors[monitor].pixels = at(point);
  }
}

}  // namespace

void write_export_notes(const hdf5::Group& sums, const Overview& overview, std::size_t monitor) {
  const MonitorLayout& layout = overview.heading.monitors[monitor].layout;
  if (layout.component.empty()) return;
  const McCodeHeader& header = layout.mccode;
  std::vector<std::string> texts;
  for (const std::string* text : texts_of(header)) texts.push_back(*text);
  for (const auto& names : header.columns) texts.insert(texts.end(), names.begin(), names.end());
  sums.set("component", layout.component).set("mccode_header", texts);
  if (header.axis_scale != 1) sums.set<double>("mccode_axis_scale", {header.axis_scale});
  if (!header.is_written) sums.set<std::int64_t>("mccode_omits", {1});
  if (layout.pixels) write_pixel_notes(sums, overview, monitor);
}

void read_export_notes(const hdf5::Group& sums, Overview& overview, std::size_t monitor) {
  if (!sums.has_attribute("component")) return;
  MonitorLayout& layout = overview.heading.monitors[monitor].layout;
  McCodeHeader& header = layout.mccode;
  layout.component = sums.text_attribute("component");
  const auto texts = sums.attribute<std::string>("mccode_header");
  std::size_t next = 0;
  for (std::string* text : texts_of(header)) *text = next < texts.size() ? texts[next++] : "";
  for (; next + 1 < texts.size(); next += 2) {
    if (!layout.cell_named(texts[next + 1])) throw hdf5::Error("an event list lacks a column");
    header.columns.push_back({texts[next], texts[next + 1]});
  }
  if (sums.has_attribute("mccode_axis_scale")) {
    for (const double scale : sums.attribute<double>("mccode_axis_scale")) header.axis_scale = scale;
  }
  header.is_written = !sums.has_attribute("mccode_omits");
  if (sums.has("pixel_grid") && layout.cell_named(kPixelColumn)) read_pixel_notes(sums, overview, monitor);
}

}  // namespace psim::nexus
