#include "lib/results/export/csv.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <deque>
#include <set>

#include "lib/base/utf8.hpp"
#include "lib/results/export/text_file.hpp"
#include "lib/results/tally/names.hpp"

namespace psim {
namespace {

// A spreadsheet would take a text that starts with one of these characters for a formula.
std::string csv_text(const std::string& text) {
  const bool looks_like_formula = text.find_first_of("=+-@\t\r") == 0;
  std::string safe = (looks_like_formula ? "'" : "") + as_valid_utf8(text);
  if (safe.find_first_of("\",;\r\n") == std::string::npos) return safe;
  return '"' + boost::replace_all_copy(safe, "\"", "\"\"") + '"';
}

std::string csv_value(const script::Value& value) {
  return std::holds_alternative<std::string>(value) ? csv_text(plain_text(value)) : plain_text(value);
}

std::string csv_heading(const std::string& name, const std::string& unit) {
  return csv_text(unit.empty() || unit == "1" ? name : fmt::format("{} [{}]", name, unit));
}

std::string headings_of(const MonitorLayout& layout) {
  std::string text;
  if (layout.kind == MonitorLayout::Kind::kEvents) {
    for (std::size_t cell = 0; cell < layout.row_cells(); ++cell)
      text += csv_heading(layout.column_at(cell).name, layout.column_at(cell).unit) + ',';
    return text + "ray_seed";
  }
  for (const AxisLayout& axis : layout.axes) text += csv_heading(axis.name, axis.unit) + ',';
  return text +
         fmt::format("{},{},rays", csv_heading("intensity", layout.unit), csv_heading("error", layout.unit));
}

// Each line starts with `lead`.
void print_bin_lines(TextFile& file, const std::string& lead, const MonitorResult& monitor) {
  const std::vector<AxisLayout>& axes = monitor.layout.axes;
  for (std::size_t bin = 0; bin < monitor.bins.size(); ++bin) {
    file.print("{}", lead);
    if (axes.size() == 2) file.print("{:.12g},", axes[0].centre(bin / axes[1].bins));
    if (!axes.empty()) file.print("{:.12g},", axes.back().centre(bin % axes.back().bins));
    const Estimate estimate = monitor.estimate(monitor.bins[bin]);
    file.print("{},{},{}\n", estimate.value, estimate.error, monitor.bins[bin].rays);
  }
}

void print_event_lines(TextFile& file, const std::string& lead, const MonitorResult& monitor,
                       const ResultSource& source, std::size_t point) {
  std::vector<EventColumn> columns;
  while (columns.size() < monitor.layout.row_cells())
    columns.push_back(monitor.layout.column_at(columns.size()));
  source.scan_events(monitor.layout, point, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
    for (; !rows.empty(); rows = rows.subspan(columns.size())) {
      file.print("{}", lead);
      for (std::size_t cell = 0; cell < columns.size(); ++cell)
        file.print("{},", value_in(rows[cell], columns[cell], monitor.ncount));
      file.print("{}\n", origin.seed);
    }
  });
}

std::set<std::size_t> varying_variables(const Overview& overview) {
  std::set<std::size_t> indices;
  for (const PointSummary& point : overview.points) {
    for (const Changes::Value& changed : point.changes.values) {
      if (changed.owner == Changes::kVariables) indices.insert(changed.index);
    }
  }
  return indices;
}

}  // namespace

void write_csv(const std::string& folder, bool replace, const ResultSource& source) {
  const Overview& overview = source.overview;
  const std::set<std::size_t> variables = varying_variables(overview);
  std::string swept;
  for (const SweptParameter& parameter : overview.sweep.parameters)
    swept += csv_heading(parameter.name, parameter.unit) + ',';
  TextFile totals(folder + "/all-totals.csv");
  totals.print("{}", swept);
  for (const std::size_t index : variables)
    totals.print("{},", csv_text(overview.heading.variables[index].name));
  totals.print("ncount");
  std::deque<TextFile> files;
  for (const MonitorResult& monitor : overview.heading.monitors) {
    const MonitorLayout& layout = monitor.layout;
    totals.print(",{},{}", csv_heading(layout.name, layout.unit),
                 csv_heading(layout.name + "_error", layout.unit));
    files.emplace_back(fmt::format("{}/{}.csv", folder, as_nexus_name(layout.name)))
        .print("{}{}\n", swept, headings_of(layout));
  }
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const RunResult result = source.result(point);
    std::string lead;
    for (const script::Value& value : overview.sweep.values_at(point)) lead += csv_value(value) + ',';
    totals.print("\n{}", lead);
    for (const std::size_t index : variables) totals.print("{},", csv_value(result.variables[index].value));
    totals.print("{}", result.ncount);
    for (std::size_t i = 0; i < files.size(); ++i) {
      const MonitorResult& monitor = result.monitors[i];
      totals.print(",{},{}", overview.total(point, i).value, overview.total(point, i).error);
      if (monitor.layout.kind == MonitorLayout::Kind::kEvents) {
        print_event_lines(files[i], lead, monitor, source, point);
      } else {
        print_bin_lines(files[i], lead, monitor);
      }
    }
  }
  totals.print("\n");
  for (TextFile& file : files) file.commit(replace);
  totals.commit(replace);
}

}  // namespace psim
