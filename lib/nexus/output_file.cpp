#include "lib/nexus/output_file.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <random>
#include <utility>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/mcpl/output.hpp"
#include "lib/nexus/layout.hpp"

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

void write_entry(const hdf5::File& file, const RunResult& result, const std::string& command_line,
                 const std::string& start_time, const nexus::EventSpool& events) {
  const std::string now = iso_time_now();
  file.set("default", "entry")
      .set("creator", "psim")
      .set("creator_version", PSIM_VERSION)
      .set("file_time", now);
  const hdf5::Group entry = file.add_group("entry", "NXentry");
  entry.add("title", result.name);
  entry.add("program_name", "psim").set("version", PSIM_VERSION);
  entry.add("entry_identifier_uuid", random_uuid());
  entry.add("start_time", start_time);
  entry.add("end_time", now);
  nexus::write_monitors(entry, result.monitors, events);
  nexus::write_instrument(entry, result);
  nexus::write_provenance(entry, result, command_line);
}

}  // namespace

OutputFile::OutputFile(std::string path, bool force)
    : path_(std::move(path)),
      may_replace_(force),
      start_time_(iso_time_now()),
      events_(std::make_unique<nexus::EventSpool>(path_)) {
  require_writable(path_, force);
}

OutputFile::~OutputFile() = default;

EventSink& OutputFile::events() { return *events_; }

void OutputFile::write(const RunResult& result, const std::string& command_line) {
  // Two jobs may have been given one name. Neither should lose its result.
  std::string destination = path_;
  for (int i = 1; !may_replace_ && name_is_taken(destination); ++i)
    destination = fmt::format("{}.{}", path_, i);

  AtomicFile output(destination);
  try {
    hdf5::File file = hdf5::File::create(output.temporary_path());
    write_entry(file, result, command_line, start_time_, *events_);
    file.close();
  } catch (const hdf5::Error& error) {
    throw RunError({path_}, fmt::format("cannot write this file: {}", error.what()));
  }
  output.commit(may_replace_);
  if (destination != path_) {
    throw RunError(
        {path_},
        fmt::format("another program made this file during the run, so the result is in {}", destination));
  }
  for (const MonitorResult& monitor : result.monitors) {
    if (const auto& file = monitor.layout.particle_file)
      mcpl::write_file(mcpl::path_beside(path_, *file), may_replace_, monitor, *events_);
  }
  may_replace_ = true;
}

}  // namespace psim
