#include "lib/runner/resume.hpp"

#include <fmt/core.h>

#include "lib/base/paths.hpp"
#include "lib/results/combine.hpp"
#include "lib/results/nexus/intact_result.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/provenance.hpp"
#include "lib/results/streams.hpp"

namespace psim {
namespace {

void require_continuable(const ResultFile& file, const std::vector<RayStream>& streams, kernel::Shard shard) {
  const std::optional<RayStream> stream = as_one_stream(streams);
  if (!stream || stream->seed != file.overview().heading.seed) {
    throw InputError({file.path()},
                     "this file is merged from several seeds, or from only some shards, and "
                     "cannot be resumed. Resume its parts, or add a run with a new seed.");
  }
  if (stream->first_block == shard.index && stream->stride == shard.count) return;
  refuse_to_resume(file.path(), fmt::format("--shard {}/{} in place of {}/{}", shard.index, shard.count,
                                            stream->first_block, stream->stride));
}

}  // namespace

bool is_resumed(const RunRequest& request) {
  return request.resume && !request.scratch_folder && name_is_taken(link_target(request.output));
}

std::shared_ptr<Destination> destination_of(const RunRequest& request) {
  if (request.scratch_folder)
    return std::make_shared<Destination>(request.output, request.force, *request.scratch_folder);
  return std::make_shared<Destination>(request.output, request.force || is_resumed(request));
}

AllowedPlaces places_allowed_by(const RunRequest& request) {
  AllowedPlaces places{request.allowed_folders};
  for (const Assignment& assignment : request.run.assignments) places.typed.push_back(assignment.value);
  return places;
}

void require_same_models(const std::string& path, const RunResult& stored, const RunResult& heading) {
  if (const std::string reason = difference_in_release(stored, heading); !reason.empty())
    throw InputError({path},
                     fmt::format("cannot resume this file: {}. Start afresh under another name.", reason));
}

void refuse_to_resume(const std::string& path, const std::string& difference) {
  throw InputError({path},
                   fmt::format("cannot resume this file: the command has {}. Repeat the one that made "
                               "it, which `psim show` prints, or start afresh without --resume.",
                               difference));
}

void require_same_options(const ResultFile& file, std::uint64_t stored_seed, const RunOptions& options) {
  const RecordedValues& stored = file.overview().heading.options;
  RunOptions asked = options;
  asked.gravity =
      stored.flag("gravity");  // The instrument has a say in this, so it is compared once that is built.
  if (const std::string difference = difference_for_resuming(stored, RecordedValues(asked));
      !difference.empty())
    refuse_to_resume(file.path(), difference);
  if (stored_seed != options.seed)
    refuse_to_resume(file.path(), fmt::format("--seed {} in place of {}", options.seed, stored_seed));
}

void load_checkpoint(OutputFile& output, const RunRequest& request) {
  const ResultFile file(output.path());
  const Overview& stored = file.overview();
  Overview& overview = output.overview();
  if (stored.search)
    throw InputError({file.path()}, "this file is of a search, which only `psim optimize` resumes.");
  const bool is_plain_run = overview.sweep.is_plain_run();
  if (!is_same_sweep(stored.sweep, overview.sweep)) refuse_to_resume(file.path(), "other sweep points");
  require_same_options(file, stored.heading.seed, request.run);
  if (request.run.losses && !stored.heading.has_traffic) refuse_to_resume(file.path(), "--losses");

  output.points().take_heading(stored.heading);
  for (std::size_t point = 0; point < stored.points.size(); ++point) {
    overview.points[point].status = stored.points[point].status;
    if (!stored.points[point].has_result()) continue;
    require_continuable(file, stored.points[point].streams,
                        is_plain_run ? request.run.shard : kernel::Shard{});
    output.points().add(point, intact_result(file, point));
  }
  overview.heading.seconds = stored.heading.seconds;
  overview.first_ncount = stored.first_ncount;
  overview.last_ncount = stored.last_ncount;
  overview.learned_aim = stored.learned_aim;
  overview.start_time = stored.start_time;
  overview.lacks_events = stored.lacks_events;
  output.particles().continue_from(stored, request.force);
  if (!is_plain_run && (request.run.shard.count > 1 || request.point)) overview.shards = stored.shards;
  // A copy of a checkpoint must leave the original's events alone.
  if (file.kept_events() && is_named_after(file.path(), file.kept_events()->name, EventSpool::kEnding)) {
    output.events().reopen(*file.kept_events(), stored.heading.seed, true);
    file.require_its_events(output.events());
  } else {
    file.copy_events(output.events());
  }
}

}  // namespace psim
