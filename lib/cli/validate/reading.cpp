#include "lib/cli/validate/reading.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace psim {
namespace {

// Returns the size in metres or seconds. psim and McStas use the same units for all other quantities.
double size_of_unit(const std::string& unit) {
  static const std::map<std::string, double> sizes = {{"cm", 1e-2}, {"mm", 1e-3},    {"ms", 1e-3},
                                                      {"us", 1e-6}, {"\\gms", 1e-6}, {"\\gmus", 1e-6}};
  const auto found = sizes.find(unit);
  return found == sizes.end() ? 1 : found->second;
}

bool same_axis(const AxisLayout& a, const AxisLayout& b) {
  const double scale = size_of_unit(b.unit) / size_of_unit(a.unit);
  // McStas prints six digits.
  const double rounding = 1e-5 * std::max(std::abs(a.low), std::abs(a.high));
  return a.bins == b.bins && std::abs(a.low - b.low * scale) <= rounding &&
         std::abs(a.high - b.high * scale) <= rounding;
}

std::string describe_binning(const std::vector<AxisLayout>& axes) {
  std::vector<std::string> parts;
  parts.reserve(axes.size());
  for (const AxisLayout& axis : axes) {
    parts.push_back(fmt::format("{} bins from {:g} to {:g} [{}]", axis.bins, axis.low, axis.high, axis.unit));
  }
  return parts.empty() ? "no bins" : fmt::format("{}", fmt::join(parts, " by "));
}

}  // namespace

Reading reading_of(const MonitorResult& monitor) {
  Reading reading{.total = monitor.estimate(monitor.total),
                  .ncount = static_cast<double>(monitor.ncount),
                  .is_mean = MonitorLayout::has_two_sums(monitor.layout.kind),
                  .is_list = monitor.layout.kind == MonitorLayout::Kind::kEvents,
                  .is_unreached = monitor.total.w == 0};
  if (monitor.layout.kind != MonitorLayout::Kind::kHistogram || monitor.layout.axes.empty()) return reading;
  reading.axes = monitor.layout.axes;
  for (const Sums& bin : monitor.bins) reading.bins.push_back(monitor.estimate(bin));
  return reading;
}

std::string Expectation::label() const {
  return output == 0 ? monitor : fmt::format("{} ({})", monitor, output + 1);
}

std::string binning_difference(const Reading& ours, const Reading& theirs) {
  if (std::ranges::equal(ours.axes, theirs.axes, same_axis)) return "";
  return fmt::format("{} against {}", describe_binning(ours.axes), describe_binning(theirs.axes));
}

}  // namespace psim
