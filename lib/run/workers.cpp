#include "lib/run/workers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lib/cpu/engine.hpp"

namespace psim {
namespace {

Sharing sharing_of(const std::string& things, const Ranks& ranks) {
  const std::string answer = ranks.confer(things, [](const std::vector<std::string>& all) {
    std::map<std::string, int> sharers;
    std::vector<Sharing> places(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) places[i].place = sharers[all[i]]++;
    for (std::size_t i = 0; i < all.size(); ++i) places[i].sharers = sharers[all[i]];
    return bytes_of<Sharing>(std::span(places));
  });
  return values_in<Sharing>(answer).at(ranks.index());
}

// None if the CPU is to trace.
std::vector<std::string> usable_cards(const RunOptions& options) {
  if (options.backend == Backend::kCpu) return {};
  if (const std::string reason = gpu::unavailable_reason(); !reason.empty()) {
    if (options.backend == Backend::kAuto && options.gpus.empty()) return {};
    throw InputError(fmt::format("a GPU was asked for, but {}. Use --backend cpu.", reason));
  }
  std::vector<std::string> cards = gpu::visible_cards();
  for (const int ordinal : options.gpus) {
    if (ordinal < std::ssize(cards)) continue;
    throw InputError(
        fmt::format("--gpus {}: the visible GPUs are numbered from 0 to {}.", ordinal, cards.size() - 1));
  }
  return cards;
}

}  // namespace

int Sharing::cores_of(int cores) const {
  return std::max(1, cores / sharers + (place < cores % sharers ? 1 : 0));
}

std::vector<int> Sharing::cards_of(int cards) const {
  std::vector<int> ordinals{place % cards};
  for (int next = place + sharers; next < cards; next += sharers) ordinals.push_back(next);
  return ordinals;
}

Workers::Workers(const RunOptions& options, const Ranks& ranks) {
  const std::vector<int> cores = cpu::available_cores();
  const Sharing of_cores = sharing_of(fmt::format("{} {}", host_name(), cores), ranks);
  threads_ = options.threads > 0 ? options.threads : of_cores.cores_of(static_cast<int>(cores.size()));

  std::vector<std::string> cards;
  ranks.together([&] { cards = usable_cards(options); });
  const Sharing of_cards = sharing_of(fmt::format("{} {}", host_name(), fmt::join(cards, "")), ranks);
  if (cards.empty()) return;
  cards_.emplace(options.gpus.empty() ? of_cards.cards_of(static_cast<int>(cards.size())) : options.gpus);
}

Tracers Workers::tracers_for(const Job& job, const RunOptions& options, std::uint64_t rays) {
  if (cards_) return cards_->make_tracers(job, options, threads_);
  const std::uint64_t portions = 1 + (std::max<std::uint64_t>(rays, 1) - 1) / cpu::first_appetite(job.chain);
  return cpu::make_tracers(job, static_cast<int>(std::min<std::uint64_t>(threads_, portions)),
                           options.innerloop);
}

}  // namespace psim
