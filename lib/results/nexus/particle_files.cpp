#include "lib/results/nexus/particle_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/base/paths.hpp"
#include "lib/base/sha256.hpp"
#include "lib/results/mcpl/columns.hpp"
#include "lib/results/mcpl/output.hpp"

namespace psim::nexus {
namespace {

std::string origin_of(std::size_t point, const PointSummary& summary) {
  std::string streams = fmt::format("point {}", point);
  for (const RayStream& stream : summary.streams)
    streams += fmt::format(" {} {} {} {}", stream.seed, stream.first_block, stream.stride, stream.rays);
  return fmt::format("{}, known as {}", summary.ncount(), sha256(streams).substr(0, 16));
}

struct NoEvents : EventSink {
  void append(int /*list*/, std::span<const kernel::Cell> /*rows*/) override {}
};

// Before layout 3, only a comment in the file tells which rays made it. A checkpoint may have gone on from
// there.
bool names_rays_of(const std::string& path, std::size_t point, PointSummary summary) {
  try {
    NoEvents ignored;
    const MonitorResult found = mcpl::read_file(path, 0, ignored);
    if (summary.streams.size() == 1)
      summary.streams[0].rays = std::min(summary.streams[0].rays, found.ncount);
    return found.layout.particle_file->origin == origin_of(point, summary);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::vector<MonitorResult> particle_lists(const Overview& overview, std::size_t point) {
  std::string ending;
  if (overview.shards.size() == 1)
    ending = fmt::format("_shard{}of{}", overview.shards[0].index, overview.shards[0].count);
  if (!overview.sweep.is_plain_run()) ending += fmt::format("_point{}", point);
  const PointSummary& summary = overview.points[point];
  std::vector<MonitorResult> lists;
  for (std::size_t i = 0; i < overview.heading.monitors.size(); ++i) {
    if (!overview.heading.monitors[i].layout.particle_file) continue;
    MonitorResult& list = lists.emplace_back(overview.heading.monitors[i]);
    std::string& name = list.layout.particle_file->name;
    name.insert(std::min(name.rfind(".mcpl"), name.size()), ending);
    list.layout.particle_file->origin = origin_of(point, summary);
    list.ncount = summary.ncount();
    list.replayed = summary.replayed;
    list.total = summary.has_result() ? summary.monitors[i].total : Sums{};
  }
  return lists;
}

std::string particle_file_path(const std::string& nexus_path, const MonitorResult& list) {
  const std::string& name = list.layout.particle_file->name;
  return name.starts_with('/') ? name : path_beside(nexus_path, "") + name;
}

std::set<std::string> particle_file_paths(const std::string& nexus_path, const Overview& overview) {
  std::set<std::string> paths;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    if (!overview.points[point].has_result()) continue;
    for (const MonitorResult& list : particle_lists(overview, point))
      paths.insert(real_path(particle_file_path(nexus_path, list)));
  }
  return paths;
}

ParticleChecksums particle_checksums_of(const std::string& nexus_path, const Overview& overview) {
  if (overview.particle_checksums) return *overview.particle_checksums;
  ParticleChecksums checksums;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    for (const MonitorResult& list : particle_lists(overview, point)) {
      const std::string path = particle_file_path(nexus_path, list);
      if (names_rays_of(path, point, overview.points[point]))
        checksums[list.layout.particle_file->name] = sha256_of_file(path);
    }
  }
  return checksums;
}

void read_particle_files(const std::string& nexus_path, const Overview& overview, EventSpool& events) {
  const auto& checksums = overview.particle_checksums;
  for (std::size_t point = 0; point < overview.points.size(); ++point) {
    for (const MonitorResult& list : particle_lists(overview, point)) {
      if (list.total.rays == 0) continue;
      const ParticleFile& file = *list.layout.particle_file;
      const std::string path = particle_file_path(nexus_path, list);
      events.set_origin({point});  // The rows get new numbers, whatever their seeds were.
      const MonitorLayout found = mcpl::read_file(path, list.layout.event_list, events).layout;
      if (checksums ? checksums->contains(file.name) && checksums->at(file.name) == sha256_of_file(path)
                    : found.particle_file->origin == file.origin)
        continue;
      throw InputError(
          {path},
          fmt::format("another run has replaced this file of {}. Put that run's own back.", nexus_path));
    }
  }
}

void write_particle_settings(const hdf5::Group& data, const MonitorLayout& layout) {
  if (!layout.particle_file) return;
  const ParticleFile& file = *layout.particle_file;
  std::vector<std::string> options{file.double_precision ? "double" : "single"};
  if (file.divides_weights) options.emplace_back("divided");
  if (mcpl::has_column(layout, "kx")) options.emplace_back("photons");
  if (mcpl::has_polarisation(layout)) options.emplace_back("spin");
  if (mcpl::has_column(layout, "flags")) options.emplace_back("flags");
  data.set("mcpl_file", file.name).set("mcpl_options", options).set("mcpl_flags", file.flags_comment);
  if (!file.flags_uservar.empty()) data.set("mcpl_flags_uservar", file.flags_uservar);
}

void read_particle_settings(const hdf5::Group& data, MonitorLayout& layout) {
  if (!data.has_attribute("mcpl_file")) return;
  const auto options = data.attribute<std::string>("mcpl_options");
  const auto has = [&](const char* option) { return std::ranges::count(options, option) > 0; };
  const std::string name = data.text_attribute("mcpl_file"), comment = data.text_attribute("mcpl_flags");
  layout.particle_file = {name, has("double"), has("divided"), comment};
  layout.particle_file->flags_uservar = data.text_attribute("mcpl_flags_uservar");
  layout.columns = mcpl::particle_columns(has("photons") ? Particle::kXray : Particle::kNeutron, has("spin"),
                                          has("flags"));
}

}  // namespace psim::nexus
