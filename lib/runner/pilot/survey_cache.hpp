#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "lib/chain/chain.hpp"

namespace psim {

// The survey of where rays die takes longer than a GPU needs for a short run, and only serves speed. So a
// short run takes the last survey of a chain with the same components, even if that had other parameters.
class SurveyCache {
 public:
  // Any thread may call this.
  std::vector<Traffic> traffic_of(const Chain& chain, int threads);

 private:
  std::mutex mutex_;
  std::string components_;
  std::vector<Traffic> traffic_;
};

}  // namespace psim
