#include "lib/results/combine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/base/error.hpp"
#include "lib/base/utf8.hpp"
#include "lib/results/provenance.hpp"

namespace psim {
namespace {

// A file holds text as UTF-8, whatever it was.
bool is_same_text(const std::string& a, const std::string& b) {
  return a == b || as_valid_utf8(a) == as_valid_utf8(b);
}

bool is_same_value(const script::Value& a, const script::Value& b) {
  const auto *first = std::get_if<std::string>(&a), *second = std::get_if<std::string>(&b);
  return first != nullptr && second != nullptr ? is_same_text(*first, *second) : a == b;
}

}  // namespace

bool is_same_sweep(const Sweep& a, const Sweep& b) {
  const auto same_values = [](const SweptParameter& x, const SweptParameter& y) {
    return x.name == y.name && std::ranges::equal(x.values, y.values, is_same_value);
  };
  return a.is_table == b.is_table && std::ranges::equal(a.parameters, b.parameters, same_values);
}

std::string difference_in_model(const RunResult& a, const RunResult& b, const Sweep& sweep,
                                bool has_new_points) {
  if (a.counting_time > 0 || b.counting_time > 0) return "rays, where a virtual measurement has only counts";
  if (!std::ranges::equal(a.sources, b.sources, is_same_text, &SourceFile::text, &SourceFile::text) ||
      a.parameters.size() != b.parameters.size()) {
    return "another instrument, or another version of its text";
  }
  for (std::size_t i = 0; i < a.parameters.size(); ++i) {
    const ResolvedParameter &ours = a.parameters[i], &theirs = b.parameters[i];
    if (sweep.find(ours.name) != nullptr || is_same_value(ours.value, theirs.value)) continue;
    return fmt::format("{}={} in place of {}", ours.name, plain_text(theirs.value), plain_text(ours.value));
  }
  if (std::string difference = difference_for_merging(a.options, b.options); !difference.empty())
    return difference;
  return difference_in_data(a, b,
                            sweep.is_plain_run() ? Points::kOnlyOne
                            : has_new_points     ? Points::kAny
                                                 : Points::kKnown);
}

std::string difference_in_monitors(const RunResult& a, const RunResult& b) {
  if (a.monitors.size() != b.monitors.size())
    return fmt::format("{} monitors in place of {}", b.monitors.size(), a.monitors.size());
  const auto same_name = [](const auto& x, const auto& y) { return x.name == y.name; };
  for (std::size_t i = 0; i < a.monitors.size(); ++i) {
    const MonitorLayout &ours = a.monitors[i].layout, &theirs = b.monitors[i].layout;
    if (ours.name != theirs.name || ours.kind != theirs.kind ||
        !std::ranges::equal(ours.axes, theirs.axes, same_name) ||
        !std::ranges::equal(ours.columns, theirs.columns, same_name)) {
      return fmt::format("another monitor in place of '{}'", ours.name);
    }
    if (ours.particle_file && theirs.particle_file && ours.particle_file->name != theirs.particle_file->name)
      return fmt::format("another filename for '{}'", ours.name);
    for (std::size_t axis = 0; axis < ours.axes.size(); ++axis) {
      if (ours.axes[axis].bins == theirs.axes[axis].bins) continue;
      return fmt::format("{} bins in place of {} along '{}' of the monitor '{}'", theirs.axes[axis].bins,
                         ours.axes[axis].bins, ours.axes[axis].name, ours.name);
    }
  }
  return "";
}

std::string difference_in_point(const PointSummary& a, const RunResult& b) {
  if (!a.has_result()) return "";
  if (b.scripts_overwrite_weight && a.ncount_of_scripts != b.ncount_of_scripts) {
    return fmt::format(
        "an ncount of {} in place of {}, which matters because a script or a filter overwrites p, or a "
        "monitor measures it",
        b.ncount_of_scripts, a.ncount_of_scripts);
  }
  for (std::size_t i = 0; i < b.monitors.size(); ++i) {
    const MonitorLayout& layout = b.monitors[i].layout;
    for (std::size_t axis = 0; axis < layout.axes.size(); ++axis) {
      if (a.monitors[i].limits.at(axis) != std::array{layout.axes[axis].low, layout.axes[axis].high})
        return fmt::format("other limits for '{}' of the monitor '{}'", layout.axes[axis].name, layout.name);
    }
  }
  return "";
}

void refuse_if_weight_is_measured(const RunResult& result, std::string_view step) {
  if (result.monitor_of_weight.empty()) return;
  throw InputError(
      fmt::format("{} changes the number of rays and so each ray's p, but what the monitor '{}' records of p "
                  "cannot be rescaled. "
                  "Make one run, or shards of one, with the whole -n; or record p only as a list's column, "
                  "without limits.",
                  step, result.monitor_of_weight));
}

void add_rays(RunResult& sum, const RunResult& part) {
  const std::uint64_t ncount = sum.ncount + part.ncount;
  const double share = ncount > 0 ? static_cast<double>(part.ncount) / static_cast<double>(ncount) : 0;
  sum.ncount = ncount;
  if (part.replayed.in_file > 0) sum.replayed = part.replayed;  // which psim 0.1 did not record
  sum.streams.insert(sum.streams.end(), part.streams.begin(), part.streams.end());
  for (std::size_t i = 0; i < sum.components.size(); ++i) {
    ComponentResult& ours = sum.components[i];
    const ComponentResult& theirs = part.components[i];
    ours.rays_entering += theirs.rays_entering;
    ours.intensity_entering += share * (theirs.intensity_entering - ours.intensity_entering);
    ours.past_entrance += theirs.past_entrance;
    ours.loop_limit += theirs.loop_limit;
    ours.not_a_number += theirs.not_a_number;
  }
  for (std::size_t i = 0; i < sum.monitors.size(); ++i) {
    MonitorResult& ours = sum.monitors[i];
    const MonitorResult& theirs = part.monitors[i];
    for (std::size_t bin = 0; bin < ours.bins.size(); ++bin) ours.bins[bin] += theirs.bins[bin];
    ours.layout.axes = theirs.layout.axes;  // A compiled monitor may move its limits from round to round.
    ours.total += theirs.total;
    ours.under += theirs.under;
    ours.over += theirs.over;
    ours.ncount = ncount;
    ours.replayed = sum.replayed;
  }
}

}  // namespace psim
