// The parts of /entry, each with its writer and its reader side by side. docs/output.md describes them.
#pragma once

#include <string>
#include <vector>

#include "lib/nexus/event_spool.hpp"
#include "lib/nexus/hdf5.hpp"
#include "lib/run/result.hpp"

namespace psim::nexus {

inline constexpr std::int64_t kLayoutVersion = 1;

// One NXdata group for each monitor, and `accumulators`.
void write_monitors(const hdf5::Group& entry, const std::vector<MonitorResult>& monitors,
                    const EventSpool& events);
std::vector<MonitorResult> read_monitors(const hdf5::Group& entry, std::uint64_t ncount);

// The rows of an event list, in its monitor's group.
void write_event_list(const hdf5::Group& data, const MonitorResult& monitor, const EventSpool& events);
std::vector<EventColumn> read_event_columns(const hdf5::Group& data);

// `parameters` and `instrument`.
void write_instrument(const hdf5::Group& entry, const RunResult& result);
void read_instrument(const hdf5::Group& entry, RunResult& result);

void write_provenance(const hdf5::Group& entry, const RunResult& result, const std::string& command_line);
void read_provenance(const hdf5::Group& entry, RunResult& result);

}  // namespace psim::nexus
