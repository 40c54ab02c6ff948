#include "lib/runner/hardware.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lib/engine/cpu/engine.hpp"
#include "lib/runner/card_choice.hpp"

namespace psim {
namespace {

CoreShare core_share_of(const std::string& things, const Ranks& ranks) {
  const std::string answer = ranks.gather_and_broadcast(things, [](const std::vector<std::string>& all) {
    std::map<std::string, int> sharers;
    std::vector<CoreShare> places(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) places[i].place = sharers[all[i]]++;
    for (std::size_t i = 0; i < all.size(); ++i) places[i].sharers = sharers[all[i]];
    return bytes_of<CoreShare>(std::span(places));
  });
  return values_in<CoreShare>(answer).at(ranks.index());
}

}  // namespace

int CoreShare::cores_of(int cores) const {
  return std::max(1, cores / sharers + (place < cores % sharers ? 1 : 0));
}

Hardware::Hardware(const RunOptions& options, const Ranks& ranks)
    : asked_backend_(options.backend), asked_gpus_(options.gpus) {
  const std::optional<std::vector<int>> ordinals = choose_cards(options, ranks);
  const bool is_idle = ordinals && ordinals->empty();
  if (ordinals) backend_ = Backend::kGpu;
  if (ordinals && !is_idle) cards_.emplace(*ordinals);

  const std::vector<int> cores = cpu::available_cores();
  const CoreShare of_cores = core_share_of(fmt::format("{} {} {}", host_name(), cores, is_idle), ranks);
  cores_ = of_cores.cores_of(static_cast<int>(cores.size()));
}

WorkerList Hardware::workers_for(Backend backend, const Job& job, const RunOptions& options,
                                 std::uint64_t rays) {
  if (backend == Backend::kGpu)
    return cards_ ? cards_->make_workers(job, options, threads_for(options)) : WorkerList{};
  const std::uint64_t portions =
      1 + (std::max<std::uint64_t>(rays, 1) - 1) / cpu::first_rays_wanted(job.chain);
  return cpu::make_workers(job, static_cast<int>(std::min<std::uint64_t>(threads_for(options), portions)),
                           options.innerloop);
}

}  // namespace psim
