#include "lib/results/export/measurement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <unordered_map>
#include <utility>

#include "lib/results/nexus/output_file.hpp"

namespace psim {
namespace {

// The draws cannot mend a correlation between bins, or a source that runs out of rays. Either may change the
// variance of a monitor's total by this share.
constexpr double kVarianceTolerated = 0.1;

bool is_event_list(const MonitorResult& monitor) {
  return monitor.layout.kind == MonitorLayout::Kind::kEvents;
}

bool counts_particles(const MonitorLayout& layout) {
  return !MonitorLayout::has_two_sums(layout.kind) && layout.unit == "1/s" && !layout.particle_file;
}

// Returns the sums that give this count, and its square root as the error, in a run of so many rays.
Sums sums_of_count(std::uint64_t count, std::uint64_t ncount) {
  const auto k = static_cast<double>(count), n = static_cast<double>(ncount);
  return {count, k * n, k * n * n + k * k * n};
}

// A source ray stands for at most one neutron, so its rows share the interval from 0 to 1 between them.
class ListSampler {
 public:
  ListSampler(const ResultSource& source, std::size_t point, const MonitorResult& list, double seconds)
      : source_(source),
        point_(point),
        list_(list),
        counts_per_weight_(seconds / static_cast<double>(list.ncount)) {
    double squares = 0;
    visit([&](RowOrigin, const kernel::Cell* row, double, double) {
      squares += std::pow(row[kernel::kEventWeightCell].real, 2);
    });
    constexpr double kRounding = 1e-6;
    has_siblings_ = list.total.w2 > squares * (1 + kRounding);
  }

  // Gives each row with the ends of its part of the interval.
  template <class Visit>
  void visit(const Visit& see) const {
    std::map<std::uint64_t, std::unordered_map<std::int64_t, double>>
        used;  // The keys are the seed and the ray.
    source_.scan_events(list_.layout, point_, [&](RowOrigin origin, std::span<const kernel::Cell> rows) {
      for (; !rows.empty(); rows = rows.subspan(list_.layout.row_cells())) {
        double alone = 0;
        double& end = has_siblings_ ? used[origin.seed][rows[kernel::kEventRayCell].integer] : alone;
        const double begin =
            std::exchange(end, end + rows[kernel::kEventWeightCell].real * counts_per_weight_);
        see(origin, rows.data(), begin, end);
      }
    });
  }

 private:
  const ResultSource& source_;
  std::size_t point_;
  const MonitorResult& list_;
  double counts_per_weight_;
  bool has_siblings_ = false;
};

class Counter {
 public:
  Counter(const ResultSource& source, const Measurement& measurement)
      : source_(source), seconds_(measurement.seconds), random_(measurement.seed) {}

  // Returns how many times its rays the monitor needs.
  double shortfall(std::size_t point, const MonitorResult& monitor) const {
    const Estimate total = monitor.estimate(monitor.total);
    if (total.value == 0) return 0;
    double most = 0, variance_of_bins = 0;
    const auto see = [&](double counts) {
      if (counts < 0)
        throw InputError(fmt::format(
            "the monitor '{}' has negative weights, which cannot be counted. Choose others with --monitor.",
            monitor.layout.name));
      most = std::max(most, counts);
    };
    if (is_event_list(monitor)) {
      ListSampler(source_, point, monitor, seconds_)
          .visit(
              [&](RowOrigin, const kernel::Cell*, double begin, double end) { see(end < begin ? -1 : end); });
      return std::max(most,
                      total.value * seconds_ / static_cast<double>(monitor.ncount) / kVarianceTolerated);
    }
    for (const Sums& sums : monitor.bins) {
      const Estimate bin = monitor.estimate(sums);
      if (bin.value != 0) see(seconds_ * bin.error * bin.error / bin.value);
      variance_of_bins += bin.error * bin.error;
    }
    return std::max(
        most, seconds_ * (total.error * total.error - variance_of_bins) / total.value / kVarianceTolerated);
  }

  // A binomial count has a variance below its mean, by just the variance that the simulation has added.
  void count_bins(MonitorResult& monitor) {
    constexpr double kLeastChance = 1e-6;
    std::uint64_t total = 0;
    for (Sums& sums : monitor.bins) {
      const Estimate bin = monitor.estimate(sums);
      const double mean = bin.value * seconds_,
                   chance = mean > 0 ? std::pow(bin.error * seconds_, 2) / mean : 0;
      std::uint64_t count = 0;
      if (chance > kLeastChance) {
        const double trials = std::max(std::ceil(mean), std::round(mean / chance));
        count = std::binomial_distribution<std::int64_t>(static_cast<std::int64_t>(trials),
                                                         mean / trials)(random_);
      } else if (mean > 0) {
        count = std::poisson_distribution<std::int64_t>(mean)(random_);
      }
      sums = sums_of_count(count, monitor.ncount);
      total += count;
    }
    monitor.total = sums_of_count(total, monitor.ncount);
  }

  void count_events(std::size_t point, MonitorResult& monitor, int new_list, EventSpool& events) {
    constexpr std::size_t kCellsAtOnce = 1 << 16;
    const std::uint64_t key = random_();
    std::vector<kernel::Cell> rows;
    RowOrigin origin_of_rows;
    std::uint64_t count = 0;
    const auto flush = [&] {
      events.set_origin(origin_of_rows);
      if (!rows.empty()) events.append(new_list, std::exchange(rows, {}));
    };
    ListSampler(source_, point, monitor, seconds_)
        .visit([&](RowOrigin origin, const kernel::Cell* row, double begin, double end) {
          const double uniform =
              kernel::spread(row[kernel::kEventRayCell].integer + key, kernel::spread(origin.seed, 0)) *
              0x1p-32;
          if (uniform < begin || uniform >= end) return;
          if (origin.seed != origin_of_rows.seed || rows.size() > kCellsAtOnce) flush();
          origin_of_rows = origin;
          rows.insert(rows.end(), row, row + monitor.layout.row_cells());
          rows[rows.size() - monitor.layout.row_cells() + kernel::kEventWeightCell].real =
              static_cast<double>(monitor.ncount);
          ++count;
        });
    flush();
    monitor.bins = {monitor.total = sums_of_count(count, monitor.ncount)};
    monitor.layout.event_list = new_list;
  }

 private:
  const ResultSource& source_;
  double seconds_;
  std::mt19937_64 random_;
};

std::vector<std::size_t> monitors_to_count(const RunResult& heading, const std::vector<std::string>& names) {
  std::vector<std::size_t> chosen = chosen_monitors(heading, names);
  std::erase_if(chosen, [&](std::size_t i) {
    const MonitorLayout& layout = heading.monitors[i].layout;
    if (counts_particles(layout)) return false;
    const std::string reason =
        fmt::format("the monitor '{}' does not count particles per second", layout.name);
    if (!names.empty()) throw InputError(reason + ". Choose another.");
    warn({}, reason + ", and is left out.");
    return true;
  });
  if (chosen.empty()) throw InputError("no monitor counts particles per second.");
  return chosen;
}

// More rays bring heavier ones to light, so this adds a half, and rounds up to two digits.
std::string rays_to_ask_for(double least) {
  const double unit = std::pow(10, std::floor(std::log10(1.5 * least)) - 1);
  return fmt::format("{:.1e}", std::ceil(1.5 * least / unit) * unit);
}

void require_enough_rays(const ResultSource& source, const Counter& counter,
                         const std::vector<std::size_t>& chosen, double seconds) {
  const Overview& overview = source.overview;
  std::map<std::size_t, double> needed;
  double worst = 1;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const RunResult result = source.result(point);
    for (const std::size_t i : chosen) {
      const double shortfall = counter.shortfall(point, result.monitors[i]);
      if (result.monitors[i].total.rays == 0)
        warn({}, fmt::format("no ray has reached '{}', so its count of 0 says little.",
                             result.monitors[i].layout.name));
      if (shortfall > 1) needed[i] = std::max(needed[i], shortfall * static_cast<double>(result.ncount));
      worst = std::max(worst, shortfall);
    }
  }
  if (needed.empty()) return;
  std::string list;
  for (const auto& [i, rays] : needed)
    list +=
        fmt::format("\n  '{}' needs -n {}", overview.heading.monitors[i].layout.name, rays_to_ask_for(rays));
  throw InputError(fmt::format(
      "the simulation has too few rays for {:g} s, since one ray would stand for several particles:{}\nIt "
      "has "
      "enough for {:.2g} s. Trace more rays with --resume, count for less time, or choose monitors with "
      "--monitor.",
      seconds, list, 0.95 * seconds / worst));
}

}  // namespace

void measure(const ResultSource& source, const Measurement& measurement, OutputFile& output) {
  const Overview& overview = source.overview;
  if (overview.heading.counting_time > 0)
    throw InputError("this file is a virtual measurement already. Give the simulation.");
  const std::vector<std::size_t> chosen = monitors_to_count(overview.heading, measurement.monitors);
  Counter counter(source, measurement);
  require_enough_rays(source, counter, chosen, measurement.seconds);
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    output.overview().points[point].status = overview.points[point].status;
    if (!overview.points[point].has_result()) continue;
    RunResult result = source.result(point);
    std::vector<MonitorResult> all = std::exchange(result.monitors, {});
    int lists = 0;
    for (const std::size_t i : chosen) {
      MonitorResult& monitor = result.monitors.emplace_back(std::move(all[i]));
      if (is_event_list(monitor)) {
        counter.count_events(point, monitor, lists++, output.events());
      } else {
        counter.count_bins(monitor);
      }
      monitor.layout.unit = "counts";
      monitor.under = monitor.over = 0;
      monitor.replayed = {};
    }
    result.replayed = {};
    result.counting_time = measurement.seconds;
    output.points().add(point, std::move(result));
  }
  output.overview().first_ncount = overview.first_ncount;
  output.overview().last_ncount = overview.last_ncount;
}

}  // namespace psim
