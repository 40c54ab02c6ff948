#include "lib/runner/aim/learning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/runner/aim/split_factors.hpp"
#include "lib/runner/pilot/roulette.hpp"

namespace psim::aim {
namespace {

// A core does some 2e8 units of work in a second.
constexpr double kLeastWork = 3e7, kMostWork = 5e8, kMostWorkIfItPays = 1.5e9, kWorkForSplits = 1e8;
// Learning takes so much of a run's work, and more once it has begun to pay.
constexpr double kShareOfRun = 0.03, kShareIfItPays = 0.09, kGainThatPays = 2;
// Each trial waits for twice as many source rays to hit the goals as the one before.
constexpr std::size_t kFirstSources = 100, kLastSources = 51200;
constexpr std::size_t kFewestSources = 10;  // Fewer than these say nothing about a split.
constexpr double kToleratedLoss = 3;  // An aim serves other parameters until it gains so many times less.
constexpr double kWorkThatRepays = 3 * kLeastWork;
constexpr double kLeastGain = 1.15;  // Drawing in boxes takes time too.

// Returns, for each link, whether every ray that gets beyond it has entered it, and only once.
std::vector<bool> links_on_every_path(const Chain& chain) {
  std::vector<bool> on_path = chain.links_in_loops();
  on_path.flip();
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    for (int passed = i + 1; passed < std::max(link.group_end, link.jump ? link.jump->rule.to : 0); ++passed)
      on_path[passed] = false;
  }
  return on_path;
}

bool scatters(const Chain& chain, int link) {
  const Role role = chain.instances[link].type->role;
  return role == Role::kSample || role == Role::kReflector;
}

int last_link_of(const std::vector<Goal>& goals) { return std::ranges::max(goals, {}, &Goal::link).link; }

// A weight factor may come no earlier than the last link that sets or inspects the weight. It comes after its
// own link, which therefore must record nothing.
std::vector<int> links_that_may_be_aimed(const Chain& chain, int end) {
  const std::vector<bool> on_path = links_on_every_path(chain);
  std::vector<int> links;
  for (int i = std::max(0, chain.last_nonlinear_link()); i < end; ++i) {
    const Link& link = chain.links[i];
    const bool draws = scatters(chain, i) || chain.instances[i].type->role == Role::kSource ||
                       (link.extend && link.extend->draws);
    if (draws && on_path[i] && link.tallies.empty() && !link.switched_off()) links.push_back(i);
  }
  // The first is usually the source, and the last are nearest to the goal.
  if (links.size() > kernel::kMostAims) links.erase(links.begin() + 1, links.end() - (kernel::kMostAims - 1));
  return links;
}

// These are the file's splits, and if wanted the last few other places where rays scatter.
std::vector<int> links_that_may_split(const Chain& chain, int end, bool adds_splits) {
  constexpr int kMostAdded = 4;
  const std::vector<bool> on_path = links_on_every_path(chain);
  std::vector<int> links;
  for (int i = chain.size() - 1, added = 0, first = chain.last_nonlinear_link(); i > first; --i) {
    const Link& link = chain.links[i];
    const bool is_added = adds_splits && !link.split && i < end && scatters(chain, i) && on_path[i] &&
                          !link.switched_off() && added++ < kMostAdded;
    if (is_added || (link.split && (adds_splits || i <= end))) links.insert(links.begin(), i);
  }
  return links;
}

// Gives the links these splits, or as much of them as the lineages have room for. One copy is no split.
void set_splits(Chain& chain, const std::map<int, double>& copies) {
  double room = kMaxLineages;
  for (int i = 0; i < chain.size(); ++i) {
    if (chain.links[i].split && !copies.contains(i)) room /= std::ceil(chain.links[i].split->copies);
  }
  for (const auto& [link, wanted] : copies) {
    const double made = std::min(wanted, std::floor(room));
    room /= std::ceil(made);
    chain.links[link].split = made > 1 ? std::optional(SplitLink{true, made}) : std::nullopt;
  }
  apply_splits(chain);
}

std::vector<Scores> scores_in(const Trial& trial, const std::vector<Goal>& goals, bool heeds_bins) {
  std::vector<Scores> scores;
  for (std::size_t i = 0; i < goals.size(); ++i) {
    if (!trial.hits[i].empty()) scores.emplace_back(goals[i], trial.hits[i], heeds_bins);
  }
  return scores;
}

double gain_from_boxes(const std::vector<Scores>& scores) {
  double sum = 0;
  for (const Scores& goal : scores) sum += 1 / goal.gain_from_boxes();
  return scores.empty() ? 0 : static_cast<double>(scores.size()) / sum;
}

class Learner {
 public:
  // Without `aims`, only the file's splits are learned, and only for the goals' totals.
  Learner(Chain& chain, std::vector<Goal> goals, bool aims, int threads)
      : chain_(chain), goals_(std::move(goals)), aims_(aims), threads_(threads) {
    const int end = last_link_of(goals_);
    for (const int link : aims ? links_that_may_be_aimed(chain, end) : std::vector<int>{}) densities_[link];
    for (const int link : links_that_may_split(chain, end, aims)) {
      const std::optional<SplitLink>& split = chain.links[link].split;
      copies_[link] = link > end ? 1 : split ? split->copies : 1;
      if (link <= end) studied_.push_back(link);
    }
  }

  // Returns false if too few rays have reached the goals to learn anything.
  bool learn(double budget, double rays_of_run) {
    for (std::size_t sources = kFirstSources; sources <= (aims_ ? kLastSources : kLastSources / 16);
         sources *= 2) {
      if (densities_.empty() && studied_.empty()) return true;
      const double work_for_each_ray =
          learn_from_trial({rays_, static_cast<std::uint64_t>((budget - spent_) / 3), sources});
      const bool pays = gain_from_boxes_ > kGainThatPays;
      const double share_of_run = (pays ? kShareIfItPays : kShareOfRun) * rays_of_run * work_for_each_ray;
      budget = std::max(budget, std::min(share_of_run, pays ? kMostWorkIfItPays : kMostWork));
      if (spent_ > 0.8 * budget) break;
    }
    return has_learned_;
  }

  double work_spent() const { return spent_; }

  Learned result() const {
    Learned learned{.gain_from_boxes = gain_from_boxes_};
    for (const Instance& instance : chain_.instances) learned.components.push_back({instance.name});
    for (const auto& [link, copies] : copies_) learned.components[link].copies = std::round(copies);
    for (const auto& [link, density] : densities_) {
      if (density.gain() > kLeastGain) learned.components[link].boxes = density.boxes();
    }
    return learned;
  }

 private:
  double learn_from_trial(const TrialSize& size) {
    // A split's share of the variance shows with two copies, and more than this many would waste the trial.
    constexpr double kMostStudied = 30;
    std::map<int, double> copies;
    for (const auto& [link, wanted] : copies_) copies[link] = std::round(wanted);
    for (const int link : studied_) copies[link] = std::clamp(copies[link], 2.0, kMostStudied);
    set_splits(chain_, copies);
    std::erase_if(studied_, [&](int link) { return !chain_.links[link].split; });
    int number = 0;
    for (const auto& [link, density] : densities_) aim_link(chain_, link, number++, density.boxes());

    std::vector<Goal> goals = goals_;
    if (nearer_goal_) goals.push_back(*nearer_goal_);
    const Trial trial = run_trial(chain_, goals, size, threads_);
    rays_ += trial.rays;
    spent_ += static_cast<double>(trial.work + trial.work_of_hits);
    std::size_t sources = 0;
    for (std::size_t goal = 0; goal < goals_.size(); ++goal)
      sources = std::max(sources, trial.sources_at(goal));
    const bool is_telling = sources >= kFewestSources;
    std::vector<Scores> scores = scores_in(trial, goals_, aims_);
    if (is_telling) update_splits(best_split_factors(chain_, studied_, trial, scores), sources);
    if (nearer_goal_ && sources < kFirstSources && !trial.hits.back().empty())
      scores.emplace_back(*nearer_goal_, trial.hits.back(), aims_);
    for (auto& [link, density] : densities_) density.learn(chain_, link, trial, scores);
    if (aims_) gain_from_boxes_ = gain_from_boxes(scores);
    has_learned_ = has_learned_ || is_telling || nearer_goal_;
    nearer_goal_ = aims_ && sources < kFirstSources ? nearer_goal_after(trial) : std::nullopt;
    return static_cast<double>(trial.work) / static_cast<double>(trial.rays);
  }

  // Returns the last link before the goals that some hundreds of source rays have left.
  std::optional<Goal> nearer_goal_after(const Trial& trial) const {
    constexpr std::uint64_t kLeastSources = 200;
    for (int link = last_link_of(goals_); link > 1; --link) {
      const std::uint64_t sources = trial.traffic[link].entered / chain_.links[link].lineages;
      if (sources >= kLeastSources)
        return sources < trial.rays / 10 ? std::optional(Goal{link - 1, nullptr, Goal::Hits::kLeaving})
                                         : std::nullopt;
    }
    return std::nullopt;
  }

  // The factors are geometric means over the trials, which count by their source rays. The file's own factors
  // count as a small trial. A split that many rays have shown to be useless is not tried again.
  void update_splits(const std::vector<double>& factors, std::size_t sources) {
    constexpr double kSourcesToBeSure = 600;
    evidence_ = (aims_ ? kOlderTrialsShare : 1) * evidence_ + static_cast<double>(sources);
    for (std::size_t k = 0; k < factors.size(); ++k) {
      double& copies = copies_[studied_[k]];
      copies *= std::pow(factors[k] / copies, static_cast<double>(sources) / evidence_);
    }
    if (evidence_ >= kSourcesToBeSure)
      std::erase_if(studied_, [&](int link) { return std::round(copies_[link]) == 1; });
  }

  Chain& chain_;
  std::vector<Goal> goals_;
  std::optional<Goal> nearer_goal_;
  bool aims_;
  int threads_;
  std::map<int, Density> densities_;  // The keys of both are links.
  std::map<int, double> copies_;
  std::vector<int> studied_;  // These splits are still being learned.
  double evidence_ = 30;      // The factors rest on so many source rays.
  std::uint64_t rays_ = 0;
  double spent_ = 0, gain_from_boxes_ = 1;
  bool has_learned_ = false;
};

// Leaves out whatever this chain's own rules forbid.
void apply(const Learned& learned, Chain& chain, int end) {
  for (Link& link : chain.links) link.aim.reset();
  int number = 0;
  for (const int link : links_that_may_be_aimed(chain, end)) {
    const Boxes& boxes = learned.components[link].boxes;
    if (!boxes.sides.empty()) aim_link(chain, link, number++, boxes);
  }
  std::map<int, double> copies;
  for (int i = chain.last_nonlinear_link() + 1; i < chain.size(); ++i) {
    if (const std::optional<double>& learned_copies = learned.components[i].copies)
      copies[i] = *learned_copies;
  }
  set_splits(chain, copies);
}

// The typical weights change with the parameters, so this is not among what other runs reuse.
void add_roulette(Chain& chain, const std::vector<Goal>& goals, double work_of_learning) {
  constexpr double kShareOfTypicalWeight = 0.15, kLinksForEachUnitOfWork = 0.015;
  constexpr double kMostLinks = 5e6;  // This study runs on one thread.
  const auto region_of = [&](int tally, int bin) {
    for (const Goal& goal : goals) {
      if (goal.layout != nullptr && goal.layout->tally == tally) return region_in(*goal.layout, bin);
    }
    return 0;
  };
  settle_roulette(
      chain, kShareOfTypicalWeight,
      {static_cast<std::uint64_t>(std::min(kLinksForEachUnitOfWork * work_of_learning, kMostLinks)),
       region_of});
}

// These give a chain the file's splits back.
Learned plain_choices_of(const Chain& chain) {
  Learned plain;
  for (int i = 0; i < chain.size(); ++i)
    plain.components.push_back(
        {chain.instances[i].name, chain.links[i].split ? chain.links[i].split->copies : 1});
  return plain;
}

}  // namespace

std::vector<Goal> goals_named(const Chain& chain, const std::vector<std::string>& monitors) {
  std::vector<Goal> goals;
  for (const std::string& name : monitors) {
    const std::size_t before = goals.size();
    std::vector<std::string> names;
    for (int i = 0; i < chain.size(); ++i) {
      for (const MonitorLayout& layout : chain.plan.monitors) {
        if (std::ranges::count(chain.links[i].tallies, layout.tally) == 0) continue;
        names.push_back(layout.name);
        if (layout.name != name && chain.instances[i].name != name) continue;
        const bool is_compiled = chain.instances[i].type->compiled != nullptr;
        goals.push_back(is_compiled ? Goal{i, nullptr, Goal::Hits::kScattered} : Goal{i, &layout});
      }
    }
    if (goals.size() == before) {
      throw InputError(fmt::format("--aim: the instrument has no monitor '{}'; `psim check` lists them.{}",
                                   name, did_you_mean(name, names)));
    }
  }
  return goals;
}

Learned aim_at(Chain& chain, const std::vector<std::string>& monitors, double rays, const Learned* known,
               int threads) {
  const std::vector<Goal> goals = goals_named(chain, monitors);
  const int end = last_link_of(goals);
  Learned plain = plain_choices_of(chain);
  if (known != nullptr && std::ranges::equal(known->components, chain.instances, {},
                                             &Learned::Component::name, &Instance::name)) {
    apply(*known, chain, end);
    const Trial trial =
        run_trial(chain, goals, {0, static_cast<std::uint64_t>(kLeastWork / 10), 300}, threads);
    const double gain = gain_from_boxes(scores_in(trial, goals, true));
    const double work = rays * static_cast<double>(trial.work) / static_cast<double>(trial.rays);
    const bool repays_learning = work > kWorkThatRepays;
    if (gain > (repays_learning ? known->gain_from_boxes / kToleratedLoss : 0.5)) return *known;
    apply(plain, chain, end);
    if (!repays_learning) return plain;
  }
  Learner learner(chain, goals, true, threads);
  const bool has_learned = learner.learn(kLeastWork, rays);
  if (!has_learned)
    warn({}, "--aim: too few rays reach the monitor to learn from, so the rays are not aimed.");
  Learned learned = has_learned ? learner.result() : plain;
  apply(learned, chain, end);
  if (!has_learned) return learned;
  add_roulette(chain, goals, learner.work_spent());
  for (const Link& link : chain.links) learned.roulette_weights.push_back(link.roulette_weight);
  return learned;
}

void aim_as_before(Chain& chain, const std::vector<std::string>& monitors, const Learned& learned) {
  apply(learned, chain, last_link_of(goals_named(chain, monitors)));
  chain.plays_roulette = !learned.roulette_weights.empty();
  for (int i = 0; i < std::ssize(learned.roulette_weights); ++i)
    chain.links[i].roulette_weight = learned.roulette_weights[i];
}

bool is_worth_aiming(const Chain& chain, int threads) {
  const std::vector<Traffic> traffic = survey_traffic(chain, threads);
  double work = 0;
  for (int i = 0; i < chain.size(); ++i) work += static_cast<double>(work_of(chain.links[i], traffic[i]));
  const double rays = static_cast<double>(traffic[0].entered) / static_cast<double>(chain.links[0].lineages);
  return work * static_cast<double>(chain.ncount) > kWorkThatRepays * rays;
}

void split_for_least_work(Chain& chain, int threads) {
  const auto is_on = [&](const Link& link) { return !link.tallies.empty() && !link.switched_off(); };
  const auto last = std::find_if(chain.links.rbegin(), chain.links.rend(), is_on);
  if (last == chain.links.rend()) return;
  const Goal goal = goals_named(chain, {chain.instances[chain.links.rend() - last - 1].name}).front();
  const Learned plain = plain_choices_of(chain);
  Learner learner(chain, {goal}, false, threads);
  const bool has_learned = learner.learn(kWorkForSplits, 0);
  apply(has_learned ? learner.result() : plain, chain, goal.link);
}

}  // namespace psim::aim
