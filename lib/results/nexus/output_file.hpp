#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/output_lock.hpp"
#include "lib/results/event_spool.hpp"
#include "lib/results/nexus/particle_output.hpp"
#include "lib/results/point_store.hpp"

namespace psim {

// This holds a command's lock on the path of its result, and what the command last saw there.
struct Destination {
  // Throws an InputError if the path is a folder, cannot be written, is being written by another psim, or
  // exists and `force` is false.
  Destination(std::string output_path, bool force);
  // With this one, no NeXus file is written. MCPL files still go beside the path.
  Destination(std::string output_path, bool force, const std::string& scratch_folder);

  std::string path;
  std::string scratch_path;  // Events and the bins of finished points wait beside this.
  bool may_replace;
  std::optional<OutputLock> lock;  // There is a lock if there is to be a file.
  ParticleOutput particles;
  // These temporary files were there at the start. They stay until the command is sure to write.
  std::vector<std::string> leftovers;
  std::string identifier, kept_events_name;  // These describe the file on disk, if it is psim's.
};

// This is the NeXus file of a run or a sweep. Make it before tracing. Each writing makes the file appear
// whole, or throws a RunError and leaves the older one as it was.
class OutputFile {
 public:
  OutputFile(std::string path, bool may_replace, Sweep sweep = {});
  // This constructor serves a command that writes several results to one path, each in place of the last.
  explicit OutputFile(std::shared_ptr<Destination> destination, Sweep sweep = {});
  ~OutputFile();

  const std::string& path() const { return destination_->path; }
  PointStore& points() { return points_; }
  Overview& overview() { return points_.overview; }
  EventSpool& events() { return events_; }
  ParticleOutput& particles() { return destination_->particles; }

  // Calls ParticleOutput::claim. There must be a heading, and the points must be in rising order.
  void require_room_for_particles(const std::vector<std::size_t>& points, const AllowedPlaces& allowed);

  // Starts the next file now, with the bins of this point, which must get no more rays. A sweep of short
  // points can so compress and write while it traces. A failure is left for the file's writing to find.
  void write_ahead(std::size_t point);
  // A checkpoint leaves the events in a file beside this one.
  void write_checkpoint();
  // A checkpoint flushes all particles to the disk before their files are written. That is not worth its time
  // for a result that is quick to repeat, and replaces none of its own.
  void write(bool is_quick_to_repeat = false);
  bool is_kept() const { return destination_->lock.has_value(); }

 private:
  struct Draft;

  bool has_particle_files() const;
  void replace_file(bool is_checkpoint);

  std::shared_ptr<Destination> destination_;
  PointStore points_;
  EventSpool events_;
  std::unique_ptr<Draft> draft_;
  bool writes_ahead_ = true;
};

}  // namespace psim
