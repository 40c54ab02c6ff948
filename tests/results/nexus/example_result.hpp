#pragma once

#include "kernels/core/ray.hpp"
#include "lib/base/axis_angle.hpp"
#include "lib/results/run_result.hpp"

namespace psim::test {

// Every sum differs from every other, so that none can stand in for another.
inline MonitorResult example_monitor(MonitorLayout layout, std::uint64_t ncount) {
  std::size_t bins = 1;
  for (const AxisLayout& axis : layout.axes) bins *= axis.bins;
  const double mean = layout.kind == MonitorLayout::Kind::kMean ? 1 : 0;
  const auto sums = [&](std::size_t i) {
    const auto x = static_cast<double>(i);
    return Sums{i + 3, x + 0.1, x + 0.2, mean * (x + 0.03), mean * (x + 0.4), mean * (x + 0.05)};
  };
  MonitorResult monitor{std::move(layout), {}, sums(bins == 1 ? 0 : bins), 0.25, 0.75, ncount};
  for (std::size_t i = 0; i < bins; ++i) monitor.bins.push_back(sums(i));
  return monitor;
}

// The result has every kind of monitor, and names and text that are awkward to store.
inline RunResult example_result() {
  using Kind = MonitorLayout::Kind;
  constexpr std::uint64_t kNcount = (std::uint64_t{1} << 32) + 5;
  const AxisLayout wavelength{"wavelength", "angstrom", "Wavelength λ", 0.7, 9.1, 5};
  const AxisLayout x{"x", "m", "Across", -0.1, 0.3, 20}, y{"y", "m", "", -0.2, 0.2, 20};
  RunResult result{
      .name = "Tri/Ångström 中性子",
      .description = "Two\r\nlines, \"quoted\" {0} %s",
      .sources = {{"dir/é.toml", "application/toml", "# µ\n[instrument]\n"}, {"b.h", "text/x-c", ""}},
      .data_files = {{"data/a.rfl", "12ab"}, {"b.off", "34cd"}},
      .parameters = {{"radius", "m", 0.1},
                     {"count", "", std::int64_t{-3}},
                     {"depends_on", "", std::string("Å")},
                     {"empty", "", std::string()}},
      .ncount = kNcount,
      .seed = (std::uint64_t{1} << 63) - 1,
      .backend = Backend::kGpu,
      .mode = Mode::kFunnel,
      .options = RecordedValues({.precision = Precision::kSingle, .gravity = true, .roulette = 0.25}),
      .ranks = 3,
      .seconds = {0.25, 1.5, 2},
      .has_traffic = true,
      .components = {
          {"source", "Source_simple", {}, kNcount, 1e9, 0, 0, 0},
          {"a/b", "Arm", {{1, -2, 3}, rotation_of({{0.6, 0, -0.8}, 2.5})}, 9, 0.5, 1, 2, 3},
          {"a_b", "Slit", {{0, 0, -4}, {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}, 4, 0.25, 0, 7, 0, "a"}}};
  result.streams = {{result.seed, 0, 1, kNcount}};
  for (const MonitorLayout& layout : std::vector<MonitorLayout>{
           {.name = "total", .title = "All of it"},
           {.name = "spectrum", .axes = {wavelength}},
           {.name = "image", .axes = {x, y}},
           {.name = "one_bin", .axes = {{"time", "us", "", 0, 1, 1}}},
           {.name = "polarisation", .kind = Kind::kMean, .unit = "1", .axes = {wavelength}},
           {.name = "mean", .kind = Kind::kMean, .unit = "1"},
           {.name = "hits",
           .kind = Kind::kEvents,
           .columns = {{"x", "m"}, {"id", "1", true}},
           .event_list = 0},
           {.name = "no_hits", .kind = Kind::kEvents, .columns = {{"time", "s"}}, .event_list = 1}}) {
    result.monitors.push_back(example_monitor(layout, kNcount));
  }
  return result;
}

// Returns one row of the list "hits".
inline std::vector<kernel::Cell> example_hit(std::int64_t ray, double weight, double x, std::int64_t id) {
  return {{.integer = ray}, {.real = weight}, {.real = x}, {.integer = id}};
}

}  // namespace psim::test
