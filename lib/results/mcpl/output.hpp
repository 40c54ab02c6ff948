// A run writes one MCPL file for each monitor that has a MonitorLayout::particle_file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/data/files.hpp"
#include "lib/results/event_spool.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim::mcpl {

// The file lies in the folder of the NeXus file, unless its name is absolute.
inline std::string path_beside(const std::string& nexus_path, const ParticleFile& file) {
  return file.name.starts_with('/') ? file.name : nexus_path.substr(0, nexus_path.rfind('/') + 1) + file.name;
}

// Throws an InputError, before the run, if a file could not be written or is among the run's `inputs`.
void require_writable_files(const std::vector<MonitorLayout>& monitors, const std::string& nexus_path,
                            const std::vector<DataFileNote>& inputs);

// The file appears whole, gzipped if `path` ends in ".gz", or a RunError leaves any older one as it was.
// Returns its SHA-256.
std::string write_file(const std::string& path, bool replace, const MonitorResult& monitor,
                       const EventSpool& events, std::size_t point = 0);

// Appends the particles of a file from write_file to the event list `list`, with the weights that they had
// there and negative ray numbers. Returns the monitor as far as write_file needs it: its name, columns,
// particle file, list and ncount.
MonitorResult read_file(const std::string& path, int list, EventSink& events);

}  // namespace psim::mcpl
