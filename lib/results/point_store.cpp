#include "lib/results/point_store.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "lib/results/combine.hpp"

namespace psim {
namespace {

// Calls `visit` for each number that goes to disk.
template <class Visit>
void for_each_stored(RunResult& result, const Visit& visit) {
  for (ComponentResult& component : result.components) {
    visit(component.rays_entering, component.intensity_entering, component.past_entrance,
          component.loop_limit, component.not_a_number);
  }
  for (MonitorResult& monitor : result.monitors) {
    const bool is_mean = monitor.layout.kind == MonitorLayout::Kind::kMean;
    for (Sums& bin : monitor.bins) {
      visit(bin.rays, bin.w, bin.w2);
      if (is_mean) visit(bin.a, bin.a2, bin.aw);
    }
  }
}

std::vector<std::byte> room_for(RunResult& result) {
  std::size_t bytes = 0;
  for_each_stored(result, [&](const auto&... numbers) { bytes += (sizeof numbers + ...); });
  return std::vector<std::byte>(bytes);
}

void summarise(const RunResult& result, PointSummary& summary) {
  summary.streams = result.streams;
  summary.ncount_of_scripts = result.ncount_of_scripts;
  summary.monitors.clear();
  for (const MonitorResult& monitor : result.monitors) {
    MonitorTotal total{monitor.total, monitor.under, monitor.over};
    for (std::size_t axis = 0; axis < monitor.layout.axes.size(); ++axis)
      total.limits.at(axis) = {monitor.layout.axes[axis].low, monitor.layout.axes[axis].high};
    summary.monitors.push_back(total);
  }
}

}  // namespace

PointStore::PointStore(std::string output_path, Sweep sweep)
    : overview{.sweep = std::move(sweep)}, output_path_(std::move(output_path)) {
  overview.points.resize(overview.sweep.size());
  offsets_.resize(overview.points.size());
}

void PointStore::take_heading(const RunResult& result) {
  if (std::exchange(has_heading_, true)) return;
  overview.heading = result;
  overview.heading.seconds = {};
  for (MonitorResult& monitor : overview.heading.monitors) monitor.bins = std::vector<Sums>();
}

void PointStore::note_provenance(const RunResult& part) {
  RunResult& heading = overview.heading;
  if (!held_point_) {  // a heading that came without rays could not know these
    heading.backend = part.backend;
    heading.mode = part.mode;
  }
  if (heading.backend != part.backend) heading.backend = Backend::kAuto;
  if (heading.mode != part.mode) heading.mode = Mode::kAuto;
  heading.ranks = std::max(heading.ranks, part.ranks);
  heading.has_traffic = heading.has_traffic && part.has_traffic;
  heading.scripts_overwrite_weight = heading.scripts_overwrite_weight || part.scripts_overwrite_weight;
  for (const DataFileNote& note : part.data_files) {
    const auto is_same = [&](const DataFileNote& other) { return other.sha256 == note.sha256; };
    if (std::none_of(heading.data_files.begin(), heading.data_files.end(), is_same))
      heading.data_files.push_back(note);
  }
}

// A sweep over a `repeat` changes the list of components. The file has the heading's.
void PointStore::match_components(RunResult& part) const {
  const std::vector<ComponentResult>& wanted = overview.heading.components;
  const auto same_name = [](const ComponentResult& a, const ComponentResult& b) { return a.name == b.name; };
  if (std::equal(wanted.begin(), wanted.end(), part.components.begin(), part.components.end(), same_name))
    return;
  std::map<std::string, ComponentResult> by_name;
  for (const ComponentResult& component : std::exchange(part.components, {}))
    by_name[component.name] = component;
  for (const ComponentResult& component : wanted)
    part.components.push_back(
        by_name.try_emplace(component.name, ComponentResult{component.name}).first->second);
}

void PointStore::add(std::size_t point, RunResult part) {
  take_heading(part);
  note_provenance(part);
  match_components(part);
  if (overview.points[point].has_result()) {
    result(point);
    add_rays(held_, part);
  } else {
    put_away();
    held_ = std::move(part);
    held_point_ = point;
  }
  held_is_saved_ = false;
  summarise(held_, overview.points[point]);
}

void PointStore::put_away() {
  if (!held_point_ || held_is_saved_) return;
  std::vector<std::byte> bytes = room_for(held_);
  std::byte* next = bytes.data();
  for_each_stored(held_, [&](const auto&... numbers) {
    (std::memcpy(std::exchange(next, next + sizeof numbers), &numbers, sizeof numbers), ...);
  });
  if (!file_) file_.emplace(output_path_).make_nameless();
  std::optional<std::uint64_t>& offset = offsets_[*held_point_];
  if (!offset) offset = std::exchange(file_length_, file_length_ + bytes.size());
  file_->write(*offset, bytes);
  held_is_saved_ = true;
}

const RunResult& PointStore::result(std::size_t point) {
  if (held_point_ != point) {
    put_away();
    std::vector<std::byte> bytes = room_for(held_);
    file_->read(offsets_[point].value(), bytes);
    const std::byte* next = bytes.data();
    for_each_stored(held_, [&](auto&... numbers) {
      (std::memcpy(&numbers, std::exchange(next, next + sizeof numbers), sizeof numbers), ...);
    });
    held_point_ = point;
  }
  overview.describe_point(point, held_);
  return held_;
}

}  // namespace psim
