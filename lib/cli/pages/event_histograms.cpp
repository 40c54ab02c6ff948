#include "lib/cli/pages/event_histograms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace psim::pages {
namespace {

using kernel::Cell;
using kernel::kEventHeaderCells;

constexpr int kBinsOfACurve = 200, kBinsOfASide = 100;
constexpr std::size_t kColumnsInPairs = 3;

std::size_t row_width(const MonitorLayout& list) { return kEventHeaderCells + list.columns.size(); }

double number_in(const Cell* row, const MonitorLayout& list, std::size_t column, double ncount) {
  const Cell cell = row[kEventHeaderCells + column];
  const EventColumn& layout = list.columns[column];
  return layout.is_integer ? static_cast<double>(cell.integer) : layout.value_of(cell.real, ncount);
}

double ncount_at(const ResultFile& file, RowOrigin origin) {
  return static_cast<double>(file.overview().points.at(origin.point).ncount());
}

// In a column of whole numbers, every bin spans equally many of them.
AxisLayout axis_over(const EventColumn& column, const ColumnRanges& ranges, int bins) {
  const Range& range = ranges.at(column.name);
  AxisLayout axis{column.name, column.unit, "", range.low, range.high, bins};
  if (range.empty()) axis.low = axis.high = 0;
  if (column.is_integer) {
    const double values = axis.high - axis.low + 1, step = std::ceil(values / bins);
    axis.bins = static_cast<int>(std::ceil(values / step));
    axis.low -= 0.5;
    axis.high = axis.low + step * axis.bins;
  }
  constexpr double kRounding = 1e-12;
  if (axis.high - axis.low <= kRounding * std::abs(axis.low)) {
    const double half = axis.low == 0 ? 0.5 : 0.01 * std::abs(axis.low);
    axis = {column.name, column.unit, "", axis.low - half, axis.high + half, 1};
  }
  return axis;
}

// Returns the columns of each histogram.
std::vector<std::vector<std::size_t>> chosen_columns(const MonitorLayout& list) {
  std::vector<std::vector<std::size_t>> chosen;
  for (std::size_t i = 0; i < list.columns.size(); ++i) chosen.push_back({i});
  for (std::size_t second = 1; second < std::min(list.columns.size(), kColumnsInPairs); ++second) {
    for (std::size_t first = 0; first < second; ++first) chosen.push_back({first, second});
  }
  return chosen;
}

using SourceRay = std::pair<std::uint64_t, std::int64_t>;  // These are the seed and the ray's number.

// A RayAdder squares the sum of each source ray's weights, provided that they come in a row.
struct RayAdder {
  SourceRay ray{0, -1};
  double sum = 0;

  void add(const SourceRay& source, double weight, Sums& sums) {
    if (std::exchange(ray, source) != source) sum = 0;
    ++sums.rays;
    sums.w += weight;
    sums.w2 += kernel::gain_in_square(sum, weight);
    sum += weight;
  }
};

// A source ray's copies lie near each other in a list, so sorting a stretch of rows brings them together.
class Binner {
 public:
  Binner(const MonitorLayout& list, const ColumnRanges& ranges)
      : list_(list), columns_(chosen_columns(list)) {
    for (const MonitorLayout& layout : histogram_layouts(list, ranges)) {
      histograms_.push_back({layout, std::vector<Sums>(layout.bin_count())});
      adders_.emplace_back(layout.bin_count() + 1);
    }
  }

  void add(std::uint64_t seed, double ncount, std::span<const Cell> rows) {
    constexpr std::size_t kCellsAtOnce = std::size_t{1} << 22;
    if (seed != seed_) bin_waiting_rows();
    seed_ = seed;
    ncount_ = ncount;
    waiting_.insert(waiting_.end(), rows.begin(), rows.end());
    if (waiting_.size() >= kCellsAtOnce) bin_waiting_rows();
  }

  ListHistograms finish(const Sums& total, const PointSummary& point) {
    constexpr double kNegligible = 0.02;  // This is a share of a variance.
    bin_waiting_rows();
    for (MonitorResult& histogram : histograms_) {
      histogram.ncount = point.ncount();
      histogram.replayed = point.replayed;
    }
    return {std::move(histograms_), total_.w2 < total.w2 * (1 - kNegligible)};
  }

 private:
  void bin_waiting_rows() {
    std::vector<std::pair<std::int64_t, std::size_t>> order;
    for (std::size_t cell = 0; cell < waiting_.size(); cell += row_width(list_))
      order.emplace_back(waiting_[cell + kernel::kEventRayCell].integer, cell);
    if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
    for (const auto& [number, cell] : order) {
      const SourceRay ray{seed_, number};
      const Cell* row = &waiting_[cell];
      const double weight = row[kernel::kEventWeightCell].real;
      total_adder_.add(ray, weight, total_);
      for (std::size_t i = 0; i < histograms_.size(); ++i) {
        MonitorResult& histogram = histograms_[i];
        if (const int bin = bin_of(row, i); bin >= 0) {
          adders_[i][bin].add(ray, weight, histogram.bins[bin]);
          adders_[i].back().add(ray, weight, histogram.total);
        } else {
          histogram.over += weight;
        }
      }
    }
    waiting_.clear();
  }

  // Returns a negative number if a value is not finite.
  int bin_of(const Cell* row, std::size_t histogram) const {
    int bin = 0;
    for (std::size_t i = 0; i < columns_[histogram].size(); ++i) {
      const AxisLayout& axis = histograms_[histogram].layout.axes[i];
      const double place =
          (number_in(row, list_, columns_[histogram][i], ncount_) - axis.low) / (axis.high - axis.low);
      if (!std::isfinite(place)) return -1;
      bin = bin * axis.bins + static_cast<int>(std::clamp(place * axis.bins, 0.0, axis.bins - 1.0));
    }
    return bin;
  }

  const MonitorLayout& list_;
  std::vector<std::vector<std::size_t>> columns_;
  std::vector<MonitorResult> histograms_;
  std::vector<std::vector<RayAdder>> adders_;  // A histogram has one for each bin, then one for its total.
  RayAdder total_adder_;
  Sums total_;
  std::vector<Cell> waiting_;
  std::uint64_t seed_ = 0;  // The waiting rows have this seed.
  double ncount_ = 1;       // Their point has this ncount.
};

}  // namespace

void include_list(const ResultFile& file, const MonitorLayout& list, ColumnRanges& ranges) {
  for (const EventColumn& column : list.columns) ranges.try_emplace(column.name);
  file.scan_events(list, [&](RowOrigin origin, std::span<const Cell> rows) {
    const double ncount = ncount_at(file, origin);
    for (std::size_t column = 0; column < list.columns.size(); ++column) {
      Range& range = ranges[list.columns[column].name];
      for (std::size_t cell = 0; cell < rows.size(); cell += row_width(list)) {
        const double value = number_in(&rows[cell], list, column, ncount);
        if (!std::isfinite(value)) continue;
        range.low = std::min(range.low, value);
        range.high = std::max(range.high, value);
      }
    }
  });
}

std::vector<MonitorLayout> histogram_layouts(const MonitorLayout& list, const ColumnRanges& ranges) {
  std::vector<MonitorLayout> layouts;
  for (const std::vector<std::size_t>& columns : chosen_columns(list)) {
    MonitorLayout& layout = layouts.emplace_back();
    for (const std::size_t column : columns) {
      layout.name += (layout.name.empty() ? "" : ", ") + list.columns[column].name;
      layout.axes.push_back(
          axis_over(list.columns[column], ranges, columns.size() == 1 ? kBinsOfACurve : kBinsOfASide));
    }
  }
  return layouts;
}

void histogram_list(const ResultFile& file, std::size_t monitor, const ColumnRanges& ranges,
                    const std::vector<std::size_t>& points,
                    const std::function<void(std::size_t point, const ListHistograms&)>& take) {
  const Overview& overview = file.overview();
  const MonitorLayout& list = overview.heading.monitors[monitor].layout;
  auto next = points.begin();
  auto binner = std::make_unique<Binner>(list, ranges);
  const auto finish_points_before = [&](std::size_t end) {
    for (; next != points.end() && *next < end; ++next) {
      const PointSummary& summary = overview.points[*next];
      take(*next, binner->finish(summary.monitors[monitor].total, summary));
      binner = std::make_unique<Binner>(list, ranges);
    }
  };
  file.scan_events(list, [&](RowOrigin origin, std::span<const Cell> rows) {
    finish_points_before(origin.point);
    if (next != points.end() && *next == origin.point)
      binner->add(origin.seed, ncount_at(file, origin), rows);
  });
  finish_points_before(overview.points.size());
}

}  // namespace psim::pages
