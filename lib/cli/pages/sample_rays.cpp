#include "lib/cli/pages/sample_rays.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "lib/engine/cpu/ray_follower.hpp"

namespace psim::pages {
namespace {

constexpr std::uint64_t kCandidatesForEach = 5;  // Each ray that is drawn is one of this many.

int goal_of(const Chain& chain, const std::vector<Drawing>& drawings) {
  int last = 0, last_monitor = -1;
  for (int link = 0; link < chain.size(); ++link) {
    if (chain.links[link].switched_off() || chain.links[link].is_inert()) continue;
    last = link;
    if (drawings[link].role == Role::kMonitor) last_monitor = link;
  }
  return last_monitor >= 0 ? last_monitor : last;
}

// Ranks the links along the beam. The members of a group share a rank, and so do monitors at one place.
std::vector<int> ranks_of(const Chain& chain, const std::vector<Drawing>& drawings) {
  std::vector<int> ranks{0};
  for (int link = 1; link < chain.size(); ++link) {
    const bool shares_group = chain.links[link - 1].group_end > link;
    const bool shares_place =
        drawings[link].role == Role::kMonitor && drawings[link - 1].role == Role::kMonitor &&
        length(chain.instances[link].placement.origin - chain.instances[link - 1].placement.origin) <
            kernel::kEntranceTolerance &&
        drawings[link].outline.surrounds == drawings[link - 1].outline.surrounds;
    ranks.push_back(shares_group || shares_place ? ranks.back() : link);
  }
  return ranks;
}

// Not every monitor counts a hit in SCATTERED, so its outline is asked too.
bool is_met(const Drawing& drawing, const kernel::Ray<double>& ray) {
  if (drawing.role == Role::kSample || drawing.role == Role::kReflector)
    return ray.alive() && ray.scattered != 0;
  if (drawing.role != Role::kMonitor) return ray.alive();
  if (ray.scattered != 0 || !ray.alive() || drawing.outline.lines.empty())
    return ray.scattered != 0 || ray.alive();
  // An outline is not a true curve, so a ray may be past it by this share of its distance from the origin.
  constexpr double kJustPassed = 0.05;
  const std::optional<double> time = drawing.outline.time_to_hit(ray.position, ray.velocity);
  return time &&
         *time * length(ray.velocity) >= -kJustPassed * length(ray.position) - kernel::kEntranceTolerance;
}

// This keeps the source rays that have got furthest.
class FurthestRays {
 public:
  struct Candidate {
    double key;  // Taking the smallest keys samples the rays by weight.
    std::uint64_t source;
    std::uint32_t lineage;
  };

  FurthestRays(const Chain& chain, const std::vector<Drawing>& drawings, std::uint64_t wanted)
      : ranks_(ranks_of(chain, drawings)),
        drawings_(drawings),
        goal_(goal_of(chain, drawings)),
        room_(wanted * kCandidatesForEach) {}

  int goal() const { return goal_; }
  int reached() const { return reached_; }
  bool are_at_goal() const { return reached_ >= 0 && rank(reached_) == rank(goal_); }
  bool are_enough() const { return are_at_goal() && by_source_.size() >= room_; }

  void see(int link, const kernel::Ray<double>& ray) {
    const int lead = reached_ < 0 ? 1 : rank(link) - rank(reached_);
    if (lead < 0 || rank(link) > rank(goal_) || !is_met(drawings_[link], ray)) return;
    if (lead > 0) {
      by_source_.clear();
      first_unlisted_ = UINT64_MAX;
    }
    reached_ = lead > 0 ? link : std::min(reached_, link);
    const std::uint64_t source = ray.stream.source;
    if (by_source_.size() >= room_ && !by_source_.contains(source)) {
      first_unlisted_ = std::min(first_unlisted_, source);
      return;
    }
    const double uniform = kernel::uniform_from_bits<double>(kernel::spread(source, ray.stream.lineage));
    const Candidate candidate{-std::log(uniform) / std::abs(ray.weight), source, ray.stream.lineage};
    Candidate& best = by_source_.try_emplace(source, candidate).first->second;
    if (candidate.key < best.key) best = candidate;
  }

  std::vector<Candidate> sample(std::uint64_t count) const {
    std::vector<Candidate> all;
    for (const auto& entry : by_source_) all.push_back(entry.second);
    std::ranges::stable_sort(all, {}, &Candidate::key);
    all.resize(std::min<std::size_t>(all.size(), count));
    return all;
  }

  // Returns the first source rays that did not get as far.
  std::vector<std::uint64_t> lost(std::uint64_t count, std::uint64_t searched) const {
    std::vector<std::uint64_t> sources;
    for (std::uint64_t source = 0; source < std::min(searched, first_unlisted_) && sources.size() < count;
         ++source) {
      if (!by_source_.contains(source)) sources.push_back(source);
    }
    return sources;
  }

 private:
  int rank(int link) const { return ranks_[link]; }

  std::vector<int> ranks_;
  const std::vector<Drawing>& drawings_;
  int goal_, reached_ = -1;
  std::uint64_t room_, first_unlisted_ = UINT64_MAX;
  std::map<std::uint64_t, Candidate> by_source_;
};

// Counts the lineages that the splits up to each link make. A copy's lineage, modulo that count, is that of
// its ancestor at the link.
std::vector<std::uint64_t> lineage_counts(const Chain& chain) {
  std::vector<std::uint64_t> counts;
  for (const Link& link : chain.links)
    counts.push_back((counts.empty() ? 1 : counts.back()) * (link.split ? link.split->rule.most : 1));
  return counts;
}

}  // namespace

SampleRays sample_rays(const Simulation& simulation, const std::vector<Drawing>& drawings,
                       const RaySearch& search) {
  const Chain& chain = simulation.chain();
  cpu::RayFollower<double> follower(chain, simulation.key(), true);
  const auto trace = [&](RayRange rays, const auto& see) {
    follower.follow(
        rays, [&](int link, const kernel::Ray<double>& ray, const kernel::Cell* /*cells*/, bool skipped) {
          if (!skipped && ray.is_sound()) see(link, ray);
        });
  };

  FurthestRays front(chain, drawings, search.wanted);
  const std::uint64_t most =
      search.wanted == 0 ? 0 : std::min(search.most_rays, chain.most_rays.value_or(UINT64_MAX));
  const auto start = std::chrono::steady_clock::now();
  const auto has_time = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() <
           search.most_seconds;
  };
  std::uint64_t searched = 0;
  while (searched < most && !front.are_enough() && (searched == 0 || has_time())) {
    // The first batches are small, in case each ray has very many copies.
    const std::uint64_t count =
        std::min({searched + 1, most - searched, std::uint64_t{cpu::Batch<double>::kCapacity}});
    trace({searched, count}, [&](int link, const kernel::Ray<double>& ray) { front.see(link, ray); });
    searched += count;
  }

  const std::vector<std::uint64_t> lineages = lineage_counts(chain);
  const auto path_of = [&](std::uint64_t source, std::uint32_t lineage) {
    PathFinder finder(chain, drawings, source);
    trace({source, 1}, [&](int link, const kernel::Ray<double>& ray) {
      if (ray.stream.lineage == lineage || ray.stream.lineage == lineage % lineages[link])
        finder.see(link, ray);
    });
    return finder.finish();
  };
  SampleRays rays{front.goal(), front.reached(), front.are_at_goal(), searched};
  for (const auto& chosen : front.sample(search.wanted))
    rays.arriving.push_back(path_of(chosen.source, chosen.lineage));
  for (const std::uint64_t source : front.lost(search.wanted / 2, searched))
    rays.lost.push_back(path_of(source, 0));
  return rays;
}

}  // namespace psim::pages
