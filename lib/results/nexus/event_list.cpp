#include <algorithm>
#include <array>

#include "lib/results/nexus/layout.hpp"
#include "lib/results/nexus/units.hpp"

namespace psim::nexus {
namespace {

// Every list has these columns, and the monitor's own follow.
constexpr std::array kFixedColumns{"ray_id", "ray_seed", "intensity", "intensity_errors", "rays", "point"};
// These attributes mark a column that is divided by the rays done, and the logarithm of such a column.
constexpr const char* kWeightMark = "psim_weight";
constexpr const char* kLogWeightMark = "psim_log_weight";

// `columns` has one dataset for each cell of a row.
void write_rows(const std::vector<hdf5::Dataset>& columns, std::size_t first,
                std::span<const kernel::Cell> rows, const MonitorLayout& layout, const PointSummary& point) {
  const std::size_t width = columns.size(), count = rows.size() / width;
  std::vector<std::int64_t> integers(count);
  std::vector<double> reals(count);
  for (std::size_t cell = 0; cell < width; ++cell) {
    if (columns[cell].holds() == hdf5::Dataset::Holds::kIntegers) {
      for (std::size_t row = 0; row < count; ++row) integers[row] = rows[row * width + cell].integer;
      columns[cell].write_rows(first, integers);
    } else {
      const EventColumn column = layout.column_at(cell);
      for (std::size_t row = 0; row < count; ++row)
        reals[row] = column.value_of(rows[row * width + cell].real, point.ncount());
      columns[cell].write_rows(first, reals);
    }
  }
}

std::vector<kernel::Cell> read_rows(const std::vector<hdf5::Dataset>& columns, std::size_t first,
                                    std::size_t count, const MonitorLayout& layout,
                                    const PointSummary& point) {
  const std::size_t width = columns.size();
  std::vector<kernel::Cell> rows(count * width);
  for (std::size_t cell = 0; cell < width; ++cell) {
    if (columns[cell].holds() == hdf5::Dataset::Holds::kIntegers) {
      const auto integers = columns[cell].read_rows<std::int64_t>(first, count);
      for (std::size_t row = 0; row < count; ++row) rows[row * width + cell].integer = integers[row];
    } else {
      const auto reals = columns[cell].read_rows<double>(first, count);
      const EventColumn column = layout.column_at(cell);
      for (std::size_t row = 0; row < count; ++row)
        rows[row * width + cell].real = column.cell_of(reals[row], point.ncount());
    }
  }
  return rows;
}

// Returns the value in row `first`, and lowers `count` to the rows from there on that have it.
std::uint64_t read_common_value(const hdf5::Dataset& column, std::size_t first, std::size_t& count) {
  const auto values = column.read_rows<std::int64_t>(first, count);
  const auto differs = [&](std::int64_t value) { return value != values[0]; };
  count = std::ranges::find_if(values, differs) - values.begin();
  return values[0];
}

}  // namespace

void write_event_list(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                      const EventSpool* events) {
  const std::size_t width = layout.row_cells();
  const std::size_t length = events != nullptr ? events->cells(layout.event_list) / width : 0;
  const auto describe = [&](const std::string& name, const hdf5::Dataset& column, const std::string& unit) {
    column.set("units", nexus_unit(unit));
    data.set<std::int64_t>(name + "_indices", {0});
  };
  data.set<std::string>("axes", {"ray_id"});
  describe("rays", data.add_constant_column<std::int64_t>("rays", length, 1), "counts");
  const hdf5::Dataset points = data.add_constant_column<std::int64_t>("point", length, 0);
  describe("point", points, "1");
  const hdf5::Dataset seeds =
      data.add_constant_column<std::int64_t>("ray_seed", length, overview.heading.seed);
  describe("ray_seed", seeds, "1");

  std::vector<hdf5::Dataset> columns;
  describe("ray_id", columns.emplace_back(data.add_column<std::int64_t>("ray_id", length)), "1");
  columns.emplace_back(data.add_column<double>("intensity", length)).set("units", nexus_unit(layout.unit));
  data.add_link("intensity_errors", columns.back());  // The variance of one event is its weight squared.
  for (const EventColumn& column : layout.columns) {
    columns.push_back(column.is_integer ? data.add_column<std::int64_t>(column.name, length)
                                        : data.add_column<double>(column.name, length));
    describe(column.name, columns.back(), column.unit);
    if (column.is_weight)
      columns.back().set<std::int64_t>(column.is_logarithm ? kLogWeightMark : kWeightMark, {1});
  }
  if (events == nullptr) return;
  std::size_t written = 0;
  events->replay(layout.event_list, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
    const std::size_t count = rows.size() / width;
    write_rows(columns, written, rows, layout, overview.points.at(origin.point));
    if (origin.point > 0) points.write_rows(written, std::vector<std::int64_t>(count, origin.point));
    if (origin.seed != overview.heading.seed)
      seeds.write_rows(written, std::vector<std::int64_t>(count, origin.seed));
    written += count;
  });
}

std::vector<EventColumn> read_event_columns(const hdf5::Group& data) {
  std::vector<EventColumn> columns;
  for (const std::string& name : data.names()) {
    if (name.starts_with("total_") || std::ranges::count(kFixedColumns, name) > 0) continue;
    const hdf5::Dataset column = data.dataset(name);
    const std::string unit = column.text_attribute("units");
    const bool is_integer = column.holds() == hdf5::Dataset::Holds::kIntegers;
    const bool is_logarithm = column.has_attribute(kLogWeightMark);
    columns.push_back(
        {name, unit, is_integer, is_logarithm || column.has_attribute(kWeightMark), is_logarithm});
  }
  return columns;
}

void read_event_rows(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                     const EventSpool::Reader& reader, std::size_t first, std::size_t end) {
  constexpr std::size_t kRowsAtOnce = 1 << 14;
  std::vector<hdf5::Dataset> columns;
  for (const char* name : {"ray_id", "intensity"}) columns.push_back(data.dataset(name));
  for (const EventColumn& column : layout.columns) columns.push_back(data.dataset(column.name));
  const hdf5::Dataset point_column = data.dataset("point"), seed_column = data.dataset("ray_seed");
  for (const std::size_t length = std::min(end, point_column.size()); first < length;) {
    std::size_t count = std::min(kRowsAtOnce, length - first);
    const RowOrigin origin{read_common_value(point_column, first, count),
                           read_common_value(seed_column, first, count)};
    if (origin.point >= overview.points.size()) throw hdf5::Error("an event belongs to no point");
    reader(origin, read_rows(columns, first, count, layout, overview.points[origin.point]));
    first += count;
  }
}

}  // namespace psim::nexus
