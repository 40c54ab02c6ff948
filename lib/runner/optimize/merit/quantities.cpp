#include "lib/runner/optimize/merit/quantities.hpp"

#include <array>
#include <cmath>

namespace psim::optimize {
namespace {

// These are in the order of MonitorQuantity::Kind.
constexpr std::array kEndings = {"", "_error", "_rays", "_mean", "_width"};

std::size_t endings_of(const MonitorResult& monitor) {
  return monitor.layout.axes.size() == 1 ? kEndings.size() : kEndings.size() - 2;
}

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

}  // namespace

double MonitorQuantity::value_in(const MonitorResult& result, const Sums& sums, std::uint64_t ncount) const {
  const double excess = static_cast<double>(result.ncount) / static_cast<double>(ncount);
  switch (kind) {
    case Kind::kValue: return result.estimate(sums).value;
    case Kind::kError: return result.estimate(sums).error * std::sqrt(excess);
    case Kind::kRays: return static_cast<double>(sums.rays) / excess;
    case Kind::kMean: return moments_of(result).first;
    default: return moments_of(result).second;
  }
}

std::optional<MonitorQuantity> quantity_named(const std::string& name, const RunResult& heading) {
  for (std::size_t ending = 0; ending < kEndings.size(); ++ending) {
    for (std::size_t i = 0; i < heading.monitors.size(); ++i) {
      if (ending < endings_of(heading.monitors[i]) &&
          heading.monitors[i].layout.name + kEndings.at(ending) == name)
        return MonitorQuantity{i, static_cast<MonitorQuantity::Kind>(ending)};
    }
    if (ending == 0 && constant_named(name, heading)) break;
  }
  return std::nullopt;
}

std::optional<script::Value> constant_named(const std::string& name, const RunResult& heading) {
  for (const auto* list : {&heading.parameters, &heading.variables}) {
    const auto found = std::ranges::find(*list, name, &ResolvedParameter::name);
    if (found != list->end()) return found->value;
  }
  return std::nullopt;
}

std::vector<std::string> all_names_in(const RunResult& heading) {
  std::vector<std::string> names;
  for (const MonitorResult& monitor : heading.monitors) {
    for (std::size_t ending = 0; ending < endings_of(monitor); ++ending)
      names.push_back(monitor.layout.name + kEndings.at(ending));
  }
  for (const auto* list : {&heading.parameters, &heading.variables}) {
    for (const ResolvedParameter& named : *list) names.push_back(named.name);
  }
  return names;
}

}  // namespace psim::optimize
