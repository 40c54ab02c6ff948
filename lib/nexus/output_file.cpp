#include "lib/nexus/output_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <random>
#include <utility>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/nexus/layout.hpp"
#include "lib/nexus/particle_files.hpp"

namespace psim {
namespace {

std::string iso_time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T+00:00", gmtime_r(&now, &utc));
  return text.data();
}

// Version 4 of RFC 4122.
std::string random_uuid() {
  std::random_device random;
  const auto bits = [&](int count) { return random() >> (32 - count); };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", random(), bits(16), bits(12),
                     0x8000 | bits(14), bits(16), random());
}

// Without `events`, the lists' rows are those of `kept`.
void write_entry(const hdf5::File& file, PointStore& points, const EventSpool* events,
                 const std::optional<KeptEvents>& kept) {
  const Overview& overview = points.overview;
  const std::string now = iso_time_now();
  file.set("default", "entry")
      .set("creator", "psim")
      .set("creator_version", PSIM_VERSION)
      .set("file_time", now);
  const hdf5::Group entry = file.add_group("entry", "NXentry");
  entry.add("title", overview.heading.name);
  entry.add("program_name", "psim").set("version", PSIM_VERSION);
  entry.add("entry_identifier_uuid", random_uuid());
  entry.add("start_time", overview.start_time);
  entry.add("end_time", now);
  const nexus::PointWriter write_bins = nexus::write_monitors(entry, overview, events);
  const nexus::PointWriter write_losses = nexus::write_instrument(entry, overview);
  nexus::write_provenance(entry, overview, kept);
  if (overview.search) nexus::write_search(entry, *overview.search);
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    const RunResult& result = points.result(point);
    write_bins(point, result);
    write_losses(point, result);
  }
}

// Empty also if the file is not psim's, or is a copy of the checkpoint that owns them.
std::string kept_events_name_of(const std::string& path) {
  try {
    const std::string name =
        nexus::read_kept_events(hdf5::File::open(path).group("entry")).value_or(KeptEvents{}).name;
    return name.ends_with(EventSpool::kEnding) && is_named_after(path, name) ? name : "";
  } catch (const hdf5::Error&) {
    return "";
  }
}

}  // namespace

OutputFile::OutputFile(std::string path, bool may_replace, Sweep sweep)
    : path_(std::move(path)),
      may_replace_(may_replace),
      may_replace_particles_(may_replace),
      points_(path_, std::move(sweep)),
      events_(path_) {
  require_writable(path_, may_replace);
  overview().start_time = iso_time_now();
  if (name_is_taken(path_)) kept_events_name_ = kept_events_name_of(path_);
}

void OutputFile::require_room_for_particles(const std::vector<std::size_t>& points, bool own_only) {
  nexus::require_writable_particle_files(path_, overview(), points, may_replace_particles_, own_only);
}

void OutputFile::write_checkpoint() { replace_file(true); }

void OutputFile::write() {
  const auto& monitors = overview().heading.monitors;
  if (std::any_of(monitors.begin(), monitors.end(),
                  [](const auto& monitor) { return monitor.layout.particle_file.has_value(); })) {
    // Several files cannot be replaced at once. Until all are, a checkpoint stands for them.
    write_checkpoint();
    nexus::write_particle_files(path_, overview(), events_, may_replace_particles_);
    may_replace_particles_ = true;
  }
  replace_file(false);
}

void OutputFile::replace_file(bool is_checkpoint) {
  // Two jobs may have been given one name. Neither should lose its result.
  std::string destination = path_;
  for (int i = 1; !may_replace_ && name_is_taken(destination); ++i)
    destination = fmt::format("{}.{}", path_, i);

  const std::optional<KeptEvents> kept = is_checkpoint ? events_.keep() : std::nullopt;
  try {
    AtomicFile output(destination);
    hdf5::File file = hdf5::File::create(output.temporary_path());
    write_entry(file, points_, is_checkpoint ? nullptr : &events_, kept);
    file.close();
    output.commit(may_replace_);
  } catch (const std::runtime_error& error) {
    // No checkpoint refers to these, and they may be what has filled the disk.
    if (kept && kept->name != kept_events_name_) std::remove(path_beside(path_, kept->name).c_str());
    if (dynamic_cast<const hdf5::Error*>(&error) == nullptr) throw;
    throw RunError({path_}, fmt::format("cannot write this file: {}", error.what()));
  }
  if (destination != path_) {
    throw RunError(
        {path_},
        fmt::format("another program made this file during the run, so the result is in {}", destination));
  }
  may_replace_ = true;
  const std::string unneeded = std::exchange(kept_events_name_, kept ? kept->name : "");
  if (!unneeded.empty() && unneeded != kept_events_name_) std::remove(path_beside(path_, unneeded).c_str());
}

}  // namespace psim
