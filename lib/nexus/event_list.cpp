#include <algorithm>
#include <array>

#include "lib/nexus/layout.hpp"
#include "lib/nexus/units.hpp"

namespace psim::nexus {
namespace {

// Every list has these; the monitor's own columns follow.
constexpr std::array kFixedColumns{"ray_id", "intensity", "intensity_errors", "rays", "point"};

// Copies the spooled rows to one dataset for each cell of a row, a few megabytes at a time.
void copy_rows(const EventSpool& events, const MonitorResult& monitor,
               const std::vector<hdf5::Dataset>& columns, std::size_t rows) {
  constexpr std::size_t kChunkRows = 1 << 15, kWeightCell = 1;
  const std::size_t width = columns.size();
  std::vector<kernel::Cell> chunk;
  std::vector<std::int64_t> integers;
  std::vector<double> reals;
  for (std::size_t first = 0; first < rows; first += kChunkRows) {
    const std::size_t count = std::min(kChunkRows, rows - first);
    chunk.resize(count * width);
    integers.resize(count);
    reals.resize(count);
    events.read(monitor.layout.event_list, first * width, chunk);
    for (std::size_t cell = 0; cell < width; ++cell) {
      if (columns[cell].holds() == hdf5::Dataset::Holds::kIntegers) {
        for (std::size_t row = 0; row < count; ++row) integers[row] = chunk[row * width + cell].integer;
        columns[cell].write_rows(first, integers);
      } else {
        const double divisor = cell == kWeightCell ? static_cast<double>(monitor.ncount) : 1;
        for (std::size_t row = 0; row < count; ++row) reals[row] = chunk[row * width + cell].real / divisor;
        columns[cell].write_rows(first, reals);
      }
    }
  }
}

}  // namespace

void write_event_list(const hdf5::Group& data, const MonitorResult& monitor, const EventSpool& events) {
  const MonitorLayout& layout = monitor.layout;
  const std::size_t rows =
      events.cells(layout.event_list) / (kernel::kEventHeaderCells + layout.columns.size());
  const auto describe = [&](const std::string& name, const hdf5::Dataset& column, const std::string& unit) {
    column.set("units", nexus_unit(unit));
    data.set<std::int64_t>(name + "_indices", {0});
  };
  data.set<std::string>("axes", {"ray_id"});
  describe("rays", data.add_constant_column("rays", rows, 1), "counts");
  describe("point", data.add_constant_column("point", rows, 0), "1");

  std::vector<hdf5::Dataset> columns;
  describe("ray_id", columns.emplace_back(data.add_column<std::int64_t>("ray_id", rows)), "1");
  columns.emplace_back(data.add_column<double>("intensity", rows)).set("units", nexus_unit(layout.unit));
  data.add_link("intensity_errors", columns.back());  // the variance of one event is its weight squared
  for (const EventColumn& column : layout.columns) {
    columns.push_back(column.is_integer ? data.add_column<std::int64_t>(column.name, rows)
                                        : data.add_column<double>(column.name, rows));
    describe(column.name, columns.back(), column.unit);
  }
  copy_rows(events, monitor, columns, rows);
}

std::vector<EventColumn> read_event_columns(const hdf5::Group& data) {
  std::vector<EventColumn> columns;
  for (const std::string& name : data.names()) {
    if (name.starts_with("total_") || std::count(kFixedColumns.begin(), kFixedColumns.end(), name) > 0)
      continue;
    const hdf5::Dataset column = data.dataset(name);
    columns.push_back(
        {name, column.text_attribute("units"), column.holds() == hdf5::Dataset::Holds::kIntegers});
  }
  return columns;
}

}  // namespace psim::nexus
