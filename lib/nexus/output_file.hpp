#pragma once

#include <string>

#include "lib/results/event_spool.hpp"
#include "lib/results/point_store.hpp"

namespace psim {

// The NeXus file of a run or a sweep. Make it before tracing. Each writing makes the file appear whole, or
// throws a RunError and leaves the older one as it was.
class OutputFile {
 public:
  // An InputError if the path is a folder, cannot be written, or exists and `may_replace` is false.
  OutputFile(std::string path, bool may_replace, Sweep sweep = {});

  const std::string& path() const { return path_; }
  PointStore& points() { return points_; }
  Overview& overview() { return points_.overview; }
  EventSpool& events() { return events_; }

  // Once there is a heading: the same check for the MCPL files of these points. With `own_only`, those
  // that psim did not write are never replaced.
  void require_room_for_particles(const std::vector<std::size_t>& points, bool own_only);

  // Leaves the events in a file beside this one.
  void write_checkpoint();
  void write();

 private:
  void replace_file(bool is_checkpoint);

  std::string path_;
  bool may_replace_, may_replace_particles_;
  PointStore points_;
  EventSpool events_;
  std::string kept_events_name_;  // that the file on disk refers to
};

}  // namespace psim
