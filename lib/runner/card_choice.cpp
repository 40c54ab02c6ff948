#include "lib/runner/card_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "lib/engine/gpu/visible_cards.hpp"

namespace psim {
namespace {

// Returns "NAME=value" for the first of these variables that names or counts a GPU, or "" if none does.
std::string gpu_variable(std::initializer_list<const char*> names) {
  for (const char* variable : names) {
    const char* text = std::getenv(variable);
    const std::string_view name = variable, value = text != nullptr ? text : "";
    const bool is_list = name.ends_with("_DEVICES") || name == "SLURM_JOB_GPUS" || name == "SLURM_STEP_GPUS";
    if (value.empty() || value.starts_with('-') || value == "NoDevFiles" || (value == "0" && !is_list))
      continue;
    return fmt::format("{}={}", name, value);
  }
  return "";
}

struct UsableCards {
  std::vector<int> ordinals;
  CardNames names;
  std::string warning;
};

// Returns the warning, if one is due, for a rank that has no usable card.
std::string do_without_gpu(const RunOptions& options, const std::string& cause, bool has_seen_gpu) {
  if (options.backend == Backend::kGpu || !options.gpus.empty())
    throw InputError(
        fmt::format("a GPU was asked for, but none can be used: {} Or use --backend cpu.", cause));
  const std::string allocation =
      gpu_variable({"SLURM_GPUS_ON_NODE", "SLURM_STEP_GPUS", "SLURM_SHARDS_ON_NODE"});
  if (!allocation.empty()) {
    throw InputError(fmt::format(
        "this job was given a GPU ({}), but none can be used: {} Or use --backend cpu.", allocation, cause));
  }
  // These variables may describe another node of the job, or come from a login profile.
  const std::string hint = gpu_variable(
      {"CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS", "SLURM_GPUS", "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_TASK"});
  if (!has_seen_gpu && hint.empty()) return "";
  return fmt::format("tracing on the CPU, since no GPU can be used{}: {} --backend cpu asks for the CPU.",
                     hint.empty() ? "" : " despite " + hint, cause);
}

UsableCards usable_cards(const RunOptions& options) {
  if (options.backend == Backend::kCpu) return {};
  std::vector<gpu::VisibleCard> cards;
  try {
    cards = gpu::visible_cards();
  } catch (const gpu::NoGpu& absence) {
    return {.warning = do_without_gpu(options, absence.what(), false)};
  } catch (const RunError& fault) {
    return {.warning = do_without_gpu(options, fault.what(), true)};
  }

  std::vector<int> all(cards.size());
  std::iota(all.begin(), all.end(), 0);
  UsableCards usable;
  std::string fault;
  for (const int ordinal : options.gpus.empty() ? all : options.gpus) {
    if (ordinal >= std::ssize(cards)) {
      throw InputError(
          fmt::format("--gpus {}: the visible GPUs are numbered from 0 to {}.", ordinal, cards.size() - 1));
    }
    if (cards[ordinal].fault.empty()) {
      usable.ordinals.push_back(ordinal);
      usable.names.push_back(host_name() + ' ' + cards[ordinal].identity);
    } else {
      fault = cards[ordinal].fault;
      if (!options.gpus.empty()) throw InputError(fmt::format("--gpus {}: {}", ordinal, fault));
    }
  }
  if (usable.ordinals.empty()) return {.warning = do_without_gpu(options, fault, true)};
  if (!fault.empty()) usable.warning = fault + " psim leaves it out, as --gpus can.";
  return usable;
}

// Only the root prints, so it passes on the first warning of any rank, once for all the runs of a suite.
std::string pass_on_warning(const std::vector<std::string>& warnings) {
  static std::atomic<bool> has_warned = false;
  const auto first = std::ranges::find_if(warnings, [](const auto& text) { return !text.empty(); });
  if (first != warnings.end() && !has_warned.exchange(true)) warn({}, *first);
  return "";
}

std::string assign_to_ranks(const std::vector<std::string>& requests) {
  std::vector<CardNames> wanted;
  wanted.reserve(requests.size());
  for (const std::string& request : requests)
    wanted.push_back(nlohmann::json::parse(request).get<CardNames>());
  const std::vector<CardNames> assigned = assign_cards(wanted);
  int idle = 0;
  for (std::size_t rank = 0; rank < wanted.size(); ++rank)
    idle += !wanted[rank].empty() && assigned[rank].empty() ? 1 : 0;
  if (idle > 0) {
    warn({},
         fmt::format(
             "a GPU serves one rank, which leaves {} of the {} ranks idle. Start one for each node or card.",
             idle, wanted.size()));
  }
  return nlohmann::json(assigned).dump();
}

}  // namespace

std::vector<CardNames> assign_cards(const std::vector<CardNames>& wanted) {
  std::map<std::string, std::vector<std::size_t>> claimants;
  for (std::size_t rank = 0; rank < wanted.size(); ++rank) {
    for (const std::string& card : wanted[rank]) claimants[card].push_back(rank);
  }
  std::vector<CardNames> assigned(wanted.size());
  for (const CardNames& cards : wanted) {
    for (const std::string& card : cards) {
      const auto claim = claimants.extract(card);
      if (claim.empty()) continue;
      const auto cards_of = [&](std::size_t rank) { return assigned[rank].size(); };
      assigned[*std::ranges::min_element(claim.mapped(), {}, cards_of)].push_back(card);
    }
  }
  return assigned;
}

std::optional<std::vector<int>> choose_cards(const RunOptions& options, const Ranks& ranks) {
  UsableCards usable;
  ranks.together([&] { usable = usable_cards(options); });
  if (!usable.warning.empty() && ranks.size() > 1)
    usable.warning = fmt::format("rank {} on {}: {}", ranks.index(), host_name(), usable.warning);
  ranks.gather_and_broadcast(usable.warning, pass_on_warning);
  const std::string assigned =
      ranks.gather_and_broadcast(nlohmann::json(usable.names).dump(), assign_to_ranks);
  if (usable.ordinals.empty()) return std::nullopt;

  const auto own = nlohmann::json::parse(assigned).at(ranks.index()).get<CardNames>();
  std::vector<int> ordinals;
  for (std::size_t i = 0; i < usable.names.size(); ++i) {
    if (std::ranges::count(own, usable.names[i]) > 0) ordinals.push_back(usable.ordinals[i]);
  }
  return ordinals;
}

}  // namespace psim
