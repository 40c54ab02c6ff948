#include "lib/results/point_store.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <map>
#include <utility>

#include "lib/results/combine.hpp"
#include "lib/results/pixels.hpp"
#include "lib/results/provenance.hpp"

namespace psim {
namespace {

// Visits the pieces of a result that go to disk. Only a mean needs the second half of its bins' sums.
template <class Visit>
void for_each_piece(RunResult& result, const Visit& visit) {
  constexpr std::size_t kPlainSums = offsetof(Sums, a);
  for (ComponentResult& component : result.components) {
    for (std::uint64_t* count :
         {&component.rays_entering, &component.past_entrance, &component.loop_limit, &component.not_a_number})
      visit(count, sizeof *count);
    visit(&component.intensity_entering, sizeof component.intensity_entering);
  }
  for (MonitorResult& monitor : result.monitors) {
    if (MonitorLayout::has_two_sums(monitor.layout.kind)) {
      visit(monitor.bins.data(), monitor.bins.size() * sizeof(Sums));
    } else {
      for (Sums& bin : monitor.bins) visit(&bin, kPlainSums);
    }
  }
}

std::size_t stored_size(RunResult& result) {
  std::size_t bytes = 0;
  for_each_piece(result, [&](const void* /*piece*/, std::size_t size) { bytes += size; });
  return bytes;
}

void save(RunResult& result, SidecarFile& file, std::uint64_t offset, std::size_t size) {
  std::vector<std::byte> bytes(size);
  std::byte* next = bytes.data();
  for_each_piece(result, [&](const void* piece, std::size_t length) {
    std::memcpy(std::exchange(next, next + length), piece, length);
  });
  file.write(offset, bytes);
}

void load(RunResult& result, const SidecarFile& file, std::uint64_t offset, std::size_t size) {
  std::vector<std::byte> bytes(size);
  file.read(offset, bytes);
  const std::byte* next = bytes.data();
  for_each_piece(result, [&](void* piece, std::size_t length) {
    std::memcpy(piece, std::exchange(next, next + length), length);
  });
}

void summarise(const RunResult& result, PointSummary& summary) {
  summary.streams = result.streams;
  summary.ncount_of_scripts = result.ncount_of_scripts;
  summary.replayed = result.replayed;
  summary.monitors.clear();
  for (const MonitorResult& monitor : result.monitors) {
    MonitorTotal total{monitor.total, monitor.under, monitor.over};
    for (std::size_t axis = 0; axis < monitor.layout.axes.size(); ++axis)
      total.limits.at(axis) = {monitor.layout.axes[axis].low, monitor.layout.axes[axis].high};
    // A copy of a mesh for each point would take too much memory.
    if (monitor.layout.pixels && monitor.layout.pixels->polygons.empty())
      total.pixels = monitor.layout.pixels;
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
  if (!held_point_) {  // A heading that came without rays could not know these.
    heading.backend = part.backend;
    heading.mode = part.mode;
  }
  if (heading.backend != part.backend) heading.backend = Backend::kAuto;
  if (heading.mode != part.mode) heading.mode = Mode::kAuto;
  heading.options.include(part.options);
  heading.ranks = std::max(heading.ranks, part.ranks);
  heading.has_traffic = heading.has_traffic && part.has_traffic;
  heading.scripts_overwrite_weight = heading.scripts_overwrite_weight || part.scripts_overwrite_weight;
  if (!part.monitor_of_weight.empty()) heading.monitor_of_weight = part.monitor_of_weight;
  heading.replays_particles = heading.replays_particles || part.replays_particles;
  include_provenance(heading, part);
}

// A sweep over a `repeat` changes the list of components. The file has the heading's.
void PointStore::match_components(RunResult& part) const {
  const std::vector<ComponentResult>& wanted = overview.heading.components;
  const auto same_name = [](const ComponentResult& a, const ComponentResult& b) { return a.name == b.name; };
  if (std::ranges::equal(wanted, part.components, same_name)) return;
  std::map<std::string, ComponentResult> by_name;
  for (const ComponentResult& component : std::exchange(part.components, {}))
    by_name[component.name] = component;
  const Vector nowhere{NAN, NAN, NAN};
  for (const ComponentResult& component : wanted) {
    const ComponentResult absent{component.name, component.type, {nowhere, {nowhere, nowhere, nowhere}}};
    part.components.push_back(by_name.try_emplace(component.name, absent).first->second);
  }
}

void PointStore::add(std::size_t point, RunResult part) {
  take_heading(part);
  note_provenance(part);
  match_components(part);
  if (overview.points[point].has_result()) {
    result(point);
    add_rays(held_to_change(), part);
  } else {
    overview.points[point].changes = Changes::between(overview.heading, part);
    if (const auto offset = place_for_held()) {
      saving_ = std::async(std::launch::async,
                           [this, at = *offset, last = held_]() { save(*last, *file_, at, point_bytes_); });
    }
    held_ = std::make_shared<RunResult>(std::move(part));
    held_point_ = point;
  }
  held_is_saved_ = false;
  summarise(*held_, overview.points[point]);
}

std::optional<std::uint64_t> PointStore::place_for_held() {
  if (saving_.valid()) saving_.get();
  if (!held_point_ || std::exchange(held_is_saved_, true)) return std::nullopt;
  if (!file_) {
    file_.emplace(output_path_).unlink_name();
    point_bytes_ = stored_size(*held_);
  }
  std::optional<std::uint64_t>& offset = offsets_[*held_point_];
  if (!offset) offset = std::exchange(file_length_, file_length_ + point_bytes_);
  return offset;
}

void PointStore::read_losses(std::size_t point, std::vector<ComponentResult>& components) {
  if (held_point_ == point) {
    components = held_->components;
    return;
  }
  if (saving_.valid()) saving_.get();
  RunResult head{.components = std::move(components)};
  load(head, *file_, offsets_[point].value(), stored_size(head));
  components = std::move(head.components);
}

RunResult& PointStore::held_to_change() {
  if (held_.use_count() > 1) held_ = std::make_shared<RunResult>(*held_);
  return *held_;
}

std::shared_ptr<const RunResult> PointStore::shared_result(std::size_t point) {
  if (held_point_ != point) {
    if (const auto offset = place_for_held()) save(*held_, *file_, *offset, point_bytes_);
    load(held_to_change(), *file_, offsets_[point].value(), point_bytes_);
    held_point_ = point;
  }
  overview.describe_point(point, *held_);
  return held_;
}

}  // namespace psim
