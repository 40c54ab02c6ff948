#include "lib/results/nexus/intact_result.hpp"

#include <fmt/core.h>

#include <cmath>

namespace psim {
namespace {

bool bins_make_total(const MonitorResult& monitor) {
  constexpr double kRounding = 1e-9;
  // A larger weight has a square above 0, even in single precision.
  constexpr double kLeastWithSquare = 1e-15;
  std::uint64_t rays = 0;
  double weight = 0, magnitude = 0;
  for (const Sums& bin : monitor.bins) {
    if (bin.w2 == 0 && std::abs(bin.w) > kLeastWithSquare) return false;
    rays += bin.rays;
    weight += bin.w;
    // Weights of both signs may cancel within a bin.
    magnitude += std::abs(bin.w) + std::sqrt(std::abs(bin.w2));
  }
  return rays == monitor.total.rays &&
         (!std::isfinite(monitor.total.w) || std::abs(weight - monitor.total.w) <= kRounding * magnitude);
}

}  // namespace

RunResult intact_result(const ResultFile& file, std::size_t point) {
  RunResult result = file.result(point);
  for (const MonitorResult& monitor : result.monitors) {
    if (bins_make_total(monitor)) continue;
    throw InputError(
        {file.path()},
        fmt::format("this file is damaged: the bins of '{}' do not add up to its total. Copy it again.",
                    monitor.layout.name));
  }
  return result;
}

}  // namespace psim
