// Readers of this file decode its texts themselves, so all texts have a fixed length.
#include "lib/results/export/mccode_h5.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "lib/results/export/mantid.hpp"
#include "lib/results/pixels.hpp"

namespace psim::mccode {
namespace {

// Readers find a field by putting '_' for each character of its label that is not a letter. Groups keep their
// digits too.
std::string free_name_in(const hdf5::Group& group, const std::string& label, bool keeps_digits) {
  std::string name;
  for (const unsigned char c : label) {
    const bool continues_character = (c & 0xC0) == 0x80;
    if (!continues_character)
      name += (keeps_digits ? std::isalnum(c) : std::isalpha(c)) != 0 ? static_cast<char>(c) : '_';
  }
  while (name.empty() || group.has(name)) name += '_';
  return name;
}

hdf5::Group add_group(const hdf5::Group& parent, const std::string& name, const char* nexus_class,
                      const Header& header = {}) {
  hdf5::Group group = parent.add_classless_group(name);
  group.set_fixed("NX_class", nexus_class);
  for (const auto& [key, value] : header) {
    if (!group.has_attribute(key)) group.set_fixed(key, value);
  }
  return group;
}

void write_axes(const hdf5::Group& group, std::span<const AxisLayout> axes) {
  std::int32_t number = 0;
  for (const AxisLayout& axis : axes) {
    std::vector<double> centres(axis.bins);
    for (std::size_t bin = 0; bin < centres.size(); ++bin) centres[bin] = axis.centre(bin);
    group.add_array(free_name_in(group, axis.label, false), centres)
        .set_int32("axis", ++number)
        .set_int32("primary", 1)
        .set_fixed("long_name", axis.label)
        .set_fixed("short_name", axis.name)
        .set_fixed("units", axis.name);
  }
}

void write_histogram(const hdf5::Group& group, const Dataset& dataset) {
  hdf5::Shape shape;
  for (const AxisLayout& axis : dataset.layout.axes) shape.push_back(axis.bins);
  const auto add = [&](const char* name, const std::vector<double>& values) {
    hdf5::Dataset field = group.add_array(name, values, shape);
    field.set_fixed("long_name", fmt::format("{} '{}'", name, dataset.layout.mccode.title));
    return field;
  };
  add("data", dataset.intensity).set_int32("signal", 1).set_fixed("short_name", dataset.file);
  add("errors", dataset.error);
  add("ncount", dataset.rays);
  write_axes(group, dataset.layout.axes);
}

void write_list(const hdf5::Group& parent, const std::string& name, const ResultSource& source,
                std::size_t point, const Dataset& list) {
  const std::vector<std::array<std::string, 2>>& columns = list.layout.mccode.columns;
  const std::size_t width = columns.size();
  const std::size_t id =
      std::ranges::find(columns, kPixelColumn, [](const auto& names) { return names[1]; }) - columns.begin();
  // A detector's readers fail on a row that is in none of its pixels.
  const auto scan_kept_rows = [&](const auto& reader) {
    scan_rows(source, point, list, [&](std::vector<double>& rows) {
      std::size_t kept = 0;
      for (std::size_t row = 0; row < rows.size(); row += width) {
        if (list.layout.pixels && id < width &&
            !list.layout.pixels->has(static_cast<std::int64_t>(rows[row + id])))
          continue;
        for (std::size_t column = 0; column < width; ++column) rows[kept++] = rows[row + column];
      }
      rows.resize(kept);
      reader(rows);
    });
  };
  std::size_t length = 0, written = 0;
  scan_kept_rows([&](const std::vector<double>& rows) { length += rows.size() / width; });
  Header header{{"type", fmt::format("list({}, {})", length, width)},
                {"dataset columns", list.column_names()}};
  header.insert(header.end(), list.header.begin(), list.header.end());
  const hdf5::Dataset events =
      add_group(parent, name, "NXdata", header).add_column<double>("events", length, width);
  events.set_int32("signal", 1).set_fixed("short_name", list.file);
  // Mantid takes whatever else has a long name for a histogram.
  if (mantid::can_load(list.layout))
    events.set_fixed("long_name", fmt::format("events '{}'", list.layout.mccode.title));
  scan_kept_rows([&](const std::vector<double>& rows) {
    events.write_rows(written, rows);
    written += rows.size() / width;
  });
}

void write_pixel_table(const hdf5::Group& component, const hdf5::Group& output, const Pixels& pixels) {
  static const std::map<std::string, std::pair<const char*, const char*>> kNames = {
      {"x", {"x", "x [m]"}},
      {"y", {"y", "y [m]"}},
      {"longitude", {"th", "Longitude [deg]"}},
      {"latitude", {"ph", "Latitude [deg]"}}};
  constexpr std::array kShapeNumbers{"0", "-4", "-2",
                                     "7"};  // These are McStas's, in the order of Pixels::Surface.
  Header geometry{{"Shape identifier", kShapeNumbers.at(static_cast<std::size_t>(pixels.surface))},
                  {"radius", fmt::format("{}", pixels.radius)}};
  Header header{{"filename", "BINS"}, {"signal", "Pixel index"}};
  std::vector<AxisLayout> axes;
  for (AxisLayout axis : pixels.axes) {
    if (!kNames.contains(axis.name)) continue;
    if (axis.name.size() == 1) {
      geometry.emplace_back(axis.name + "min", fmt::format("{}", axis.low));
      geometry.emplace_back(axis.name + "max", fmt::format("{}", axis.high));
    }
    std::tie(axis.name, axis.label) = kNames.at(axis.name);
    header.emplace_back(axes.empty() ? "xvar" : "yvar", axis.name);
    header.emplace_back(axes.empty() ? "xlabel" : "ylabel", axis.label);
    axes.push_back(axis);
  }
  add_group(component, "Geometry", "NXdata", geometry);
  const hdf5::Group bins = add_group(output, "BINS", "NXdata", header);
  std::vector<double> ids(pixels.size());
  std::iota(ids.begin(), ids.end(), static_cast<double>(pixels.first_id));
  hdf5::Shape shape{ids.size()};
  if (axes.size() == 2)
    shape = {static_cast<std::size_t>(axes[0].bins), static_cast<std::size_t>(axes[1].bins)};
  bins.add_array("pixels", ids, shape);
  write_axes(bins, axes);
}

// Returns the name of each component's group.
std::map<std::string, std::string> write_components(const hdf5::Group& components, const RunResult& result) {
  std::map<std::string, std::string> names;
  for (const ComponentResult& component : result.components) {
    if (component.name.starts_with('(') || std::isnan(component.placement.origin.x))
      continue;  // The file lacks it.
    const std::string name =
        free_name_in(components, fmt::format("{:04}_{}", names.size(), component.name), true);
    const hdf5::Group group = add_group(components, names[component.name] = name, "NXdata");
    const auto numbers = component.placement.numbers();
    group.add_fixed("Component_type", component.type);
    group.add_array<double>("Position", {numbers.begin(), numbers.begin() + 3});
    group.add_array<double>("Rotation", {numbers.begin() + 3, numbers.end()}, {3, 3});
    const hdf5::Group parameters = add_group(group, "parameters", "NXdata");
    for (const ResolvedParameter& setting : component.settings) {
      add_group(parameters, free_name_in(parameters, setting.name, true), "NXnote",
                {{"type", std::holds_alternative<std::string>(setting.value) ? "char*" : "MCNUM"},
                 {"value", plain_text(setting.value)}});
    }
  }
  return names;
}

void write_simulation(const hdf5::Group& entry, const std::string& folder, const RunResult& result) {
  Header header = simulation_header(result, folder, "NeXus"), values;
  header.resize(header.size() - result.parameters.size());
  header.insert(header.end(), {{"name", folder + "/mccode"}, {"program", creator()}});
  for (const ResolvedParameter& parameter : result.parameters)
    values.emplace_back(parameter.name, plain_text(parameter.value));
  const hdf5::Group simulation = add_group(entry, "simulation", "NXnote", header);
  simulation.add_fixed("name", "mccode");
  const hdf5::Group parameters = add_group(simulation, "Param", "NXparameters", values);
  for (const auto& [name, value] : values) parameters.add_fixed(name, value);
}

}  // namespace

void write_entry(const hdf5::File& file, std::size_t number, const std::string& folder,
                 const ResultSource& source, std::size_t point, const RunResult& result,
                 const std::vector<Dataset>& datasets, const std::string& mantid_definition) {
  const hdf5::Group entry = add_group(
      file, fmt::format("entry{}", number), "NXentry",
      {{"instrument", result.name}, {"program_name", creator()}, {"simulation", folder + "/mccode"}});
  entry.add_fixed("program_name", creator());
  entry.add_fixed("title", result.name);
  entry.add_fixed("start_time", source.overview.start_time);
  entry.add_fixed("end_time", date_now());
  entry.add_fixed("duration", fmt::format("{:.0f}", source.overview.heading.seconds.total));
  write_simulation(entry, folder, result);

  const hdf5::Group instrument = add_group(entry, "instrument", "NXinstrument", instrument_header(result));
  instrument.set_fixed("name", result.name);
  instrument.add_fixed("name", result.name);
  if (!result.sources.empty())
    instrument.add_fixed("description", result.sources[0].text)
        .set_fixed("file_name", result.sources[0].path);
  if (!mantid_definition.empty()) {
    const hdf5::Group note = add_group(instrument, "instrument_xml", "NXnote");
    note.add_fixed("data", mantid_definition);
    note.add_fixed("type", "text/xml");
  }
  const hdf5::Group components = add_group(instrument, "components", "NXdata"),
                    data = add_group(entry, "data", "NXdetector");
  const std::map<std::string, std::string> groups = write_components(components, result);
  for (const Dataset& dataset : datasets) {
    if (!groups.contains(dataset.layout.component)) continue;
    const hdf5::Group component = components.group(groups.at(dataset.layout.component));
    const hdf5::Group output =
        component.has("output") ? component.group("output") : add_group(component, "output", "NXdetector");
    const std::string name = free_name_in(data, dataset.file, true);
    if (dataset.is_list()) {
      write_list(output, name, source, point, dataset);
      if (dataset.layout.pixels) write_pixel_table(component, output, *dataset.layout.pixels);
    } else {
      const hdf5::Group group = add_group(output, name, "NXdata", dataset.header);
      if (dataset.layout.axes.empty()) continue;  // Mantid fails on a dataset without axes.
      write_histogram(group, dataset);
    }
    data.add_link(name, output.group(name));
  }
}

}  // namespace psim::mccode
