// These functions write and read the parts of /entry, which docs/output.md describes. The readers fill in an
// Overview, or one point's bins and losses.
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

class BinWriter;

// This writes one point's part of the arrays of losses.
using LossWriter = std::function<void(std::size_t point, const std::vector<ComponentResult>&)>;

// These handle each monitor's NXdata group, and `accumulators`. Without `events`, lists get no rows.
void write_monitors(const hdf5::Group& entry, const Overview& overview, const BinWriter& bins,
                    const EventSpool* events);
void read_monitors(const hdf5::Group& entry, Overview& overview);
void read_bins(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result);

// These handle the axes in a monitor's group: first the sweep's and then the monitor's own.
void write_axes(const hdf5::Group& data, const Overview& overview, std::size_t monitor);
void read_axes(const hdf5::Group& data, Overview& overview, std::size_t monitor);

// These handle the rows of an event list, in its monitor's group.
void write_event_list(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                      const EventSpool* events);
std::vector<EventColumn> read_event_columns(const hdf5::Group& data);
void read_event_rows(const hdf5::Group& data, const MonitorLayout& layout, const Overview& overview,
                     const EventSpool::Reader& reader, std::size_t first_row, std::size_t end_row);

// These handle the groups `parameters` and `instrument`.
LossWriter write_instrument(const hdf5::Group& entry, const Overview& overview);
void read_instrument(const hdf5::Group& entry, Overview& overview);

// A chain of transformations may be named by its path from the root of the file, as Mantid needs.
void write_placement(const hdf5::Group& transformations, const Placement& placement,
                     const std::string& path = "");

// These handle the variables, and the components' settings and places, at each point.
void write_settings(const hdf5::Group& instrument, const Overview& overview);
void read_settings(const hdf5::Group& entry, Overview& overview);

// These handle the groups that data reduction needs: the source, the sample, the choppers and the detectors.
void write_beamline(const hdf5::Group& entry, const Overview& overview, const EventSpool* events);
void read_choppers(const hdf5::Group& entry, RunResult& heading);
void write_pixels(const hdf5::Group& detector, const Pixels& pixels);
void write_detector_events(const hdf5::Group& entry, const std::vector<hdf5::Group>& detectors,
                           const std::vector<const MonitorLayout*>& lists, const Overview& overview,
                           const EventSpool& events);

// These handle what exports need of a monitor, which lies with its accumulators.
void write_export_notes(const hdf5::Group& sums, const Overview& overview, std::size_t monitor);
void read_export_notes(const hdf5::Group& sums, Overview& overview, std::size_t monitor);

// These handle the group `instrument/losses`.
LossWriter write_losses(const hdf5::Group& losses, const Overview& overview);
bool has_traffic(const hdf5::Group& losses);
bool counts_rays_past_entrance(const hdf5::Group& entry, const Overview& overview);
void read_losses(const hdf5::Group& entry, const Sweep& sweep, std::size_t point, RunResult& result);

// These handle the group `parameters`.
void write_parameters(const hdf5::Group& group, const Overview& overview);
void read_parameters(const hdf5::Group& group, Overview& overview);
// A table has a field for each parameter, with all its values.
void write_parameter_table(const hdf5::Group& group, const Sweep& table);
Sweep read_parameter_table(const hdf5::Group& group);
hdf5::Dataset write_values(const hdf5::Group& group, const std::string& name, const SweptParameter& swept);

// These handle the group `provenance`, which is read after the sweep is known.
void write_provenance(const hdf5::Group& entry, const Overview& overview,
                      const std::optional<KeptEvents>& kept);
void read_provenance(const hdf5::Group& entry, Overview& overview);
std::optional<KeptEvents> read_kept_events(const hdf5::Group& entry);

// These handle the group `provenance/optimization`.
void write_search(const hdf5::Group& entry, const Search& search);
std::optional<Search> read_search(const hdf5::Group& entry);

// Calls `add` with a name that NeXus allows and the group lacks. @long_name keeps the user's, if it differs.
template <class Add>
auto add_named(const hdf5::Group& group, const std::string& users_name, const Add& add) {
  std::string name = as_nexus_name(users_name);
  while (group.has(name)) name += '_';
  auto added = add(name);
  if (name != users_name) added.set("long_name", users_name);
  return added;
}

// Adds an array that has one value for each point.
template <class T, class Get>
hdf5::Dataset add_for_points(const hdf5::Group& group, const std::string& name, const Overview& overview,
                             const Get& get) {
  std::vector<T> values(overview.points.size());
  for (std::size_t point = 0; point < values.size(); ++point) values[point] = get(point);
  return group.add_array(name, values, overview.sweep.shape());
}

}  // namespace psim::nexus
