#include "lib/results/nexus/output_file.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>
#include <utility>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/base/paths.hpp"
#include "lib/results/nexus/bin_writer.hpp"
#include "lib/results/nexus/layout.hpp"

namespace psim {
namespace {

std::string iso_time_now() { return fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr))); }

// Returns a UUID of version 4, as in RFC 4122.
std::string random_uuid() {
  std::random_device random;
  const auto bits = [&](int count) { return random() >> (32 - count); };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), bits(16), bits(12),
                     0x8000 | bits(14), bits(16), random());
}

// Without `events`, the lists' rows are those of `kept`.
void write_entry(const hdf5::File& file, PointStore& points, nexus::BinWriter& bins, const EventSpool* events,
                 const std::optional<KeptEvents>& kept, const std::string& identifier) {
  const Overview& overview = points.overview;
  const std::string now = iso_time_now();
  file.set("default", "entry")
      .set("creator", "psim")
      .set("creator_version", PSIM_VERSION)
      .set("file_time", now);
  const hdf5::Group entry = file.add_group("entry", "NXentry");
  entry.add("title", overview.heading.name);
  entry.add("program_name", "psim").set("version", PSIM_VERSION);
  entry.add("entry_identifier_uuid", identifier);
  entry.add("start_time", overview.start_time);
  entry.add("end_time", now);
  nexus::write_monitors(entry, overview, bins, events);
  const nexus::LossWriter write_losses = nexus::write_instrument(entry, overview);
  nexus::write_provenance(entry, overview, kept);
  if (overview.sweep.is_plain_run()) nexus::write_beamline(entry, overview, events);
  if (overview.search) nexus::write_search(entry, *overview.search);
  std::vector<ComponentResult> components = overview.heading.components;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    if (!bins.has(point)) bins.write(point, points.shared_result(point));
    points.read_losses(point, components);
    write_losses(point, components);
  }
  bins.finish();
}

// Returns "" if the file has no events beside it, is not psim's, or is a copy of the checkpoint that owns
// them.
std::string kept_events_name_of(const std::string& path) {
  try {
    const std::string name =
        nexus::read_kept_events(hdf5::File::open(path).group("entry")).value_or(KeptEvents{}).name;
    return is_named_after(path, name, EventSpool::kEnding) ? name : "";
  } catch (const hdf5::Error&) {
    return "";
  }
}

// Each writing of a file gives it a new identifier. Returns "" if the file is not NeXus.
std::string identifier_of(const std::string& path) {
  try {
    return hdf5::File::open(path).scalar<std::string>("entry/entry_identifier_uuid");
  } catch (const hdf5::Error&) {
    return "";
  }
}

// Other programs heed no lock, and some file systems have none. Neither side should lose its result.
std::string free_path_for(const Destination& destination) {
  const std::string& path = destination.path;
  if (!name_is_taken(link_target(path)) ||
      (destination.may_replace && identifier_of(path) == destination.identifier))
    return path;
  for (int i = 1;; ++i) {
    if (std::string other = fmt::format("{}.{}", link_target(path), i); !name_is_taken(other)) return other;
  }
}

}  // namespace

// This is a NeXus file that is still being written.
struct OutputFile::Draft {
  Draft(const std::string& path, const Overview& overview, bool is_hurried)
      : output(path),
        flush(output.temporary_path()),
        file(hdf5::File::create(output.temporary_path())),
        bins(std::in_place, file, overview, flush, is_hurried) {}

  AtomicFile output;
  EarlyFlush flush;
  hdf5::File file;
  std::optional<nexus::BinWriter> bins;
};

Destination::Destination(std::string output_path, bool force)
    : path(std::move(output_path)),
      scratch_path(path),
      may_replace(force),
      lock(std::in_place, path, force),
      particles(path, force),
      leftovers(temporary_names_in(folder_of(link_target(path)))) {
  if (!name_is_taken(path)) return;
  identifier = identifier_of(path);
  kept_events_name = kept_events_name_of(path);
}

Destination::Destination(std::string output_path, bool force, const std::string& scratch_folder)
    : path(std::move(output_path)),
      scratch_path(scratch_folder + "/psim"),
      may_replace(force),
      particles(path, force) {}

OutputFile::OutputFile(std::string path, bool may_replace, Sweep sweep)
    : OutputFile(std::make_shared<Destination>(std::move(path), may_replace), std::move(sweep)) {}

OutputFile::OutputFile(std::shared_ptr<Destination> destination, Sweep sweep)
    : destination_(std::move(destination)),
      points_(destination_->scratch_path, std::move(sweep)),
      events_(destination_->scratch_path) {
  overview().start_time = iso_time_now();
}

OutputFile::~OutputFile() = default;

bool OutputFile::has_particle_files() const {
  return std::ranges::any_of(points_.overview.heading.monitors,
                             [](const auto& monitor) { return monitor.layout.particle_file.has_value(); });
}

void OutputFile::require_room_for_particles(const std::vector<std::size_t>& points,
                                            const AllowedPlaces& allowed) {
  if (has_particle_files()) particles().claim(overview(), events_, points, allowed);
}

void OutputFile::write_ahead(std::size_t point) {
  if (!is_kept() || !writes_ahead_ || has_particle_files()) return;
  const std::shared_ptr<const RunResult> result = points_.shared_result(point);
  try {
    if (!draft_) draft_ = std::make_unique<Draft>(path(), overview(), false);
    draft_->bins->write(point, result);
  } catch (const std::runtime_error&) {
    draft_.reset();
    writes_ahead_ = false;
  }
}

void OutputFile::write_checkpoint() {
  if (is_kept()) replace_file(true);
}

void OutputFile::write(bool is_quick_to_repeat) {
  if (!is_kept()) return particles().write(overview(), events_);
  if (has_particle_files()) {
    // Several files cannot be replaced at once. Until all are, a checkpoint stands for them.
    const bool is_covered = !is_quick_to_repeat;
    if (is_covered) write_checkpoint();
    try {
      particles().write(overview(), events_);
    } catch (const std::runtime_error& error) {
      if (!is_covered) write_checkpoint();
      throw RunError(
          fmt::format("{}\n{} is a checkpoint that keeps the particles. `psim merge` with it alone "
                      "writes them, in any folder.",
                      error.what(), path()));
    }
  }
  replace_file(false);
}

void OutputFile::replace_file(bool is_checkpoint) {
  Destination& at = *destination_;
  const std::string free_path = free_path_for(at), identifier = random_uuid();
  if (free_path == at.path) at.lock->remove_stale_temporaries(std::exchange(at.leftovers, {}));
  const std::optional<KeptEvents> kept = is_checkpoint ? events_.keep() : std::nullopt;
  overview().lacks_events = is_checkpoint && (kept || has_particle_files());
  overview().particle_checksums = at.particles.checksums();
  try {
    std::unique_ptr<Draft> draft = std::move(draft_);
    if (!draft || free_path != at.path) draft = std::make_unique<Draft>(free_path, overview(), is_checkpoint);
    write_entry(draft->file, points_, *draft->bins, is_checkpoint ? nullptr : &events_, kept, identifier);
    draft->bins.reset();
    draft->file.close();
    draft->output.commit(at.may_replace && free_path == at.path);
  } catch (const std::runtime_error& error) {
    // No checkpoint refers to these events, and they may be what has filled the disk.
    if (kept && kept->name != at.kept_events_name) std::remove(path_beside(at.path, kept->name).c_str());
    if (dynamic_cast<const hdf5::Error*>(&error) == nullptr) throw;
    throw RunError({at.path}, fmt::format("cannot write this file: {}", error.what()));
  }
  if (free_path != at.path) {
    throw RunError(
        {at.path},
        fmt::format("another program wrote this file during the run, so the result is in {}", free_path));
  }
  at.may_replace = true;
  at.identifier = identifier;
  const std::string unneeded = std::exchange(at.kept_events_name, kept ? kept->name : "");
  if (!unneeded.empty() && unneeded != at.kept_events_name)
    std::remove(path_beside(at.path, unneeded).c_str());
}

}  // namespace psim
