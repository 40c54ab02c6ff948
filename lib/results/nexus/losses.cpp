#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>

#include "lib/results/nexus/layout.hpp"

namespace psim::nexus {
namespace {

constexpr const char* kIntensityEntering = "intensity_entering";

struct LossColumn {
  const char* name;
  std::uint64_t ComponentResult::*member;
  bool needs_traffic = false;
};

constexpr std::array<LossColumn, 4> kLossColumns{{{"rays_entering", &ComponentResult::rays_entering, true},
                                                  {"past_entrance", &ComponentResult::past_entrance},
                                                  {"loop_limit", &ComponentResult::loop_limit},
                                                  {"not_a_number", &ComponentResult::not_a_number}}};

template <class T, class Member>
std::vector<T> column_of(const std::vector<ComponentResult>& components, Member member) {
  std::vector<T> values(components.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = components[i].*member;
  return values;
}

}  // namespace

LossWriter write_losses(const hdf5::Group& losses, const Overview& overview) {
  const RunResult& heading = overview.heading;
  const hdf5::Shape points = overview.sweep.shape(), rows{heading.components.size()};
  losses.add_array("component", column_of<std::string>(heading.components, &ComponentResult::name));
  std::vector<double> distances;
  for (const ComponentResult& component : heading.components) {
    if (component.distance) distances.push_back(*component.distance);
  }
  if (!distances.empty()) losses.add_array("distance", distances).set("units", "m");
  const auto fields = std::make_shared<std::map<std::string, hdf5::Dataset>>();
  if (heading.has_traffic) {
    fields->emplace(kIntensityEntering, losses.add_blocks<double>(kIntensityEntering, points, rows, NAN))
        .first->second.set("units", "1/s");
  }
  for (const LossColumn& column : kLossColumns) {
    if (column.needs_traffic && !heading.has_traffic) continue;
    fields->emplace(column.name, losses.add_blocks<std::int64_t>(column.name, points, rows, 0))
        .first->second.set("units", "counts");
  }
  return [fields, points](std::size_t point, const std::vector<ComponentResult>& components) {
    const auto write = [&](const char* name, const auto& values) {
      if (fields->contains(name)) fields->at(name).write_block(points, point, values);
    };
    write(kIntensityEntering, column_of<double>(components, &ComponentResult::intensity_entering));
    for (const LossColumn& column : kLossColumns) {
      const auto counts = column_of<std::int64_t>(components, column.member);
      // Most of a sweep's counts are the zeros that stand for an unwritten block.
      if (points.empty() || std::ranges::any_of(counts, std::identity())) write(column.name, counts);
    }
  };
}

bool has_traffic(const hdf5::Group& losses) { return losses.has(kIntensityEntering); }

bool counts_rays_past_entrance(const hdf5::Group& entry, const Overview& overview) {
  const hdf5::Dataset field = entry.dataset("instrument/losses/past_entrance");
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const auto counts =
        field.read_block<std::int64_t>(overview.sweep.shape(), point, overview.heading.components.size());
    if (std::ranges::any_of(counts, [](std::int64_t count) { return count > 0; })) return true;
  }
  return false;
}

void read_losses(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result) {
  const hdf5::Group losses = entry.group("instrument/losses");
  const auto read = [&]<class T>(T /*type*/, const char* name, auto member) {
    const auto values = losses.dataset(name).read_block<T>(sweep.shape(), point, result.components.size());
    for (std::size_t i = 0; i < values.size(); ++i) result.components[i].*member = values[i];
  };
  if (result.has_traffic) read(0.0, kIntensityEntering, &ComponentResult::intensity_entering);
  for (const LossColumn& column : kLossColumns) {
    if (result.has_traffic || !column.needs_traffic) read(std::int64_t{}, column.name, column.member);
  }
}

}  // namespace psim::nexus
