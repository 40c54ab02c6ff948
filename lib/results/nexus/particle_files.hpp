// One MCPL file goes with a NeXus file for each point and each monitor that has a particle_file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lib/results/event_spool.hpp"
#include "lib/results/nexus/hdf5.hpp"
#include "lib/results/overview.hpp"

namespace psim::nexus {

// Returns the point's monitors that have files, without bins. Name endings keep shards and points apart.
std::vector<MonitorResult> particle_lists(const Overview& overview, std::size_t point);
// The file lies in the folder of the NeXus file, unless its name is absolute.
std::string particle_file_path(const std::string& nexus_path, const MonitorResult& list);
// Returns the absolute paths, without links, of the files of the points that have results.
std::set<std::string> particle_file_paths(const std::string& nexus_path, const Overview& overview);

// Returns the checksums of the files that a stored result wrote. Another run may have replaced them since.
ParticleChecksums particle_checksums_of(const std::string& nexus_path, const Overview& overview);

// Throws an InputError if a file is missing or damaged, or is not the one that the result wrote.
void read_particle_files(const std::string& nexus_path, const Overview& overview, EventSpool& events);

// The settings in a monitor's group are all that is needed to write its files again.
void write_particle_settings(const hdf5::Group& data, const MonitorLayout& layout);
void read_particle_settings(const hdf5::Group& data, MonitorLayout& layout);

}  // namespace psim::nexus
