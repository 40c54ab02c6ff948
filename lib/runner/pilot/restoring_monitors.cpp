#include "lib/runner/pilot/restoring_monitors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lib/components/monitors/parameters.hpp"
#include "lib/engine/cpu/scheduler.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

bool is_flat_restoring_monitor(const Instance& instance) {
  const ParameterTypes& parameters = instance.type->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name.starts_with("restore_"))
      return std::get<double>(*instance.arguments[i].value) != 0 && instance.type->starts_at_z0;
  }
  return false;
}

struct RestoredRays {
  int all = 0, receding = 0;

  bool are_enough() const { return all >= 1000; }
};

}  // namespace

void warn_of_restoring_monitors(const Chain& chain) {
  constexpr std::uint64_t kBudget = 500'000;
  constexpr double kRounding = 1e-9;  // m
  if (!chain.mcstas_rules) return;
  std::map<int, RestoredRays> monitors;  // The key is the link.
  for (int i = 0; i < chain.size(); ++i) {
    const bool has_later_monitor = chain.tallies_before(i + 1) < std::ssize(chain.plan.tallies);
    if (has_later_monitor && !chain.links[i].switched_off() && !chain.links[i].in_group() &&
        is_flat_restoring_monitor(chain.instances[i]))
      monitors[i] = {};
  }
  if (monitors.empty()) return;

  Pilot pilot(chain);
  cpu::Scheduler<double> scheduler(pilot.job(), nullptr);
  scheduler.stepper.observer = [&](int link, const kernel::Ray<double>& ray, const kernel::Cell* /*cells*/,
                                   bool skipped) {
    const auto monitor = monitors.find(link);
    if (monitor == monitors.end() || skipped || !ray.alive()) return;
    ++monitor->second.all;
    if (ray.position.z * std::copysign(1, ray.velocity.z) > kRounding) ++monitor->second.receding;
  };
  try {
    pilot.explore(scheduler, kBudget, [&] {
      return std::ranges::all_of(monitors, [](const auto& one) { return one.second.are_enough(); });
    });
  } catch (const RunError&) {
    return;  // If the fault also lies among the run's own rays, the run will report it.
  }
  for (const auto& [link, rays] : monitors) {
    if (rays.receding * 1000.0 <= rays.all) continue;
    return warn(chain.instances[link].where,
                fmt::format("expect another result than {} {}'s, which in spite of {} absorbs the rays "
                            "that move away from this monitor: about {:.3g} % of them.",
                            names_of(chain.particle).program, names_of(chain.particle).version,
                            restore_parameter_of(chain.particle), 100.0 * rays.receding / rays.all));
  }
}

}  // namespace psim
