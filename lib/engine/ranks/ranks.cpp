#include "lib/engine/ranks/ranks.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>
#include <set>

#include "lib/base/error.hpp"
#include "lib/base/sha256.hpp"

namespace psim {
namespace {

template <class Error>
struct SharedError : Error, CollectiveError {
  explicit SharedError(const std::string& message) : Error(message) {}
};

constexpr const char* kSeparateRuns = "For separate runs, give each task its own --shard, or add --no-mpi.";

constexpr char kInputErrorMark = 'I', kRunErrorMark = 'R';

// Returns an empty text if the step succeeds, and otherwise a mark, the host, a line break and the message.
std::string failure_of(const std::function<void()>& step) {
  const auto report = [](char mark, std::string_view message) {
    return fmt::format("{}{}\n{}", mark, host_name(), message);
  };
  try {
    step();
    return "";
  } catch (const InputError& error) {
    return report(kInputErrorMark, error.what());
  } catch (const std::bad_alloc&) {
    return report(kRunErrorMark, "out of memory. Use fewer bins, or fewer ranks on each node.");
  } catch (const std::exception& error) {
    return report(kRunErrorMark, error.what());
  }
}

// Returns the mark and the message of the lowest rank that failed.
std::string first_failure(const std::vector<std::string>& failures) {
  const auto first = std::ranges::find_if(failures, [](const std::string& text) { return !text.empty(); });
  if (first == failures.end()) return "";
  const std::size_t host_end = first->find('\n');
  const std::string place =
      first == failures.begin()
          ? ""
          : fmt::format("rank {} on {}: ", first - failures.begin(), first->substr(1, host_end - 1));
  return first->front() + place + first->substr(host_end + 1);
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void Ranks::join_launched_ranks(const LaunchOptions& launch_options) {
  const Launch launch = Launch::of_this_process();
  if (!launch.may_have_other_ranks() || !launch_options.mpi.value_or(!mpi_is_switched_off())) return;
  const bool may_be_alone = !launch_options.part.empty() && !launch_options.mpi;
  // A task can start MPI only once, and its script may go through many shards.
  if (may_be_alone && launch.is_behind_script) return;

  if (launch.offers_mpi && !launch.lacks_terminal) network_ = Network::connect();
  if (size() > 1) {
    const auto all_differ = [](const std::vector<std::string>& parts) {
      const std::set distinct(parts.begin(), parts.end());
      return bytes_of(distinct.size() == parts.size() && !distinct.contains("") ? 1 : 0);
    };
    if (value_in<int>(gather_and_broadcast(may_be_alone ? launch_options.part : "", all_differ)) != 0)
      network_.reset();
    return;
  }
  if (launch.tasks <= 1 || may_be_alone) return;
  const char* advice =
      !launch.offers_mpi      ? "Start them with mpirun or `srun --mpi=pmix`, or start one task."
      : launch.lacks_terminal ? "Under `srun --pty`, only task 0 runs psim."
      : network_ ? "MPI does not connect them: use the launcher of the MPI that psim was built with."
                 : "This psim was built without MPI: start one task.";
  throw InputError(fmt::format("started as one of several tasks, which would all trace the same rays. {} {}",
                               advice, kSeparateRuns));
}

std::string Ranks::broadcast(std::string bytes) const {
  if (size() > 1) network_->broadcast(bytes);
  return bytes;
}

std::string Ranks::gather_and_broadcast(
    const std::string& own, const std::function<std::string(const std::vector<std::string>&)>& answer) const {
  const std::vector<std::string> all = size() > 1 ? network_->gather(own) : std::vector{own};
  return broadcast(is_root() ? answer(all) : "");
}

void Ranks::together(const std::function<void()>& step) const {
  if (size() == 1) return step();
  const std::string failure = gather_and_broadcast(failure_of(step), first_failure);
  if (failure.empty()) return;
  if (failure.front() == kInputErrorMark) throw SharedError<InputError>(failure.substr(1));
  throw SharedError<RunError>(failure.substr(1));
}

bool Ranks::attempt(const std::function<void()>& step,
                    const std::function<void(const std::runtime_error&)>& handle) const {
  try {
    step();
    return true;
  } catch (const std::runtime_error& error) {
    if (size() > 1 && dynamic_cast<const CollectiveError*>(&error) == nullptr) throw;
    handle(error);
    return false;
  }
}

void Ranks::require_agreement(const std::vector<Fact>& facts) const {
  if (size() == 1) return;
  constexpr std::size_t kDigits = 16;
  std::string digests;
  for (const Fact& fact : facts) digests += sha256(fact.text).substr(0, kDigits);
  const std::string objection =
      gather_and_broadcast(digests + host_name(), [&](const std::vector<std::string>& all) {
        for (std::size_t i = 0; i < facts.size(); ++i) {
          for (std::size_t rank = 1; rank < all.size(); ++rank) {
            if (all[rank].substr(i * kDigits, kDigits) == digests.substr(i * kDigits, kDigits)) continue;
            return fmt::format(
                "rank {} on {} has {} than rank 0. All ranks need the same command and files. {}", rank,
                all[rank].substr(std::min(digests.size(), all[rank].size())), facts[i].what, kSeparateRuns);
          }
        }
        return std::string();
      });
  if (!objection.empty()) throw SharedError<InputError>(objection);
}

}  // namespace psim
