// The parts of /entry, each with its writer and its reader side by side. docs/output.md describes them.
// The readers fill in an Overview, or one point's bins and losses.
#pragma once

#include <string>
#include <vector>

#include "lib/results/event_spool.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/point_store.hpp"
#include "lib/results/tally/names.hpp"

namespace psim::nexus {

inline constexpr std::int64_t kLayoutVersion = 3;
inline constexpr std::int64_t kFirstReleasedLayout = 2;

// Writes the arrays that hold a part for each point.
using PointWriter = std::function<void(std::size_t point, const RunResult&)>;

// One NXdata group for each monitor, and `accumulators`. Without `events`, lists get no rows.
PointWriter write_monitors(const hdf5::Group& entry, const Overview& overview, const EventSpool* events);
void read_monitors(const hdf5::Group& entry, Overview& overview);
void read_bins(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result);

// In a monitor's group: the axes of the sweep and then the monitor's own.
void write_axes(const hdf5::Group& data, const Overview& overview, std::size_t monitor);
void read_axes(const hdf5::Group& data, Overview& overview, std::size_t monitor);

// In a monitor's group: the rows of an event list.
void write_event_list(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                      const EventSpool* events);
std::vector<EventColumn> read_event_columns(const hdf5::Group& data);
void read_event_rows(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                     const EventSpool::Reader& reader);

// `parameters` and `instrument`.
PointWriter write_instrument(const hdf5::Group& entry, const Overview& overview);
void read_instrument(const hdf5::Group& entry, Overview& overview);

// Of `instrument`: the group `losses`.
PointWriter write_losses(const hdf5::Group& losses, const Overview& overview);
bool has_traffic(const hdf5::Group& losses);
bool counts_rays_past_entrance(const hdf5::Group& entry, const Overview& overview);
void read_losses(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result);

// The group `parameters`.
void write_parameters(const hdf5::Group& group, const Overview& overview);
void read_parameters(const hdf5::Group& group, Overview& overview);
// A field for each parameter, with all its values.
void write_parameter_table(const hdf5::Group& group, const Sweep& table);
Sweep read_parameter_table(const hdf5::Group& group);
hdf5::Dataset write_values(const hdf5::Group& group, const std::string& name, const SweptParameter& swept);

// `provenance`, which is read after the sweep is known.
void write_provenance(const hdf5::Group& entry, const Overview& overview,
                      const std::optional<KeptEvents>& kept);
void read_provenance(const hdf5::Group& entry, Overview& overview);
std::optional<KeptEvents> read_kept_events(const hdf5::Group& entry);

// In `provenance`.
void write_search(const hdf5::Group& entry, const Search& search);
std::optional<Search> read_search(const hdf5::Group& entry);

// Calls `add` with a name that NeXus allows and the group lacks. Where that is not the user's name,
// @long_name keeps it.
template <class Add>
auto add_named(const hdf5::Group& group, const std::string& users_name, const Add& add) {
  std::string name = as_nexus_name(users_name);
  while (group.has(name)) name += '_';
  auto added = add(name);
  if (name != users_name) added.set("long_name", users_name);
  return added;
}

// One value of each point.
template <class T, class Get>
hdf5::Dataset add_for_points(const hdf5::Group& group, const std::string& name, const Overview& overview,
                             const Get& get) {
  std::vector<T> values(overview.points.size());
  for (std::size_t point = 0; point < values.size(); ++point) values[point] = get(point);
  return group.add_array(name, values, overview.sweep.shape());
}

}  // namespace psim::nexus
