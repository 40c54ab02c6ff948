#include "lib/runner/beam/policy.hpp"

#include <utility>

namespace psim::beam {

Policy::Seen Policy::seen_in(const Simulation& simulation) {
  const RunOptions& options = simulation.options();
  return {fingerprint_of(simulation.chain(), options), {options.seed, options.stream_point}};
}

void Policy::expect(const Simulation& simulation) {
  last_ = seen_in(simulation);
  is_last_expected_ = true;
}

void Policy::forget() {
  last_.reset();
  cut_ = 0;
}

// A GPU needs a kernel of its own for a beam. Unless more runs are expected, that is compiled only once some
// time has been lost without it.
bool Policy::pays_to_start(const CutYield& yield, Backend backend, std::uint64_t rays, bool is_expected) {
  constexpr double kLeastShare = 0.2, kLeastSeconds = 1e-3, kSecondsToCompileFor = 0.25;
  constexpr double kSecondsOfWorkOnGpu = 7e-12, kSecondsOfWorkOnCore = 1e-8;
  const bool is_gpu = backend == Backend::kGpu;
  const double seconds =
      yield.saved_work * static_cast<double>(rays) * (is_gpu ? kSecondsOfWorkOnGpu : kSecondsOfWorkOnCore);
  const bool pays = yield.saved_work > kLeastShare * yield.whole_work && seconds >= kLeastSeconds;
  forgone_seconds_ = pays ? forgone_seconds_ + seconds : 0;
  if (!pays || !is_gpu) return pays;
  return has_compiled_ = has_compiled_ || is_expected || forgone_seconds_ >= kSecondsToCompileFor;
}

Policy::Decision Policy::decide(Simulation& simulation, Backend backend, std::uint64_t rays,
                                bool has_events) {
  const Seen now = seen_in(simulation);
  const std::optional<Seen> last = std::exchange(last_, now);
  const bool is_expected = std::exchange(is_last_expected_, false);
  const auto common_with = [&](const std::optional<Seen>& other) {
    return other && other->stream == now.stream ? links_in_common(other->fingerprint, now.fingerprint) : 0;
  };
  const int common = common_with(last);
  if (cut_ == 0 && common == 0) return {};

  const std::vector<bool> is_possible = possible_cuts(simulation.chain(), simulation.plan_for(backend));
  const std::vector<CutYield> yields = yields_of_cuts(simulation);
  int best = 0;
  for (int cut = 1; cut <= common && cut < std::ssize(yields); ++cut) {
    if (is_possible[cut] && (best == 0 || yields[cut].saved_work >= yields[best].saved_work)) best = cut;
  }
  const bool has_place = cut_ > 0 && kept_->fingerprint.shared == now.fingerprint.shared &&
                         kept_->fingerprint.links.size() == yields.size() && is_possible[cut_];
  if (has_place && common_with(kept_) >= cut_ && kept_on_ == std::pair(backend, has_events)) {
    // A later cut must first have been worth the two full runs that going there and back would take.
    forgone_work_ = best > cut_ ? forgone_work_ + yields[best].saved_work - yields[cut_].saved_work : 0;
    was_reused_ = true;
    if (forgone_work_ <= 2 * yields[cut_].saved_work) return {cut_, false, yields[cut_].bytes};
    cut_ = best;
  } else if (!(has_place && was_reused_) || is_expected) {
    // A cut that has served is kept when the rays or the head change, as at each row of a grid.
    cut_ = best > 0 && pays_to_start(yields[best], backend, rays, is_expected) ? best : 0;
  }
  kept_ = now;
  kept_on_ = {backend, has_events};
  was_reused_ = false;
  forgone_work_ = 0;
  return {cut_, true, yields[cut_].bytes};
}

}  // namespace psim::beam
