#include "lib/results/nexus/particle_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "lib/base/error.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/sha256.hpp"
#include "lib/base/temporary_name.hpp"
#include "lib/results/mcpl/output.hpp"
#include "lib/results/nexus/particle_files.hpp"

namespace psim {
namespace {

bool is_allowed(const std::string& path, const std::string& name, const std::string& nexus_path,
                const AllowedPlaces& allowed) {
  const auto holds_it = [&](const std::string& folder) { return lies_within(folder_of(path), folder); };
  const auto spells_its_folder = [&](const std::string& text) {
    return !text.empty() && name.starts_with(text) && name.find('/', text.size() + 1) == std::string::npos;
  };
  return holds_it(folder_of(link_target(nexus_path))) || std::ranges::any_of(allowed.folders, holds_it) ||
         std::ranges::any_of(allowed.typed, spells_its_folder);
}

// Returns the checksum that the file would have if it were written now.
std::string checksum_of_list(const std::string& path, const MonitorResult& list, const EventSpool& events,
                             std::size_t point) {
  const TemporaryName copy(temporary_path_beside(path) + (path.ends_with(".gz") ? ".gz" : ""));
  return mcpl::write_file(copy.path(), false, list, events, point);
}

}  // namespace

void ParticleOutput::continue_from(const Overview& stored, bool force) {
  force_ = force;
  checksums_ = nexus::particle_checksums_of(nexus_path_, stored);
}

bool ParticleOutput::may_write(const MonitorResult& list) const {
  const std::string path = nexus::particle_file_path(nexus_path_, list);
  if (force_ || !name_is_taken(path)) return true;
  const auto own = checksums_.find(list.layout.particle_file->name);
  return own != checksums_.end() && std::filesystem::exists(path) && own->second == sha256_of_file(path);
}

void ParticleOutput::check(const Overview& overview, const EventSpool& events, std::size_t point,
                           const AllowedPlaces& allowed) {
  std::vector<MonitorLayout> layouts;
  for (const MonitorResult& list : nexus::particle_lists(overview, point)) {
    const std::string& name = list.layout.particle_file->name;
    const std::string path = nexus::particle_file_path(nexus_path_, list);
    const auto refuse = [&](std::string_view reason) {
      throw InputError({path, 0, list.layout.name},
                       fmt::format("{}, or give the component another filename.", reason));
    };
    if (!is_allowed(path, name, nexus_path_, allowed)) {
      refuse(fmt::format("this file lies outside the output's folder. Add --allow-writing {}",
                         real_path(folder_of(path))));
    }
    layouts.push_back(list.layout);
    mcpl::require_writable_files(layouts, link_target(nexus_path_), overview.heading.data_files);
    if (may_write(list)) continue;
    // A run that is cut off while it writes these files leaves a checkpoint that cannot know their checksums.
    if (overview.lacks_events && overview.points[point].has_result())
      checksums_[name] = checksum_of_list(path, list, events, point);
    if (!may_write(list)) refuse("this file exists, and is not this result's own. Replace it with --force");
  }
}

void ParticleOutput::claim(const Overview& overview, const EventSpool& events,
                           const std::vector<std::size_t>& points, const AllowedPlaces& allowed) {
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (overview.points[point].has_result() || std::ranges::binary_search(points, point))
      check(overview, events, point, allowed);
  }
  if (points.empty()) return;
  for (const MonitorResult& list : nexus::particle_lists(overview, points.front())) {
    const std::string path = nexus::particle_file_path(nexus_path_, list);
    try {
      locks_[path] = std::make_unique<OutputLock>(path, true);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} Runs that write MCPL files need a folder each.", error.what()));
    }
  }
}

void ParticleOutput::write(const Overview& overview, const EventSpool& events) {
  std::map<std::string, std::vector<std::string>> temporaries;  // Each folder is listed only once.
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    for (const MonitorResult& list : nexus::particle_lists(overview, point)) {
      const std::string path = nexus::particle_file_path(nexus_path_, list);
      const std::string folder = folder_of(link_target(path));
      if (!temporaries.contains(folder)) temporaries[folder] = temporary_names_in(folder);
      std::optional<OutputLock> brief;
      (locks_.contains(path) ? *locks_[path] : brief.emplace(path, true))
          .remove_stale_temporaries(temporaries[folder]);
      if (!may_write(list))
        throw RunError({path}, "another program has written this file meanwhile; it is left as it is.");
      checksums_[list.layout.particle_file->name] =
          mcpl::write_file(path, name_is_taken(path), list, events, point);
    }
  }
}

}  // namespace psim
