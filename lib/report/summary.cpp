#include "lib/report/summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "lib/report/text_table.hpp"

namespace psim {
namespace {

constexpr auto kNumeric = TextTable::Align::kRight;

std::string percentage(double part, double whole) {
  if (whole == 0) return "-";
  const double percent = 100 * part / whole;
  if (percent >= 1000) return fmt::format("{:.3g} x", part / whole);  // after a source or a split
  return percent >= 1 ? fmt::format("{:.1f} %", percent) : fmt::format("{:.2g} %", percent);
}

std::string run_heading(const RunResult& result) {
  const Seconds& seconds = result.seconds;
  std::string text =
      fmt::format("{}: {} ray{}, seed {}, {}, {}, {} precision{}\n", printable(result.name), result.ncount,
                  result.ncount == 1 ? "" : "s", result.seed, name_of(result.backend), name_of(result.mode),
                  name_of(result.precision), result.gravity ? ", gravity" : "");
  text += fmt::format("{:.3f} s in all, {:.3f} s tracing", seconds.total, seconds.trace);
  if (seconds.trace > 0)
    text += fmt::format(" ({:.2e} rays/s)", static_cast<double>(result.ncount) / seconds.trace);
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
  for (const MonitorResult& monitor : result.monitors) {
    const Estimate total = monitor.estimate(monitor.total);
    const bool is_mean = monitor.layout.kind == MonitorLayout::Kind::kMean;
    table.add({monitor.layout.name + (is_mean ? " (mean)" : ""), fmt::format("{:.5e}", total.value),
               fmt::format("{:.2e}", total.error), monitor.layout.unit,
               percentage(total.error, std::abs(total.value)), std::to_string(monitor.total.rays)});
  }
  return table.text();
}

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
  for (const ComponentResult& component : result.components) {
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

}  // namespace

std::string summary_text(const RunResult& result, bool losses) {
  return run_heading(result) + '\n' + monitor_table(result) + (losses ? '\n' + loss_table(result) : "");
}

}  // namespace psim
