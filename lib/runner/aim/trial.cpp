#include "lib/runner/aim/trial.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <tuple>

#include "lib/base/message_scope.hpp"
#include "lib/engine/cpu/engine.hpp"
#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim::aim {
namespace {

constexpr std::size_t kMostHits = 300'000;

// This traces portions of a trial on one thread.
class PortionTracer {
 public:
  PortionTracer(const Job& job, const std::vector<Goal>& goals)
      : chain_(job.chain), goals_(goals), scheduler_(job, nullptr) {
    const auto aimed =
        std::ranges::find_if(chain_.links, [](const Link& link) { return link.aim.has_value(); });
    if (aimed != chain_.links.end() && aimed->lineages == 1) aim_ = aimed->aim;
    for (const Link& link : chain_.links) link_work_.push_back(work_of(link, {.entered = 1}));
    scheduler_.recorder.on_hit = [this](int tally, int bin, std::uint64_t source, kernel::U32 lineage,
                                        double weight) {
      for (std::size_t i = 0; i < goals_.size(); ++i) {
        if (goals_[i].layout != nullptr && goals_[i].layout->tally == tally)
          add_hit(i, {source, lineage, bin, weight});
      }
    };
    scheduler_.stepper.batch_observer = [this](int link, const cpu::Batch<double>& batch) {
      observe(link, batch);
    };
  }

  Trial trace(RayRange rays, bool weighs_boxes) {
    portion_ = {.rays = rays.count, .hits = std::vector<std::vector<Hit>>(goals_.size())};
    first_ray_ = rays.first;
    ray_work_.assign(aim_ && weighs_boxes ? rays.count : 0, 0);
    trace_all(scheduler_, rays);
    scheduler_.recorder.close_rays();
    portion_.traffic =
        std::exchange(scheduler_.recorder.tallies.traffic, std::vector<Traffic>(chain_.size()));
    for (std::vector<Hit>& hits : portion_.hits)
      std::ranges::sort(
          hits, {}, [](const Hit& hit) { return std::tie(hit.source, hit.lineage, hit.bin, hit.weight); });
    const auto context = trial_context(chain_);
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) find_factors(goals_[goal], portion_.hits[goal]);
    if (!ray_work_.empty()) portion_.boxes.resize(aim_->weight_factors.size);
    for (std::size_t i = 0; i < ray_work_.size(); ++i) {
      BoxWork& box = portion_.boxes[aim_->box_of(rays.first + i, 0, context)];
      box = {box.rays + 1, box.work + ray_work_[i]};
    }
    return std::move(portion_);
  }

 private:
  void add_hit(std::size_t goal, const Hit& hit) {
    if (hit.weight != 0 && std::isfinite(hit.weight)) portion_.hits[goal].push_back(hit);
  }

  void find_factors(const Goal& goal, std::vector<Hit>& hits) const {
    const auto context = trial_context(chain_);
    for (Hit& hit : hits) hit.factor = 1;
    for (const Link& link : std::span(chain_.links).first(goal.link + 1)) {
      for (std::size_t i = 0, box = 0; i < hits.size() && link.aim; ++i) {
        if (i == 0 || link.lineages > 1 || hits[i].source != hits[i - 1].source)
          box = link.aim->box_of(hits[i].source, static_cast<kernel::U32>(hits[i].lineage % link.lineages),
                                 context);
        hits[i].factor *= link.aim->weight_factors.in(context)[box];
      }
    }
    for (Hit& hit : hits) hit.weight = goal.hits == Goal::Hits::kLeaving ? hit.factor : hit.weight;
  }

  void observe(int link, const cpu::Batch<double>& batch) {
    const auto for_each_ray = [&](const auto& visit) {
      for (int i = 0; i < batch.size; ++i) {
        if (cpu::lane(batch.pack_of(i).fate, cpu::Batch<double>::lane_of(i)) != cpu::kVacant) visit(i);
      }
    };
    const std::uint64_t work = link_work_[link];
    if (!ray_work_.empty() && work > 0)
      for_each_ray([&](int i) { ray_work_[batch.stream_of(i).source - first_ray_] += work; });
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      if (goals_[goal].link != link || goals_[goal].layout != nullptr) continue;
      for_each_ray([&](int i) {
        const kernel::Ray<double> ray = batch.get(i);
        if (goals_[goal].hits == Goal::Hits::kScattered ? ray.scattered != 0 : ray.alive())
          add_hit(goal, {ray.stream.source, ray.stream.lineage, 0, ray.weight});
      });
    }
  }

  const Chain& chain_;
  const std::vector<Goal>& goals_;
  cpu::Scheduler<double> scheduler_;
  std::optional<kernel::BoxChoice<double>> aim_;
  std::vector<std::uint64_t> link_work_, ray_work_;
  std::uint64_t first_ray_ = 0;
  Trial portion_;
};

void include(Trial& trial, const Trial& portion, const Chain& chain) {
  trial.rays += portion.rays;
  for (int i = 0; i < chain.size(); ++i) {
    trial.traffic[i].include(portion.traffic[i]);
    trial.work += work_of(chain.links[i], portion.traffic[i]);
  }
  constexpr std::uint64_t kHitWork = 100;  // Learning from a hit costs this.
  for (std::size_t i = 0; i < trial.hits.size(); ++i) {
    trial.hits[i].insert(trial.hits[i].end(), portion.hits[i].begin(), portion.hits[i].end());
    trial.work_of_hits += kHitWork * portion.hits[i].size();
  }
  trial.boxes.resize(std::max(trial.boxes.size(), portion.boxes.size()));
  for (std::size_t i = 0; i < portion.boxes.size(); ++i)
    trial.boxes[i] = {trial.boxes[i].rays + portion.boxes[i].rays,
                      trial.boxes[i].work + portion.boxes[i].work};
}

std::uint64_t work_of_entering(const Link& link) {
  constexpr std::uint64_t kCopyWork = 3, kAimWork = 3;
  return (link.split ? kCopyWork : 0) + (link.aim ? kAimWork : 0) + (link.asks_each_ray() ? 1 : 0);
}

std::uint64_t work_of_running(const Link& link) {
  constexpr std::uint64_t kSourceWork = 6, kScriptWork = 2, kWorkWithoutPacks = 30;
  if (link.switched_off()) return 0;
  const unsigned traits = link.kernel.traits;
  const auto own = (traits & kernel::kMasked) == 0 && !link.is_inert()
                       ? kWorkWithoutPacks
                       : static_cast<std::uint64_t>(cost_of(link));
  return own + ((traits & kernel::kSetsWeight) != 0 ? kSourceWork : 0) + (link.extend ? kScriptWork : 0);
}

}  // namespace

std::uint64_t work_of(const Link& link, const Traffic& traffic) {
  return traffic.entered * work_of_entering(link) +
         (traffic.entered - traffic.skipped) * work_of_running(link);
}

std::size_t Trial::sources_at(std::size_t goal) const {
  std::size_t sources = 0;
  for (std::size_t i = 0; i < hits[goal].size(); ++i)
    sources += i == 0 || hits[goal][i].source != hits[goal][i - 1].source ? 1 : 0;
  return sources;
}

kernel::Surroundings<double> trial_context(const Chain& chain) {
  return {.key = pilot_key(),
          .numbers = chain.pools.numbers<double>().data(),
          .integers = chain.pools.integers().data()};
}

Trial run_trial(const Chain& chain, const std::vector<Goal>& goals, const TrialSize& size, int threads) {
  constexpr std::uint64_t kMostRaysWeighed = 1 << 17, kLargestPortion = 1 << 13;
  constexpr std::uint64_t kWorkOfPortion = 100'000;  // A core does this in about half a millisecond.
  const Pilot pilot(chain);
  std::vector<std::unique_ptr<PortionTracer>> tracers(threads);
  Trial trial{.traffic = std::vector<Traffic>(chain.size()),
              .hits = std::vector<std::vector<Hit>>(goals.size())};
  const auto is_enough = [&] {
    std::size_t fewest = size.sources, hits = 0;
    for (std::size_t goal = 0; goal < goals.size(); ++goal) {
      fewest = std::min(fewest, trial.sources_at(goal));
      hits += trial.hits[goal].size();
    }
    return fewest == size.sources || hits >= kMostHits || trial.work + trial.work_of_hits >= size.work ||
           (trial.rays > 0 && trial.work == 0);
  };
  while (!is_enough()) {
    const std::uint64_t step = std::max(cpu::first_rays_wanted(chain), trial.rays / 3);
    const std::uint64_t portion_rays =
        trial.work == 0
            ? kLargestPortion
            : std::clamp<std::uint64_t>(kWorkOfPortion * trial.rays / trial.work, 1, kLargestPortion);
    std::vector<Trial> portions((step + portion_rays - 1) / portion_rays);
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::unique_ptr<PortionTracer>& tracer) {
      for (std::size_t i = next++; i < portions.size(); i = next++) {
        if (!tracer) tracer = std::make_unique<PortionTracer>(pilot.job(), goals);
        const std::uint64_t before = trial.rays + i * portion_rays;
        portions[i] =
            tracer->trace({size.first_ray + before, std::min(portion_rays, step - i * portion_rays)},
                          before < kMostRaysWeighed);
      }
    };
    std::vector<std::future<void>> others;
    for (std::size_t i = 1; i < std::min(tracers.size(), portions.size() / 2); ++i)
      others.push_back(start_thread([&, i] { work(tracers[i]); }));
    work(tracers[0]);
    for (std::future<void>& other : others) other.get();
    for (const Trial& portion : portions) include(trial, portion, chain);
  }
  return trial;
}

}  // namespace psim::aim
