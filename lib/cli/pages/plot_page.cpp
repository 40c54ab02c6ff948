#include "lib/cli/pages/plot_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>

#include "lib/base/error.hpp"
#include "lib/cli/pages/allowance.hpp"
#include "lib/cli/pages/event_histograms.hpp"
#include "lib/cli/pages/rebin.hpp"
#include "lib/cli/pages/run_json.hpp"

namespace psim::pages {
namespace {

constexpr std::size_t kMostTotals = 5'000'000;  // Totals are never thinned.
constexpr const char* kLossTable = "";          // No monitor has this name.

// The monitors of one name in all the files are treated alike, so that they can be compared.
struct MonitorPlan {
  ColumnRanges ranges;
  Demand demand;
  Allowance allowance{};
};
using PlotPlan = std::map<std::string, MonitorPlan>;

bool is_list(const MonitorLayout& layout) { return layout.kind == MonitorLayout::Kind::kEvents; }

std::vector<std::size_t> points_with_results(const Overview& overview) {
  std::vector<std::size_t> points;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (overview.points[point].has_result()) points.push_back(point);
  }
  return points;
}

// Returns a plan with an empty entry for each monitor that is to be shown.
PlotPlan choose_monitors(const std::deque<ResultFile>& files, const std::vector<std::string>& asked) {
  PlotPlan plan;
  std::vector<std::string> known;
  std::size_t totals = 0;
  for (const ResultFile& file : files) {
    for (const MonitorResult& monitor : file.overview().heading.monitors) {
      const std::string& name = known.emplace_back(monitor.layout.name);
      if (!asked.empty() && std::ranges::count(asked, name) == 0) continue;
      plan.try_emplace(name);
      totals += file.overview().points.size();
    }
  }
  for (const std::string& name : asked) {
    if (plan.contains(name)) continue;
    throw InputError(fmt::format("--monitor {}: no file has this monitor; `psim show` lists them.{}", name,
                                 did_you_mean(name, known)));
  }
  if (totals > kMostTotals) {
    throw InputError(fmt::format("the files have {} totals, and a page holds {}. Choose some with --monitor.",
                                 totals, kMostTotals));
  }
  return plan;
}

std::vector<MonitorLayout> histograms_of(const MonitorLayout& monitor, const MonitorPlan& planned) {
  if (is_list(monitor)) return histogram_layouts(monitor, planned.ranges);
  return std::vector<MonitorLayout>(monitor.axes.empty() ? 0 : 1, monitor);
}

void add_demands(const ResultFile& file, PlotPlan& plan) {
  const RunResult& heading = file.overview().heading;
  const std::size_t points = points_with_results(file.overview()).size();
  plan[kLossTable].demand.histograms.push_back({2 * heading.components.size(), points});
  for (const MonitorResult& monitor : heading.monitors) {
    if (!plan.contains(monitor.layout.name)) continue;
    MonitorPlan& planned = plan[monitor.layout.name];
    if (is_list(monitor.layout)) include_list(file, monitor.layout, planned.ranges);
    for (const MonitorLayout& layout : histograms_of(monitor.layout, planned)) {
      planned.demand.histograms.push_back({layout.bin_count(), points});
    }
  }
}

void settle_allowances(PlotPlan& plan, std::size_t most_bins) {
  std::vector<Demand> demands;
  for (const auto& [name, planned] : plan) demands.push_back(planned.demand);
  const std::vector<Allowance> allowances = share_out(demands, most_bins);
  auto next = allowances.begin();
  for (auto& [name, planned] : plan) planned.allowance = *next++;
}

// A frame is one histogram at one point.
Json frame_json(std::size_t point, const MonitorResult& monitor, std::size_t most_bins,
                bool errors_may_be_low) {
  const Rebinned shown = rebinned(monitor, most_bins);
  const bool is_mean = monitor.layout.kind == MonitorLayout::Kind::kMean;
  std::vector<double> values, errors, rays;
  for (const Sums& bin : shown.bins) {
    const Estimate estimate = is_mean && bin.rays == 0 ? Estimate{NAN, NAN} : monitor.estimate(bin);
    values.push_back(estimate.value);
    errors.push_back(estimate.error);
    rays.push_back(static_cast<double>(bin.rays));
  }
  Json axes = Json::array();
  for (const AxisLayout& axis : monitor.layout.axes) {
    axes.push_back({{"name", axis.name},
                    {"label", axis.label.empty() ? axis.name : axis.label},
                    {"unit", axis.unit},
                    {"low", axis.low},
                    {"high", axis.high},
                    {"bins", axis.bins},
                    {"merged", shown.merged[axes.size()]}});
  }
  const double outside = monitor.under + monitor.over;
  return {{"point", point},
          {"axes", std::move(axes)},
          {"values", packed(values)},
          {"errors", packed(errors)},
          {"rays", packed(rays)},
          {"shareOutside", outside == 0 ? 0 : outside / (outside + monitor.total.w)},
          {"errorsMayBeLow", errors_may_be_low || shown.errors_may_be_low}};
}

Json file_json(const ResultFile& file, const PlotPlan& plan) {
  const Overview& overview = file.overview();
  const std::vector<std::size_t> points = points_with_results(overview);
  std::map<std::string, std::vector<std::size_t>> kept;
  for (const auto& [name, planned] : plan) kept[name] = thinned(points, planned.allowance.share_of_points);

  Json monitors = Json::array(), losses = Json::array();
  std::map<std::string, std::size_t> binned;  // Each monitor with axes has its index in `monitors` here.
  for (std::size_t i = 0; i < overview.heading.monitors.size(); ++i) {
    const MonitorLayout& layout = overview.heading.monitors[i].layout;
    if (!plan.contains(layout.name)) continue;
    const MonitorPlan& planned = plan.at(layout.name);
    if (!layout.axes.empty()) binned[layout.name] = monitors.size();
    Json& histograms = monitors.emplace_back(totals_json(overview, i))["histograms"];
    for (const MonitorLayout& histogram : histograms_of(layout, planned))
      histograms.push_back({{"name", histogram.name}, {"frames", Json::array()}});
    if (!is_list(layout)) continue;
    histogram_list(
        file, i, planned.ranges, kept[layout.name], [&](std::size_t point, const ListHistograms& list) {
          for (std::size_t k = 0; k < list.histograms.size(); ++k) {
            histograms[k]["frames"].push_back(
                frame_json(point, list.histograms[k], planned.allowance.bins, list.errors_may_be_low));
          }
        });
  }

  for (const std::size_t point : points) {
    const auto is_kept = [&](const std::string& name) {
      return std::ranges::binary_search(kept[name], point);
    };
    if (!is_kept(kLossTable) &&
        std::ranges::none_of(binned, [&](const auto& entry) { return is_kept(entry.first); }))
      continue;
    const RunResult result = file.result(point, [&](const MonitorLayout& layout) {
      return binned.contains(layout.name) && is_kept(layout.name);
    });
    if (is_kept(kLossTable)) losses.push_back(losses_json(point, result));
    for (const MonitorResult& monitor : result.monitors) {
      const std::string& name = monitor.layout.name;
      monitors[binned[name]]["histograms"][0]["frames"].push_back(
          frame_json(point, monitor, plan.at(name).allowance.bins, false));
    }
  }
  Json json = run_json(file);
  json["monitors"] = std::move(monitors);
  json["losses"] = std::move(losses);
  return json;
}

}  // namespace

void write_plot_page(const std::vector<std::string>& paths, const std::vector<std::string>& monitors,
                     std::size_t most_bins, const std::string& output, bool force) {
  const auto lock = lock_page(output, force);
  std::deque<ResultFile> files;
  for (const std::string& path : paths) files.emplace_back(path);
  PlotPlan plan = choose_monitors(files, monitors);
  for (const ResultFile& file : files) add_demands(file, plan);
  settle_allowances(plan, most_bins);
  Json list = Json::array();
  for (const ResultFile& file : files) list.push_back(file_json(file, plan));
  write_page(output, force, "plot", {{"version", PSIM_VERSION}, {"files", std::move(list)}});
}

}  // namespace psim::pages
