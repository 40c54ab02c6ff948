// The MCPL files that go with a NeXus file: one for each point and each monitor with a particle_file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lib/nexus/hdf5.hpp"
#include "lib/results/event_spool.hpp"
#include "lib/results/overview.hpp"

namespace psim::nexus {

// Absolute, and without links.
std::set<std::string> particle_file_paths(const std::string& nexus_path, const Overview& overview);

// For these points, before the run: an InputError if a file could not be written, or exists and may not be
// replaced.
void require_writable_particle_files(const std::string& nexus_path, const Overview& overview,
                                     const std::vector<std::size_t>& points, bool may_replace, bool own_only);

void write_particle_files(const std::string& nexus_path, const Overview& overview, const EventSpool& events,
                          bool may_replace);
void read_particle_files(const std::string& nexus_path, const Overview& overview, EventSpool& events);

// In the monitor's group: all that is needed to write its files again.
void write_particle_settings(const hdf5::Group& data, const MonitorLayout& layout);
void read_particle_settings(const hdf5::Group& data, MonitorLayout& layout);

}  // namespace psim::nexus
