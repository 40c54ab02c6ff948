#include "lib/results/export/mccode_dataset.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "lib/base/utf8.hpp"

namespace psim::mccode {
namespace {

// psim 0.1 did not record a monitor's component, but a monitor's name starts with its component's.
std::string component_of(const MonitorLayout& layout, const RunResult& result) {
  if (!layout.component.empty()) return layout.component;
  std::string longest;
  for (const ComponentResult& component : result.components) {
    if (layout.name.starts_with(component.name) && component.name.size() > longest.size())
      longest = component.name;
  }
  return longest.empty() ? layout.name : longest;
}

std::string with_unit(const std::string& label, const std::string& unit) {
  return unit.empty() || unit == "1" ? label : fmt::format("{} [{}]", label, unit);
}

// Fills in what the monitor's type has left open, and gives the axes McStas's units and names.
void translate(MonitorLayout& layout, const RunResult& result) {
  McCodeHeader& header = layout.mccode;
  layout.component = component_of(layout, result);
  if (header.title.empty()) header.title = layout.title.empty() ? layout.name : layout.title;
  const bool has_own_ylabel = layout.axes.size() == 1 && !header.labels[1].empty();
  for (std::size_t i = 0; i < layout.axes.size(); ++i) {
    AxisLayout& axis = layout.axes[i];
    const bool is_named = !header.labels.at(i).empty();
    axis.label =
        is_named ? header.labels.at(i) : with_unit(axis.label.empty() ? axis.name : axis.label, axis.unit);
    if (layout.axes.size() == 1 && !header.variable.empty()) axis.name = header.variable;
    const auto is_ascii = [](unsigned char c) { return c < 0x80; };
    if (layout.axes.size() == 2 && is_named && std::ranges::all_of(axis.label.substr(0, 2), is_ascii))
      axis.name = axis.label.substr(0, 2);
    axis.low *= header.axis_scale;
    axis.high *= header.axis_scale;
  }
  if (!has_own_ylabel) header.labels[1] = layout.axes.size() == 2 ? "Y" : "Intensity";
  if (layout.unit == "counts") header.labels[1] = "Counts";
  std::erase_if(layout.axes, [](const AxisLayout& axis) { return axis.bins == 1; });
  if (layout.kind != MonitorLayout::Kind::kEvents || !header.columns.empty()) return;
  header.columns = {{"p", "intensity"}};
  for (const EventColumn& column : layout.columns) header.columns.push_back({column.name, column.name});
}

Dataset dataset_of(const MonitorResult& monitor) {
  Dataset dataset{
      .layout = monitor.layout,
      .file = monitor.layout.mccode.file.empty() ? monitor.layout.name : monitor.layout.mccode.file,
      .total = monitor.estimate(monitor.total),
      .total_rays = monitor.total.rays,
      .ncount = monitor.ncount};
  for (const Sums& bin : monitor.bins) {
    const Estimate estimate = monitor.estimate(bin);
    dataset.intensity.push_back(estimate.value);
    dataset.error.push_back(estimate.error);
    dataset.rays.push_back(static_cast<double>(bin.rays));
  }
  return dataset;
}

// Returns the highest bin along the first axis, for each bin of the second.
Dataset peaks_of(const Dataset& image) {
  Dataset peaks{.layout = image.layout, .file = image.layout.mccode.peak_file, .ncount = image.ncount};
  peaks.layout.axes = {image.layout.axes[1]};
  peaks.layout.mccode = {"Peak brilliance", {image.layout.mccode.labels[1], "Peak Brilliance"}, "Peak"};
  const std::size_t columns = image.layout.axes[1].bins;
  for (std::size_t column = 0; column < columns; ++column) {
    std::size_t highest = column;
    for (std::size_t bin = column; bin < image.intensity.size(); bin += columns) {
      if (image.intensity[bin] > image.intensity[highest]) highest = bin;
    }
    peaks.intensity.push_back(image.intensity[highest]);
    peaks.error.push_back(image.error[highest]);
    peaks.rays.push_back(image.rays[highest]);
    peaks.total = {peaks.total.value + image.intensity[highest],
                   std::hypot(peaks.total.error, image.error[highest])};
    peaks.total_rays += static_cast<std::uint64_t>(image.rays[highest]);
  }
  return peaks;
}

Moments moments_along(std::size_t axis, const Dataset& dataset) {
  const std::vector<AxisLayout>& axes = dataset.layout.axes;
  const std::size_t stride = axis + 1 < axes.size() ? axes[1].bins : 1;
  double sum = 0, first = 0, second = 0;
  for (std::size_t bin = 0; bin < dataset.intensity.size(); ++bin) {
    const double x = axes[axis].centre(bin / stride % axes[axis].bins), weight = dataset.intensity[bin];
    sum += weight;
    first += weight * x;
    second += weight * x * x;
  }
  if (sum == 0) return {};
  return {first / sum, std::sqrt(std::max(0.0, second / sum - first * first / (sum * sum)))};
}

// The file lies in the folder, whatever the instrument asks for.
std::string file_name_like(const std::string& wanted, const std::string& component,
                           const std::function<bool(const std::string&)>& is_free) {
  constexpr std::size_t kLongest = 200;
  std::string name = on_one_line(std::filesystem::path(wanted).filename()).substr(0, kLongest);
  if (name.find_first_not_of(". ") == std::string::npos) name = component;
  if (name.find('.') == std::string::npos) name += ".dat";
  const std::size_t dot = name.rfind('.');
  std::string candidate = name;
  for (int number = 2; !is_free(candidate); ++number)
    candidate = fmt::format("{}_{}{}", name.substr(0, dot), number, name.substr(dot));
  return candidate;
}

// Returns the fields that say what kind of dataset this is: type, statistics, and those after the values.
Header description_of(const Dataset& dataset, Particle particle) {
  const std::vector<AxisLayout>& axes = dataset.layout.axes;
  const auto& [x, y] = dataset.moments;
  if (dataset.is_list()) {
    const std::size_t columns = dataset.layout.mccode.columns.size();
    return {{"type", fmt::format("list({}, {})", columns, dataset.total_rays)},
            {"statistics", "X0=0; dX=0; Y0=0; dY=0;"},
            {"xvar", "Li"},
            {"yvar", dataset.column_names().substr(0, 2)},
            {"xlabel", fmt::format("List of {} events", names_of(particle).singular)},
            {"ylabel", dataset.column_names()},
            {"zvar", "I"},
            {"zlabel", "Signal per bin"},
            {"xylimits", fmt::format("1 {} 1 {}", dataset.total_rays, columns)},
            {"variables", dataset.column_names()}};
  }
  if (axes.empty())
    return {{"type", "array_0d"},
            {"statistics", "None"},
            {"xylimits", "0 0 0 0 0 0"},
            {"variables", "I I_err N"}};
  if (axes.size() == 1) {
    return {{"type", fmt::format("array_1d({})", axes[0].bins)},
            {"statistics", fmt::format("X0={:g}; dX={:g};", x.centre, x.width)},
            {"xvar", axes[0].name},
            {"yvar", "(I,I_err)"},
            {"xlabel", axes[0].label},
            {"ylabel", dataset.layout.mccode.labels[1]},
            {"xlimits", fmt::format("{:.10g} {:.10g}", axes[0].low, axes[0].high)},
            {"variables", axes[0].name + " I I_err N"}};
  }
  return {{"type", fmt::format("array_2d({}, {})", axes[0].bins, axes[1].bins)},
          {"statistics",
           fmt::format("X0={:g}; dX={:g}; Y0={:g}; dY={:g};", x.centre, x.width, y.centre, y.width)},
          {"xvar", axes[0].name},
          {"yvar", axes[1].name},
          {"xlabel", axes[0].label},
          {"ylabel", axes[1].label},
          {"zvar", "I"},
          {"zlabel", "Signal per bin"},
          {"xylimits", fmt::format("{:.10g} {:.10g} {:.10g} {:.10g}", axes[0].low, axes[0].high, axes[1].low,
                                   axes[1].high)},
          {"variables", "I I_err N"}};
}

std::string source_path(const RunResult& result) {
  return result.sources.empty() ? "" : result.sources[0].path;
}

Header header_of(const Dataset& dataset, const RunResult& result) {
  const Header description = description_of(dataset, result.particle);
  const ComponentResult* component = result.find_component(dataset.layout.component);
  const Vector at = component != nullptr ? component->placement.origin : Vector{};
  const auto [least, most] = std::ranges::minmax(dataset.intensity);
  const double mean = std::reduce(dataset.intensity.begin(), dataset.intensity.end()) /
                      static_cast<double>(dataset.intensity.size());
  Header header{{"Date", fmt::format("{} ({})", date_now(), std::time(nullptr))},
                description[0],
                {"Source", fmt::format("{} ({})", result.name, source_path(result))},
                {"component", dataset.layout.component},
                {"position", fmt::format("{:g} {:g} {:g}", at.x, at.y, at.z)},
                {"title", dataset.layout.mccode.title},
                {"Ncount", std::to_string(result.ncount)},
                {"filename", dataset.file},
                description[1],
                {"signal", description[1].second == "None"
                               ? "None"
                               : fmt::format("Min={:g}; Max={:g}; Mean={:g};", least, most, mean)},
                {"values", fmt::format("{:g} {:g} {:g}", dataset.total.value, dataset.total.error,
                                       static_cast<double>(dataset.total_rays))}};
  header.insert(header.end(), description.begin() + 2, description.end());
  return header;
}

}  // namespace

std::string creator() { return fmt::format("McStas {} format, from psim {}", kMcStasVersion, PSIM_VERSION); }

std::string Dataset::column_names() const {
  std::string names;
  for (const auto& column : layout.mccode.columns) names += column[0] + ' ';
  return names;
}

std::vector<Dataset> datasets_of(const RunResult& result,
                                 const std::function<bool(const std::string&)>& is_free) {
  std::vector<Dataset> datasets;
  for (const MonitorResult& monitor : result.monitors) {
    const MonitorLayout& layout = monitor.layout;
    if (layout.particle_file) continue;
    if (!layout.mccode.peak_file.empty() && layout.axes.size() == 2)
      datasets.push_back(peaks_of(dataset_of(monitor)));
    if (layout.mccode.is_written) datasets.push_back(dataset_of(monitor));
  }
  std::set<std::string> taken{"mccode.sim", "mccode.dat", "mccode.h5",
                              std::filesystem::path(source_path(result)).filename()};
  for (Dataset& dataset : datasets) {
    translate(dataset.layout, result);
    dataset.file = file_name_like(dataset.file, dataset.layout.name, [&](const std::string& name) {
      return is_free(name) && taken.insert(name).second;
    });
    for (std::size_t axis = 0; axis < dataset.layout.axes.size(); ++axis)
      dataset.moments.at(axis) = moments_along(axis, dataset);
    dataset.header = header_of(dataset, result);
  }
  return datasets;
}

void scan_rows(const ResultSource& source, std::size_t point, const Dataset& list,
               const std::function<void(std::vector<double>& rows)>& reader) {
  const MonitorLayout& layout = list.layout;
  std::vector<std::pair<std::size_t, EventColumn>> columns;
  for (const auto& names : layout.mccode.columns) {
    const std::size_t cell = layout.cell_named(names[1]).value();
    columns.emplace_back(cell, layout.column_at(cell));
  }
  std::vector<double> values;
  source.scan_events(layout, point, [&](RowOrigin /*origin*/, std::span<const kernel::Cell> rows) {
    values.clear();
    for (; !rows.empty(); rows = rows.subspan(layout.row_cells())) {
      for (const auto& [cell, column] : columns) values.push_back(value_in(rows[cell], column, list.ncount));
    }
    reader(values);
  });
}

const char* type_of(const script::Value& value) {
  return std::array{"double", "int", "string"}.at(value.index());
}

Header instrument_header(const RunResult& result) {
  std::string parameters;
  for (const ResolvedParameter& parameter : result.parameters)
    parameters += fmt::format(" {}({})", parameter.name, type_of(parameter.value));
  return {{"Source", source_path(result)},
          {"Parameters", parameters},
          {"Trace_enabled", "no"},
          {"Default_main", "yes"},
          {"Embedded_runtime", "yes"}};
}

Header simulation_header(const RunResult& result, const std::string& folder, const std::string& format) {
  Header header{{"Format", format},
                {"URL", "http://www.mccode.org"},
                {"Creator", creator()},
                {"Instrument", source_path(result)},
                {"Ncount", std::to_string(result.ncount)},
                {"Trace", "no"},
                {"Gravitation", result.options.flag("gravity") ? "yes" : "no"},
                {"Seed", std::to_string(result.seed)},
                {"Directory", folder}};
  for (const ResolvedParameter& parameter : result.parameters)
    header.emplace_back("Param", parameter.name + '=' + plain_text(parameter.value));
  return header;
}

std::string date_now() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return fmt::format("{:%a %b %e %H:%M:%S %Y}", local);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return as_valid_utf8(text);
}

}  // namespace psim::mccode
