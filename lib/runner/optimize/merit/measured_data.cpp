#include "lib/runner/optimize/merit/measured_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lib/results/nexus/reader.hpp"

namespace psim::optimize {

// Taking the count as its own variance would bias a fit low, and taking the model's would bias it high by
// half as much. This harmonic mean of the two, the combined Neyman-Pearson form, cancels both.
double Datum::variance_at(double expected) const {
  if (one_count == 0) return measured.error * measured.error;
  if (measured.value == 0) return one_count * std::abs(expected) / 2;
  return one_count * (expected > 0 ? 3 / (1 / measured.value + 2 / expected) : measured.value);
}

MeasuredData::MeasuredData(const std::string& file, const std::vector<std::string>& names, DataFiles& files) {
  const DataFile* text = nullptr;
  try {
    if (file.ends_with(".nxs")) {
      table_.path = files.locate(file, {"chi2", file});
    } else {
      text = &files.open(file, {"chi2", file});
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("chi2 names '{}', but {}", file, error.what()));
  }
  if (text != nullptr) {
    table_ = text->as<Table>();
  } else {
    take_monitor(names);
  }
}

// A virtual measurement has counts, which become a rate.
void MeasuredData::take_monitor(const std::vector<std::string>& names) {
  const RunResult result = read_result(table_.path);
  const auto name_of = [](const MonitorResult& monitor) { return monitor.layout.name; };
  const MonitorResult* found = nullptr;
  for (const std::string& name : names) {
    const auto named = std::ranges::find(result.monitors, name, name_of);
    if (named != result.monitors.end() && (found == nullptr || found->layout.axes.empty())) found = &*named;
  }
  if (found == nullptr) {
    throw InputError({table_.path},
                     fmt::format("it has no monitor called {}. Give a result that has, or a table.",
                                 fmt::join(names, " or ")));
  }
  const std::vector<AxisLayout>& axes = found->layout.axes;
  const bool is_counted = result.counting_time > 0;
  one_count_ = is_counted ? 1 / result.counting_time : 1;
  axes_ = axes.size();
  table_.columns = axes.size() + (is_counted ? 1 : 2);
  for (std::size_t bin = 0; bin < found->bins.size(); ++bin) {
    if (axes.size() == 2) table_.values.push_back(axes[0].centre(bin / axes[1].bins));
    if (!axes.empty()) table_.values.push_back(axes.back().centre(bin % axes.back().bins));
    const Estimate estimate = found->estimate(found->bins[bin]);
    table_.values.push_back(estimate.value * one_count_);
    if (!is_counted) table_.values.push_back(estimate.error);
    table_.lines.push_back(0);
  }
}

std::vector<Datum> MeasuredData::in_bins_of(const MonitorLayout& monitor) const {
  const std::size_t axes = monitor.axes.size();
  if (table_.columns <= axes || axes_.value_or(axes) != axes) {
    throw InputError(
        {table_.path},
        fmt::format("its data do not suit '{}', which has {} axes. Give a column for each axis, and "
                    "then the counts, or the value and its error.",
                    monitor.name, axes));
  }
  const bool is_counted = table_.columns == axes + 1;
  std::vector<Datum> data;
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    Datum datum{.measured = {table_.at(row, axes), is_counted ? 0 : table_.at(row, axes + 1)},
                .one_count = is_counted ? one_count_ : 0};
    if (is_counted && datum.measured.value < 0)
      table_.refuse(row, "a count cannot be negative. Add a column of errors if these are no counts.");
    bool is_used = std::isfinite(datum.measured.value) && (is_counted || datum.measured.error > 0);
    for (std::size_t i = 0; i < axes && is_used; ++i) {
      const AxisLayout& axis = monitor.axes[i];
      const double place = std::floor((table_.at(row, i) - axis.low) / axis.step());
      is_used = place >= 0 && place < axis.bins;
      if (is_used) datum.bin = datum.bin * axis.bins + static_cast<std::size_t>(place);
    }
    if (is_used) data.push_back(datum);
  }
  if (data.empty()) {
    throw InputError({table_.path},
                     fmt::format("none of its data lie within the limits of '{}' and have an error above 0. "
                                 "Give the places in the monitor's units.",
                                 monitor.name));
  }
  return data;
}

}  // namespace psim::optimize
