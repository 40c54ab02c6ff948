#include "lib/runner/losses.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace psim {

void warn_of_faults(const Chain& chain, const std::vector<Traffic>& traffic, bool can_be_retraced) {
  for (int i = 0; i < chain.size(); ++i) {
    const auto report = [&](kernel::Fate kind, const char* what) {
      const Faults& faults = traffic[i].faults[kind];
      if (faults.rays == 0) return;
      const std::string hint = fmt::format(" `--trace-ray {}` shows one.", faults.first_source);
      warn(chain.instances[i].where,
           fmt::format("{} rays {}{}", faults.rays, what, can_be_retraced ? hint : ""));
    };
    report(kernel::kNotANumber, "were lost to a NaN or an infinity.");
    report(kernel::kLoopLimit, "were lost to a loop limit.");
  }
}

void warn_of_narrow_limits(const Chain& chain, const std::vector<MonitorResult>& monitors) {
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    const auto is_default = [&](int range) { return chain.plan.default_ranges.contains(range); };
    if (std::ranges::all_of(link.ranges, is_default)) continue;
    for (const MonitorResult& monitor : monitors) {
      const double outside = monitor.under + monitor.over;
      const double share = outside / (outside + monitor.total.w);
      if (std::ranges::count(link.tallies, monitor.layout.tally) > 0 && share > 0.01) {
        warn(chain.instances[i].where,
             fmt::format("{:.3g} % of the intensity fell outside the limits of '{}', some of which a pilot "
                         "run chose. Give them by hand.",
                         100 * share, monitor.layout.name));
      }
    }
  }
}

}  // namespace psim
