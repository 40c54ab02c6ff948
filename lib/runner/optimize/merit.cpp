#include "lib/runner/optimize/merit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/message_scope.hpp"
#include "lib/results/combine.hpp"
#include "lib/script/program.hpp"

namespace psim {
namespace {

// Returns the mean and the standard deviation of the bins' centres, weighted by intensity.
std::pair<double, double> moments_of(const MonitorResult& monitor) {
  const AxisLayout& axis = monitor.layout.axes.front();
  double weight = 0, first = 0, second = 0;
  for (std::size_t bin = 0; bin < monitor.bins.size(); ++bin) {
    const double centre = static_cast<double>(bin) + 0.5, w = monitor.bins[bin].w;
    weight += w;
    first += w * centre;
    second += w * centre * centre;
  }
  const double mean = first / weight, step = axis.step();
  return {axis.low + step * mean, step * std::sqrt(std::abs(second / weight - mean * mean))};
}

// A name that has several meanings keeps the first.
script::Bindings names_for_merit(const RunResult& result) {
  script::Bindings names;
  const auto add = [&](const std::string& name, const script::Value& value) {
    if (std::ranges::count(names, name, &script::Binding::name) == 0) names.push_back({name, value});
  };
  for (const MonitorResult& monitor : result.monitors)
    add(monitor.layout.name, monitor.estimate(monitor.total).value);
  for (const ResolvedParameter& parameter : result.parameters) add(parameter.name, parameter.value);
  for (const MonitorResult& monitor : result.monitors) {
    const std::string& name = monitor.layout.name;
    add(name + "_error", monitor.estimate(monitor.total).error);
    add(name + "_rays", static_cast<double>(monitor.total.rays));
    if (monitor.layout.axes.size() != 1) continue;
    const auto [mean, width] = moments_of(monitor);
    add(name + "_mean", mean);
    add(name + "_width", width);
  }
  return names;
}

bool compiles(const std::string& expression, const script::Bindings& names) {
  try {
    script::Program({}).evaluate({"1 ? 0 : " + expression}, names);  // This branch is compiled but not run.
    return true;
  } catch (const InputError&) {
    return false;
  }
}

RunResult sum_without(const std::vector<RunResult>& parts, std::size_t left_out) {
  std::optional<RunResult> sum;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i == left_out) continue;
    if (sum) {
      add_rays(*sum, parts[i]);
    } else {
      sum = parts[i];
    }
  }
  return sum.value();
}

}  // namespace

double merit_of(const std::string& expression, const RunResult& result) {
  const script::Source source{expression, {"the figure of merit"}};
  const script::Bindings names = names_for_merit(result);
  script::Value value;
  try {
    value = script::Program({}).evaluate(source, names);
  } catch (const InputError&) {
    if (!compiles(expression, names)) throw;
    return NAN;
  }
  if (std::holds_alternative<std::string>(value))
    throw InputError(source.where, "it is text, and not a number.");
  const double merit = script::as_real(value);
  return std::isfinite(merit) ? merit : NAN;
}

Estimate merit_with_error(const std::string& expression, const std::vector<RunResult>& parts) {
  const MessageScope quiet(true);
  const auto count = static_cast<double>(parts.size());
  std::vector<double> merits(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) merits[i] = merit_of(expression, sum_without(parts, i));
  const double mean = std::accumulate(merits.begin(), merits.end(), 0.0) / count;
  double squares = 0;
  for (const double merit : merits) squares += (merit - mean) * (merit - mean);
  return {merit_of(expression, sum_without(parts, parts.size())), std::sqrt(squares * (count - 1) / count)};
}

std::vector<std::string> monitors_to_aim_at(const std::string& expression, const RunResult& result) {
  const std::vector<std::string> names = script::names_in({expression});
  std::vector<std::string> monitors;
  for (const MonitorResult& monitor : result.monitors) {
    const auto reads = [&](const char* ending) {
      return std::ranges::count(names, monitor.layout.name + ending) > 0;
    };
    if (reads("_rays") || reads("_error")) return {};
    if (reads("") || reads("_mean") || reads("_width")) monitors.push_back(monitor.layout.name);
  }
  return monitors;
}

RunResult without_images(RunResult result) {
  for (MonitorResult& monitor : result.monitors) {
    if (monitor.layout.axes.size() > 1) monitor.bins = std::vector<Sums>();
  }
  return result;
}

}  // namespace psim
