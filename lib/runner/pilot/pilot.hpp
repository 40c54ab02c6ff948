// Pilot runs are short runs that settle what the file leaves to psim. They always use the same rays, on the
// CPU and in double precision. So their decisions depend on neither the seed nor the machine, and on the
// ncount only through scripts that read it.
#pragma once

#include <functional>
#include <vector>

#include "lib/engine/worker.hpp"

namespace psim {

namespace cpu {
template <class T>
class Scheduler;
}

// Sets automatic split factors and automatic monitor limits, where there are any.
void settle_automatic_values(Chain& chain, int threads);

// Counts the rays at each link, from which the cuts are chosen.
std::vector<Traffic> survey_traffic(const Chain& chain, int threads);

// A pilot's search stops once rays have entered components so many times.
inline constexpr std::uint64_t kSearchBudget = 20'000'000;

kernel::RandomKey pilot_key();

// Traces the rays, and all their copies, to their ends.
void trace_all(cpu::Scheduler<double>& scheduler, RayRange rays);

class Pilot {
 public:
  explicit Pilot(const Chain& chain, bool takes_rays_back = true);

  // Doubles the number of rays until there are `enough`, or the budget is spent.
  void explore(int threads, std::uint64_t budget, const std::function<bool()>& enough);
  // Does the same on the caller's scheduler, which must be made for job().
  void explore(cpu::Scheduler<double>& scheduler, std::uint64_t budget, const std::function<bool()>& enough);

  const Job& job() const { return job_; }
  std::uint64_t rays() const { return rays_; }
  // The bins stay empty, since large monitors would take longer to read than a pilot takes to run.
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
