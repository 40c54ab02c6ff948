// Short runs that settle what the file leaves to psim. They always use the same rays, on the CPU and in
// double precision, so that what they decide depends on neither seed nor machine, and on ncount only through
// scripts that do.
#pragma once

#include <functional>
#include <vector>

#include "lib/engine/worker.hpp"

namespace psim {

namespace cpu {
template <class T>
class Scheduler;
}

// Sets automatic split factors, automatic monitor limits and the weights for roulette, where there are any.
void settle_automatic_values(Chain& chain, const RunOptions& options, int threads);

// For choosing cuts.
std::vector<Traffic> survey_traffic(const Chain& chain, int threads);

// The most that a search may take, in rays entering components.
inline constexpr std::uint64_t kSearchBudget = 20'000'000;

class Pilot {
 public:
  explicit Pilot(const Chain& chain, bool takes_rays_back = true);

  // Doubles the number of rays until there are `enough`, or the budget is spent.
  void explore(int threads, std::uint64_t budget, const std::function<bool()>& enough);
  // The same on a scheduler of the caller's, made for job().
  void explore(cpu::Scheduler<double>& scheduler, std::uint64_t budget, const std::function<bool()>& enough);

  const Job& job() const { return job_; }
  std::uint64_t rays() const { return rays_; }
  const Tallies& sums() const { return tallies_.sums(); }

 private:
  void double_until(const std::function<void(RayRange)>& trace, std::uint64_t budget,
                    const std::function<bool()>& enough);

  std::vector<Section> sections_;
  SharedTallies tallies_;
  Job job_;
  std::uint64_t rays_ = 0;
};

}  // namespace psim
