#include "lib/cli/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/cli/report/text_table.hpp"

namespace psim {
namespace {

constexpr auto kNumeric = TextTable::Align::kRight;

std::string percentage(double part, double whole) {
  if (whole == 0) return "-";
  const double percent = 100 * part / whole;
  if (percent >= 1000) return fmt::format("{:.3g} x", part / whole);  // A source or a split does this.
  return percent >= 1 ? fmt::format("{:.1f} %", percent) : fmt::format("{:.2g} %", percent);
}

std::string run_heading(const RunResult& result, std::uint64_t rays) {
  const Seconds& seconds = result.seconds;
  std::string text =
      fmt::format("{}: {} ray{}, seed {}, {}, {}, {} precision, {}{}\n", printable(result.name), rays,
                  rays == 1 ? "" : "s", result.seed, name_of(result.backend), name_of(result.mode),
                  result.options.text("precision"), names_of(result.particle).plural,
                  result.options.flag("gravity") ? ", gravity" : "");
  if (result.ranks > 1) text.insert(text.size() - 1, fmt::format(", {} ranks", result.ranks));
  text += fmt::format("{:.3f} s in all, {:.3f} s tracing", seconds.total, seconds.trace);
  if (seconds.trace > 0) text += fmt::format(" ({:.2e} rays/s)", static_cast<double>(rays) / seconds.trace);
  return text + '\n';
}

std::string monitor_table(const RunResult& result) {
  if (result.monitors.empty()) return "The instrument has no monitors.\n";
  TextTable table({{"monitor"},
                   {"intensity", kNumeric},
                   {"error", kNumeric},
                   {"unit"},
                   {"relative", kNumeric},
                   {"rays", kNumeric}});
  const auto if_traced = [&](const std::string& cell) { return result.ncount > 0 ? cell : "-"; };
  for (const MonitorResult& monitor : result.monitors) {
    const Estimate total = monitor.estimate(monitor.total);
    const bool is_mean = monitor.layout.kind == MonitorLayout::Kind::kMean;
    table.add({monitor.layout.name + (is_mean ? " (mean)" : ""),
               if_traced(fmt::format("{:.5e}", total.value)), if_traced(fmt::format("{:.2e}", total.error)),
               monitor.layout.unit, percentage(total.error, std::abs(total.value)),
               std::to_string(monitor.total.rays)});
  }
  return table.text();
}

// The copies of a `repeat` become one row, with the rays that enter the first and the faults of them all.
std::vector<ComponentResult> with_repeats_folded(const std::vector<ComponentResult>& components) {
  std::vector<ComponentResult> rows;
  int copies = 0;
  for (const ComponentResult& component : components) {
    if (rows.empty() || component.repeat_of.empty() || component.repeat_of != rows.back().repeat_of) {
      rows.push_back(component);
      copies = 1;
      continue;
    }
    ComponentResult& row = rows.back();
    row.name = fmt::format("{} (x {})", row.repeat_of, ++copies);
    row.past_entrance += component.past_entrance;
    row.loop_limit += component.loop_limit;
    row.not_a_number += component.not_a_number;
  }
  return rows;
}

}  // namespace

std::string loss_table(const RunResult& result) {
  TextTable table({{"component"},
                   {"rays in", kNumeric},
                   {"of previous", kNumeric},
                   {"intensity in", kNumeric},
                   {"of previous", kNumeric},
                   {"past entrance", kNumeric},
                   {"loop limit", kNumeric},
                   {"NaN", kNumeric}});
  const auto if_counted = [&](const std::string& cell) { return result.has_traffic ? cell : "-"; };
  ComponentResult previous;
  for (const ComponentResult& component : with_repeats_folded(result.components)) {
    table.add({component.name, if_counted(std::to_string(component.rays_entering)),
               percentage(static_cast<double>(component.rays_entering),
                          static_cast<double>(previous.rays_entering)),
               if_counted(fmt::format("{:.4e}", component.intensity_entering)),
               percentage(component.intensity_entering, previous.intensity_entering),
               std::to_string(component.past_entrance), std::to_string(component.loop_limit),
               std::to_string(component.not_a_number)});
    previous = component;
  }
  return table.text();
}

std::string summary_text(const RunResult& result, bool losses) {
  return run_heading(result, result.ncount) + '\n' + monitor_table(result) +
         (losses ? '\n' + loss_table(result) : "");
}

std::string sweep_text(const Overview& overview) {
  constexpr std::size_t kMostMonitors = 4;
  const std::vector<MonitorResult>& monitors = overview.heading.monitors;
  const std::size_t first_monitor = monitors.size() - std::min(monitors.size(), kMostMonitors);
  std::vector<TextTable::Column> columns{{"point", kNumeric}};
  for (const SweptParameter& parameter : overview.sweep.parameters)
    columns.push_back({parameter.name, kNumeric});
  for (std::size_t i = first_monitor; i < monitors.size(); ++i) {
    columns.push_back({monitors[i].layout.name, kNumeric});
    columns.push_back({"error", kNumeric});
  }
  columns.push_back({"status"});
  TextTable table(columns);
  std::uint64_t rays = 0, done = 0;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    const PointSummary& summary = overview.points[point];
    if (summary.status == kPending) continue;
    rays += summary.ncount();
    done += summary.status == kDone ? 1 : 0;
    std::vector<std::string> cells{std::to_string(point)};
    for (const script::Value& value : overview.sweep.values_at(point)) cells.push_back(plain_text(value));
    for (std::size_t i = first_monitor; i < monitors.size(); ++i) {
      const Estimate total = overview.total(point, i);
      cells.push_back(summary.has_result() ? fmt::format("{:.5e}", total.value) : "-");
      cells.push_back(summary.has_result() ? fmt::format("{:.2e}", total.error) : "-");
    }
    cells.push_back(summary.status);
    table.add(cells);
  }
  return fmt::format("{}{} of {} points done{}\n\n{}", run_heading(overview.heading, rays), done,
                     overview.points.size(), first_monitor > 0 ? "; --json has the earlier monitors too" : "",
                     table.text());
}

std::string search_text(const Search& search) {
  std::string text = fmt::format("{} trials to {} {}\n", search.outcomes.size(),
                                 search.maximizes ? "maximize" : "minimize", printable(search.expression));
  for (const std::string& condition : search.conditions) text += "subject to " + printable(condition) + '\n';
  if (!search.best) return text;
  const bool is_fit =
      std::ranges::any_of(search.free, [](const auto& one) { return !std::isnan(one.error); });
  const int digits = search.confirmed ? 10 : 5;  // A search rounds its best values when it ends.
  const auto number = [&](double value) {
    return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
  };
  TextTable table(
      {{"parameter"}, {"best", kNumeric}, {is_fit ? "error" : "range", kNumeric}, {"unit"}, {""}});
  for (std::size_t i = 0; i < search.free.size(); ++i) {
    const SweptParameter& parameter = search.trials.parameters[i];
    const FreeParameter& free = search.free[i];
    const double best = script::as_real(parameter.values[*search.best]);
    const bool has_range = !std::isnan(free.low) || !std::isnan(free.high);
    table.add({parameter.name, number(best),
               is_fit      ? number(free.error)
               : has_range ? number(free.low) + " to " + number(free.high)
                           : "-",
               parameter.unit, best == free.lower_bound || best == free.upper_bound ? "at its bound" : ""});
  }
  text += '\n' + table.text() + '\n';
  text += fmt::format("With fresh rays, the merit there is {}.\n", text_with_error(search.best_merit()));
  if (!is_fit && !std::isnan(search.tolerance))
    text += fmt::format("Within its range, one parameter alone worsens it by less than {:.2g}.\n",
                        search.tolerance);
  if (search.confirmed && !search.has_settled)
    text += "The search had not settled. With more --trials or --max-time, --resume goes on with it.\n";
  return text;
}

}  // namespace psim
