#include "lib/data/lookup.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace psim {
namespace {

bool is_evenly_spaced(const std::vector<double>& places) {
  const std::vector<double> even = evenly_spaced(places.front(), places.back(), places.size());
  const double rounding = 1e-9 * (even[1] - even[0]);
  return std::equal(places.begin(), places.end(), even.begin(),
                    [&](double a, double b) { return std::abs(a - b) <= rounding; });
}

}  // namespace

kernel::Points<double> make_points(Pools& pools, std::vector<double> places) {
  assert(!places.empty() && std::ranges::is_sorted(places));
  if (places.size() == 1) places.push_back(places.front());
  kernel::Points<double> points{places.front(), places.back(), static_cast<int>(places.size()) - 1};
  if (points.last > points.first) points.inverse_step = points.intervals / (points.last - points.first);
  if (!is_evenly_spaced(places)) points.places = pools.add(places);
  return points;
}

kernel::Curve<double> make_curve(Pools& pools, const std::vector<double>& x, const std::vector<double>& y) {
  assert(!x.empty() && x.size() == y.size());
  std::vector<std::size_t> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  if (x.front() > x.back() && std::is_sorted(x.rbegin(), x.rend())) std::ranges::reverse(order);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return x[a] < x[b]; });
  std::vector<double> places, values;
  for (const std::size_t i : order) {
    places.push_back(x[i]);
    values.push_back(y[i]);
  }
  if (values.size() == 1) values.push_back(values.front());
  return {make_points(pools, std::move(places)), pools.add(values)};
}

kernel::Grid<double> make_grid(Pools& pools, std::vector<double> rows, std::vector<double> columns,
                               const std::vector<double>& values) {
  assert(values.size() == rows.size() * columns.size());
  const std::size_t height = rows.size(), width = columns.size();
  kernel::Grid<double> grid{make_points(pools, std::move(rows)), make_points(pools, std::move(columns))};
  std::vector<double> corners;
  for (std::size_t row = 0; row < std::max<std::size_t>(height, 2); ++row) {
    for (std::size_t column = 0; column < std::max<std::size_t>(width, 2); ++column)
      corners.push_back(values[std::min(row, height - 1) * width + std::min(column, width - 1)]);
  }
  grid.values = pools.add(corners);
  return grid;
}

kernel::Cumulative<double> make_cumulative(Pools& pools, std::vector<double> weights) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return {pools.add(weights)};
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> places(count, first);
  for (std::size_t i = 1; i < count; ++i)
    places[i] = std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1));
  return places;
}

}  // namespace psim
