#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/base/output_lock.hpp"
#include "lib/results/event_spool.hpp"
#include "lib/results/overview.hpp"

namespace psim {

// The command line lets an instrument's files go to these places, as well as to the output's folder.
struct AllowedPlaces {
  std::vector<std::string> folders;
  std::vector<std::string> typed;  // These are parameters' values, which may spell out a file's folder.
};

// This writes a result's MCPL files, only where the command may write and over no file that it must keep.
class ParticleOutput {
 public:
  // With `force` any file may be replaced, and otherwise only those that the result itself wrote.
  ParticleOutput(std::string nexus_path, bool force) : nexus_path_(std::move(nexus_path)), force_(force) {}

  // Call this if the command goes on from a stored result.
  void continue_from(const Overview& stored, bool force);

  // Throws an InputError, before the run, unless the files of these points and of those with results can be
  // written. Locks the files of the first point, on which a job with the same files would also start.
  void claim(const Overview& overview, const EventSpool& events, const std::vector<std::size_t>& points,
             const AllowedPlaces& allowed);
  void write(const Overview& overview, const EventSpool& events);

  const ParticleChecksums& checksums() const { return checksums_; }

 private:
  void check(const Overview& overview, const EventSpool& events, std::size_t point,
             const AllowedPlaces& allowed);
  bool may_write(const MonitorResult& list) const;

  std::string nexus_path_;
  bool force_;
  ParticleChecksums checksums_;
  std::map<std::string, std::unique_ptr<OutputLock>> locks_;  // The key is the path.
};

}  // namespace psim
