#include "lib/runner/pilot/survey_cache.hpp"

#include <fmt/core.h>

#include "lib/runner/pilot/pilot.hpp"

namespace psim {

std::vector<Traffic> SurveyCache::traffic_of(const Chain& chain, int threads) {
  constexpr std::uint64_t kMostRaysOfShortRun = 100'000'000;
  std::string components;
  for (int i = 0; i < chain.size(); ++i) {
    components += fmt::format("{} {} {} {} {} {}\n", chain.instances[i].name, chain.instances[i].type->name,
                              chain.links[i].switched_off(), chain.links[i].asks_each_ray(),
                              chain.links[i].aim.has_value(), chain.links[i].split.has_value());
  }
  std::unique_lock lock(mutex_);
  if (components == components_ && chain.ncount <= kMostRaysOfShortRun) return traffic_;
  lock.unlock();
  const std::vector<Traffic> traffic = survey_traffic(chain, threads);
  lock.lock();
  components_ = components;
  return traffic_ = traffic;
}

}  // namespace psim
