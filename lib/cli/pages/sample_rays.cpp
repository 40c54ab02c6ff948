#include "lib/cli/pages/sample_rays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>

#include "lib/engine/cpu/ray_follower.hpp"

namespace psim::pages {
namespace {

constexpr double kCandidatesForEach = 25;  // Each ray that is drawn is one of effectively so many.
constexpr std::size_t kMostCandidates = 1'000'000;

int link_named(const Chain& chain, const std::string& name) {
  std::vector<std::string> names;
  for (const Instance& instance : chain.instances) {
    if (instance.name == name && instance.is_switched_off)
      throw InputError(instance.where,
                       "this component is switched off, so it cannot be the goal. Name another.");
    if (instance.name == name) {
      // No ray is seen at an Arm, so the component before it stands in.
      auto link = static_cast<int>(names.size());
      while (link > 0 && (chain.links[link].is_inert() || chain.links[link].switched_off())) --link;
      return link;
    }
    names.push_back(instance.name);
  }
  throw InputError(fmt::format("--goal: there is no component '{}'; `psim check` lists them.{}", name,
                               did_you_mean(name, names)));
}

// A monitor without a surface of its own sees every ray, even one that has missed the detector before it.
int usual_goal(const Chain& chain, const std::vector<Drawing>& drawings) {
  int goal = 0, best = 0;
  for (int link = 0; link < chain.size(); ++link) {
    if (chain.links[link].switched_off() || chain.links[link].is_inert()) continue;
    const Drawing& drawing = drawings[link];
    const bool scatters = drawing.role == Role::kSample || drawing.role == Role::kReflector;
    if (scatters) best = std::min(best, 1);
    const int fitness = drawing.role != Role::kMonitor ? 0 : drawing.outline.lines.empty() ? 1 : 2;
    if (fitness < best) continue;
    goal = link;
    best = fitness;
  }
  return goal;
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
    std::uint64_t source;
    std::uint32_t lineage = 0;  // This copy is chosen by weight from the source ray's.
    double speed = 0;
    double weight = 0;  // All the copies together have this weight.
  };

  FurthestRays(const Chain& chain, const std::vector<Drawing>& drawings, const RaySearch& search)
      : ranks_(ranks_of(chain, drawings)),
        drawings_(drawings),
        goal_(search.goal.empty() ? usual_goal(chain, drawings) : link_named(chain, search.goal)),
        wanted_(search.wanted) {}

  int goal() const { return goal_; }
  int reached() const { return reached_; }
  bool are_at_goal() const { return reached_ >= 0 && rank(reached_) == rank(goal_); }
  bool are_enough() const {
    const bool are_typical =
        sum_ * sum_ > kCandidatesForEach * static_cast<double>(wanted_) * sum_of_squares_;
    return are_at_goal() && (are_typical || by_source_.size() >= kMostCandidates);
  }

  void see(int link, const kernel::Ray<double>& ray) {
    const int lead = reached_ < 0 ? 1 : rank(link) - rank(reached_);
    if (lead < 0 || rank(link) > rank(goal_) || !is_met(drawings_[link], ray)) return;
    if (lead > 0) {
      by_source_.clear();
      first_unlisted_ = UINT64_MAX;
      sum_ = sum_of_squares_ = 0;
    }
    reached_ = lead > 0 ? link : std::min(reached_, link);
    const std::uint64_t source = ray.stream.source;
    if (by_source_.size() >= kMostCandidates && !by_source_.contains(source)) {
      first_unlisted_ = std::min(first_unlisted_, source);
      return;
    }
    Candidate& candidate = by_source_.try_emplace(source, Candidate{source}).first->second;
    const double weight = std::abs(ray.weight);
    sum_ += weight;
    sum_of_squares_ += weight * (2 * candidate.weight + weight);
    candidate.weight += weight;
    const double uniform =
        kernel::uniform_from_bits<double>(kernel::spread(source, ray.stream.lineage + link * 0x9E3779B9U));
    if (uniform * candidate.weight <= weight)
      candidate = {source, ray.stream.lineage, length(ray.velocity), candidate.weight};
  }

  // With the rays in the order of their speeds, this takes one from each equal share of the intensity. A ray
  // that has several shares is taken once.
  std::vector<Candidate> sample() const {
    std::vector<Candidate> all, chosen;
    for (const auto& entry : by_source_) all.push_back(entry.second);
    std::ranges::stable_sort(all, {}, &Candidate::speed);
    double shares = 0.5;
    for (const Candidate& candidate : all) {
      const double before =
          std::exchange(shares, shares + static_cast<double>(wanted_) * candidate.weight / sum_);
      if (std::floor(shares) > std::floor(before) || (sum_ == 0 && chosen.size() < wanted_))
        chosen.push_back(candidate);
    }
    return chosen;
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
  std::uint64_t wanted_, first_unlisted_ = UINT64_MAX;
  double sum_ = 0, sum_of_squares_ = 0;  // These are of the source rays' weights.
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

  FurthestRays front(chain, drawings, search);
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
    std::map<std::uint32_t, std::vector<PathFinder::Turn>>
        turns;  // Each copy has these within its last link.
    follower.on_turn([&](std::uint32_t copy, const Vector& place, double time) {
      turns[copy].push_back({place, time});
    });
    trace({source, 1}, [&](int link, const kernel::Ray<double>& ray) {
      const std::vector<PathFinder::Turn> within = std::exchange(turns[ray.stream.lineage], {});
      if (ray.stream.lineage == lineage || ray.stream.lineage == lineage % lineages[link])
        finder.see(link, ray, within);
    });
    follower.on_turn(nullptr);
    return finder.finish();
  };
  SampleRays rays{front.goal(), front.reached(), front.are_at_goal(), searched};
  for (const auto& chosen : front.sample()) rays.arriving.push_back(path_of(chosen.source, chosen.lineage));
  for (const std::uint64_t source : front.lost(search.wanted / 2, searched))
    rays.lost.push_back(path_of(source, 0));
  return rays;
}

}  // namespace psim::pages
