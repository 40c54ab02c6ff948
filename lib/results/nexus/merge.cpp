#include "lib/results/nexus/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "lib/base/paths.hpp"
#include "lib/results/combine.hpp"
#include "lib/results/nexus/intact_result.hpp"
#include "lib/results/nexus/particle_files.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/provenance.hpp"
#include "lib/results/streams.hpp"

namespace psim {
namespace {

// Sorts the files by their first point and rays, so that the order in which they are named changes nothing.
std::vector<std::string> in_order_of_rays(const std::vector<std::string>& paths) {
  std::vector<std::tuple<std::size_t, std::uint64_t, std::uint64_t, std::string>> keyed;
  for (const std::string& path : paths) {
    const ResultFile file(path);
    const std::vector<PointSummary>& points = file.overview().points;
    const auto first = std::ranges::find_if(points, &PointSummary::has_result);
    const RayStream stream = first == points.end() ? RayStream{} : first->streams.front();
    keyed.emplace_back(first - points.begin(), stream.seed, stream.first_block, path);
  }
  std::ranges::sort(keyed);
  std::vector<std::string> sorted(keyed.size());
  for (std::size_t i = 0; i < keyed.size(); ++i) sorted[i] = std::get<std::string>(keyed[i]);
  return sorted;
}

bool has_several_seeds(const PointSummary& point) {
  return std::ranges::any_of(
      point.streams, [&](const RayStream& stream) { return stream.seed != point.streams.front().seed; });
}

class Merger {
 public:
  Merger(OutputFile& output, const ResultFile& first)
      : output_(output), sum_(output.overview()), first_path_(first.path()), origins_(sum_.points.size()) {
    output.points().take_heading(first.overview().heading);
    sum_.first_ncount = first.overview().first_ncount;
    sum_.learned_aim = first.overview().learned_aim;
  }

  void add(const ResultFile& file) {
    const Overview& part = file.overview();
    if (!is_same_sweep(part.sweep, sum_.sweep)) refuse(file, "other sweep points");
    refuse_any(file, difference_in_model(sum_.heading, part.heading, sum_.sweep, has_new_points(part)));
    if (const std::string reason = difference_in_release(sum_.heading, part.heading); !reason.empty()) {
      throw InputError(
          {file.path()},
          fmt::format("cannot merge this file with {}: {}. Run the older parts again.", first_path_, reason));
    }
    refuse_any(file, difference_in_monitors(sum_.heading, part.heading));
    bool is_unfinished = false;
    for (std::size_t point = 0; point < part.points.size(); ++point) {
      add_point(file, point);
      is_unfinished = is_unfinished || part.points[point].status == kStopped;
    }
    file.copy_events(output_.events());
    if (is_unfinished && !part.lacks_only_shards) {
      warn({file.path()}, "this run stopped early. Its rays so far are merged.");
      if (!part.shards.empty()) unfinished_shards_.push_back("the rest of " + file.path());
    }
    note_particle_files(file);

    sum_.shards.insert(sum_.shards.end(), part.shards.begin(), part.shards.end());
    if (part.learned_aim != sum_.learned_aim) sum_.learned_aim.clear();
    sum_.start_time = std::min(sum_.start_time, part.start_time);
    Seconds& seconds = sum_.heading.seconds;
    seconds = {seconds.setup + part.heading.seconds.setup, seconds.trace + part.heading.seconds.trace,
               seconds.total + part.heading.seconds.total};
    std::uint64_t& requested = requested_by_seed_[part.heading.seed];
    requested = std::max(requested, part.ncount_requested());
    has_ncount_option_ = has_ncount_option_ || part.last_ncount;
  }

  // Returns what the sum lacks.
  std::vector<std::string> finish(AllowedPlaces allowed) {
    if (has_ncount_option_ || requested_by_seed_.size() > 1) {
      sum_.last_ncount = 0;
      for (const auto& requested : requested_by_seed_) *sum_.last_ncount += requested.second;
    }
    std::ranges::sort(sum_.shards, {},
                      [](const ShardNote& s) { return std::tuple(s.seed, s.count, s.index); });
    sum_.shards.erase(std::unique(sum_.shards.begin(), sum_.shards.end()), sum_.shards.end());
    std::vector<std::string> gaps = missing_shards(sum_.shards);
    if (gaps.empty()) sum_.shards.clear();
    // In a sweep, a missing shard shows as points that are pending.
    sum_.lacks_only_shards = !gaps.empty() && sum_.sweep.is_plain_run() && sum_.points[0].status == kDone;
    if (sum_.lacks_only_shards) sum_.points[0].status = kStopped;

    const bool mixes_seeds = std::ranges::any_of(sum_.points, has_several_seeds);
    if (mixes_seeds) refuse_if_weight_is_measured(sum_.heading, "merging several seeds");
    if (sum_.heading.replays_particles && mixes_seeds) {
      throw InputError(
          {first_path_},
          "these runs have different seeds but replay the same particles of a file, whose noise does not "
          "average out, so their sum has no true error. Make one run, or shards of one, with a repeat_count "
          "or a split.");
    }

    std::vector<std::uint64_t> empty;
    std::vector<std::size_t> filled;
    for (std::size_t point = 0; point < sum_.points.size(); ++point)
      (sum_.points[point].has_result() ? filled : empty).push_back(point);
    for (const std::string& path : nexus::particle_file_paths(output_.path(), sum_)) {
      if (!particle_owners_.contains(path)) continue;
      throw InputError(
          {path}, fmt::format("the merged particles would replace these of {}. Name another folder with -o.",
                              particle_owners_.at(path)));
    }
    allowed.folders.insert(allowed.folders.end(), particle_folders_.begin(), particle_folders_.end());
    output_.require_room_for_particles(filled, allowed);
    gaps.insert(gaps.end(), unfinished_shards_.begin(), unfinished_shards_.end());
    if (!empty.empty()) gaps.push_back("these points, which hold NaN: " + number_ranges(empty));
    return gaps;
  }

 private:
  [[noreturn]] void refuse(const ResultFile& file, const std::string& difference) const {
    throw InputError({file.path()},
                     fmt::format("cannot merge this file with {}: it has {}.", first_path_, difference));
  }

  void refuse_any(const ResultFile& file, const std::string& difference) const {
    if (!difference.empty()) refuse(file, difference);
  }

  // A part without any result also counts, since its heading may then be of any point.
  bool has_new_points(const Overview& part) const {
    for (std::size_t point = 0; point < part.points.size(); ++point) {
      if (part.points[point].status != kPending && !sum_.points[point].has_result()) return true;
    }
    return std::ranges::none_of(part.points, &PointSummary::has_result);
  }

  void note_particle_files(const ResultFile& file) {
    std::error_code no_such_output;
    const bool keeps_them = !file.overview().lacks_events &&
                            !std::filesystem::equivalent(file.path(), output_.path(), no_such_output);
    for (const std::string& path : nexus::particle_file_paths(file.path(), file.overview())) {
      particle_folders_.insert(folder_of(path));
      if (keeps_them) particle_owners_[path] = file.path();
    }
  }

  void refuse_overlap(const ResultFile& file, std::size_t point, const RayStream& stream) const {
    const std::vector<RayStream>& present = sum_.points[point].streams;
    for (std::size_t i = 0; i < present.size(); ++i) {
      if (!share_rays(present[i], stream)) continue;
      throw InputError(
          {file.path()},
          fmt::format(
              "its rays overlap those of {} (seed {}{}), and would count twice. Merge runs of different "
              "seeds, or different shards of one.",
              *origins_[point][i], stream.seed,
              sum_.sweep.is_plain_run() ? "" : ", " + sum_.sweep.label(point)));
    }
  }

  void add_point(const ResultFile& file, std::size_t point) {
    const PointSummary& part = file.overview().points[point];
    PointSummary& sum = sum_.points[point];
    if (!part.has_result()) {
      if (!sum.has_result() && part.has_failed()) sum.status = part.status;
      return;
    }
    for (const RayStream& stream : part.streams) refuse_overlap(file, point, stream);
    RunResult result = intact_result(file, point);
    refuse_any(file, difference_in_point(sum, result));
    const std::string status = file.overview().lacks_only_shards ? kDone : part.status;
    if (!sum.has_result() || status != kDone) sum.status = status;
    output_.points().add(point, std::move(result));
    origins_[point].resize(sum.streams.size(), &*paths_.insert(file.path()).first);
  }

  OutputFile& output_;
  Overview& sum_;
  std::string first_path_;
  std::set<std::string> paths_;
  std::map<std::string, std::string> particle_owners_;
  std::set<std::string> particle_folders_;  // The merged particles may go where those of the parts went.
  std::vector<std::string> unfinished_shards_;
  std::vector<std::vector<const std::string*>> origins_;  // These name the file of each point's streams.
  std::map<std::uint64_t, std::uint64_t> requested_by_seed_;
  bool has_ncount_option_ = false;
};

}  // namespace

Merged merge_files(const std::vector<std::string>& paths, const std::string& output_path, bool force,
                   const AllowedPlaces& allowed) {
  const std::vector<std::string> sorted = in_order_of_rays(paths);
  const ResultFile first(sorted.at(0));
  auto output = std::make_unique<OutputFile>(output_path, force, first.overview().sweep);
  Merger merger(*output, first);
  for (const std::string& path : sorted) merger.add(ResultFile(path));
  std::vector<std::string> gaps = merger.finish(allowed);
  return {std::move(output), std::move(gaps)};
}

}  // namespace psim
