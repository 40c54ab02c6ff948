#include "lib/cli/serve/send_result.hpp"

#include "lib/cli/report/instrument_json.hpp"

namespace psim::serve {
namespace {

std::string_view bytes_in(const std::vector<kernel::Cell>& cells) {
  return {reinterpret_cast<const char*>(cells.data()), cells.size() * sizeof(kernel::Cell)};
}

Json table_json(const Sweep& sweep) {
  Json all = Json::object();
  for (const SweptParameter& parameter : sweep.parameters) {
    Json& values = all[parameter.name] = Json::array();
    for (const script::Value& value : parameter.values) values.push_back(json_of(value));
  }
  return all;
}

Json overview_json(const Overview& overview, const std::vector<std::size_t>& chosen) {
  const RunResult& heading = overview.heading;
  Json all = instrument_json(heading), monitors = Json::object();
  for (const std::size_t i : chosen) {
    const std::string& name = heading.monitors[i].layout.name;
    monitors[name] = std::move(all["monitors"][name]);
  }
  all["monitors"] = std::move(monitors);
  all["seed"] = heading.seed;
  all["backend"] = name_of(heading.backend);
  all["seconds"] = {
      {"setup", heading.seconds.setup}, {"trace", heading.seconds.trace}, {"total", heading.seconds.total}};
  all["swept"] = table_json(overview.sweep);
  all["is_table"] = overview.sweep.is_table;
  all["shape"] = overview.sweep.shape();
  for (const PointSummary& point : overview.points) all["status"].push_back(overview.status_of(point));
  if (overview.search) {
    Json& search = all["search"] = search_json(*overview.search);
    search["values"] = table_json(overview.search->trials);
    Json& outcomes = search["outcomes"] = Json::array();
    for (const TrialOutcome& outcome : overview.search->outcomes)
      outcomes.push_back({outcome.merit.value, outcome.merit.error, outcome.rays});
    Json& profiles = search["profiles"] = Json::object();
    for (std::size_t i = 0; i < overview.search->free.size(); ++i) {
      Json& profile = profiles[overview.search->trials.parameters[i].name] = Json::array();
      for (const auto& [value, merit] : overview.search->free[i].profile)
        profile.push_back({value, merit.value, merit.error});
    }
  }
  return all;
}

// A variable has the component "". A moved component has its position and then its three axes.
Json changes_json(const RunResult& heading, const Changes& changes) {
  Json values = Json::array(), places = Json::array();
  for (const auto& [owner, index, value] : changes.values) {
    const bool is_variable = owner == Changes::kVariables;
    values.push_back({is_variable ? "" : heading.components[owner].name,
                      (is_variable ? heading.variables : heading.components[owner].settings)[index].name,
                      json_of(value)});
  }
  for (const auto& [component, placement] : changes.placements)
    places.push_back({heading.components[component].name, placement.numbers()});
  return {{"values", std::move(values)}, {"places", std::move(places)}};
}

// A monitor's cells are its intensities, errors and rays, each with the total last, and then its axes'
// limits.
void add_cells(const MonitorResult& monitor, std::vector<kernel::Cell>& cells) {
  const std::size_t first = cells.size(), count = monitor.bins.size() + 1;
  cells.resize(first + 3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    const Sums& sums = i < monitor.bins.size() ? monitor.bins[i] : monitor.total;
    const Estimate estimate = monitor.estimate(sums);
    cells[first + i].real = estimate.value;
    cells[first + count + i].real = estimate.error;
    cells[first + 2 * count + i].integer = static_cast<std::int64_t>(sums.rays);
  }
  for (const AxisLayout& axis : monitor.layout.axes) {
    for (const double limit : {axis.low, axis.high}) cells.emplace_back().real = limit;
  }
}

void send_events(Channel& channel, const ResultSource& source, std::size_t point, const MonitorResult& list) {
  const MonitorLayout& layout = list.layout;
  source.scan_events(layout, point, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
    std::vector<kernel::Cell> cells(rows.begin(), rows.end());
    for (std::size_t place = 0; place < layout.row_cells(); ++place) {
      const EventColumn column = layout.column_at(place);
      for (std::size_t i = place; column.is_weight && i < cells.size(); i += layout.row_cells())
        cells[i].real = value_in(cells[i], column, list.ncount);
    }
    channel.send({{"kind", "events"}, {"monitor", layout.name}, {"point", point}, {"seed", origin.seed}},
                 bytes_in(cells));
  });
}

}  // namespace

void send_result(Channel& channel, const ResultSource& source, const std::vector<std::string>& monitors) {
  const Overview& overview = source.overview;
  const std::vector<std::size_t> chosen = chosen_monitors(overview.heading, monitors);
  Json heading = overview_json(overview, chosen);
  heading["kind"] = "overview";
  channel.send(std::move(heading));
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const RunResult result = source.result(point);
    std::vector<kernel::Cell> cells;
    for (const std::size_t i : chosen) add_cells(result.monitors[i], cells);
    Json message = changes_json(overview.heading, overview.points[point].changes);
    message.update({{"kind", "point"}, {"point", point}, {"ncount", result.ncount}});
    channel.send(std::move(message), bytes_in(cells));
    for (const std::size_t i : chosen) {
      if (result.monitors[i].layout.kind == MonitorLayout::Kind::kEvents)
        send_events(channel, source, point, result.monitors[i]);
    }
  }
  channel.send({{"kind", "complete"}});
}

}  // namespace psim::serve
