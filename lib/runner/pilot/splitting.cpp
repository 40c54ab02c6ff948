#include "lib/runner/pilot/splitting.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/runner/pilot/pilot.hpp"

namespace psim {

void replace_absorbed_rays(Chain& chain, int threads) {
  constexpr std::uint64_t kArrivalsForFactor = 400;  // So many rays give the factor to 5 %.
  // While a split is being settled, later ones would only cost time.
  std::vector<std::pair<int, double>> splits;
  double room = kMaxLineages;
  for (int i = 0; i < chain.size(); ++i) {
    if (!chain.links[i].split) continue;
    splits.emplace_back(i, std::exchange(chain.links[i].split->copies, 1));
    if (!chain.links[i].split->automatic) room /= splits.back().second;
  }
  for (const auto& [index, copies] : splits) {
    SplitLink& split = *chain.links[index].split;
    if (split.automatic) {
      apply_splits(chain);
      Pilot pilot(chain);
      const auto entered = [&](int link) { return pilot.sums().traffic[link].entered; };
      pilot.explore(threads, kSearchBudget, [&, link = index] {
        return entered(link) >= kArrivalsForFactor && entered(0) >= kRaysPerBlock;
      });
      const double factor =
          static_cast<double>(pilot.rays()) / std::max(1.0, static_cast<double>(entered(index)));
      split.copies = std::clamp(factor, 1.0, std::min(kLargestSplitFactor, std::floor(room)));
      room /= std::ceil(split.copies);
    } else {
      split.copies = copies;
    }
  }
  apply_splits(chain);
}

}  // namespace psim
