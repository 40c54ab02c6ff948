#include "lib/runner/compiled_on_gpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/components/catalogue.hpp"
#include "lib/components/compiled/device_code.hpp"
#include "lib/engine/gpu/engine.hpp"
#include "lib/engine/worker_pool.hpp"
#include "lib/runner/pilot/pilot.hpp"

namespace psim {
namespace {

bool has_code(const Chain& chain, int link) {
  return chain.instances[link].type->compiled && (chain.links[link].kernel.traits & kernel::kInert) == 0;
}

// Returns why a link must stay on the CPU, whatever its code is like.
std::string reason_from_outputs(const Chain& chain, int link) {
  if (chain.magnet_cell >= 0 || chain.links[link].field)
    return "it is compiled, and rays may meet a magnetic field or their own gravity";
  for (const compiled::Output& output : chain.compiled->outputs) {
    if (output.component != chain.instances[link].number) continue;
    if (output.layout.event_list >= 0) return "its own code lists events";
    if (chain.plan.tallies[output.layout.tally].correlated)
      return "the error bars of its outputs come from groups of source rays";
  }
  return "";
}

Tallies trace_trial(Simulation& simulation, Hardware& hardware, Backend backend) {
  const Chain& chain = simulation.chain();
  const std::vector<Section> whole = one_section(chain);
  SharedTallies tallies(chain);
  const Job real = simulation.job_for(Backend::kGpu, tallies, nullptr);
  const Job job{.chain = chain,
                .sections = backend == Backend::kGpu ? real.sections : whole,
                .mode = backend == Backend::kGpu ? real.mode : Mode::kFused,
                .precision = real.precision,
                .key = pilot_key(),
                .count_traffic = real.count_traffic,
                .silent = true,
                .tallies = tallies,
                .reads_compiled = true};
  const WorkerList workers = hardware.workers_for(backend, job, simulation.options(), 1);
  WorkQueue queue({0, workers.empty() ? 0 : chain.compiled->surveyed_rays});
  WorkerPool(workers, queue).finish();
  return tallies.release();
}

// C leaves the order of a call's arguments open, so the two may use their random numbers differently.
std::optional<std::string> first_that_differs(const Chain& chain, const Tallies& on_gpu,
                                              const Tallies& on_cpu) {
  const std::vector<MonitorResult> ours = monitor_results(chain.plan, on_gpu, 1),
                                   theirs = monitor_results(chain.plan, on_cpu, 1);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Sums &a = ours[i].total, &b = theirs[i].total;
    if (!(std::abs(a.w - b.w) <= 5 * std::sqrt(a.w2 + b.w2))) return ours[i].layout.name;
  }
  return std::nullopt;
}

}  // namespace

void write_device_code(Chain& chain) {
  const compiled::Program& program = *chain.compiled;
  std::map<int, compiled::DeviceCode> by_class;
  for (int i = 0; i < chain.size(); ++i) {
    Link& link = chain.links[i];
    if (!has_code(chain, i) || !link.cpu_reason.empty()) continue;
    const int component = chain.instances[i].number;
    const compiled::Class& one = program.unit().class_of(component);
    std::string reason = reason_from_outputs(chain, i);
    if (reason.empty() && !by_class.contains(one.number)) {
      compiled::DeviceCode& code = by_class[one.number] =
          device_code_of(program, one, program.bytes_of(component));
      if (code.refusal.empty()) code.refusal = gpu::objection_to(code.source);
    }
    if (reason.empty()) reason = by_class[one.number].refusal;
    if (reason.empty()) {
      link.kernel.in_double.type = link.kernel.in_single.type = by_class[one.number].type;
      link.kernel.source = by_class[one.number].source;
    } else if (link.switched_off()) {
      link.kernel = arm_kernel();
    } else {
      link.cpu_reason = reason;
    }
  }
}

void try_on_gpu(Simulation& simulation, Hardware& hardware) {
  const Chain& chain = simulation.chain();
  std::vector<int> links(chain.size());
  std::iota(links.begin(), links.end(), 0);
  const auto is_on_gpu = [&](int link) {
    return has_code(chain, link) && chain.links[link].cpu_reason.empty() && !chain.links[link].switched_off();
  };
  // A component of kNoComponent stands for them all.
  const auto move_to_cpu = [&](int component, const std::string& reason) {
    const bool is_known = std::ranges::any_of(
        links, [&](int i) { return is_on_gpu(i) && chain.instances[i].number == component; });
    for (int i = 0; i < chain.size(); ++i) {
      if (is_on_gpu(i) &&
          (!is_known || chain.instances[i].type == chain.compiled->unit().class_of(component).type))
        simulation.move_to_cpu(i, reason);
    }
  };
  simulation.plan_for(Backend::kGpu);
  while (hardware.has_cards() && std::ranges::any_of(links, is_on_gpu)) {
    try {
      const Tallies on_gpu = trace_trial(simulation, hardware, Backend::kGpu);
      const auto monitor =
          first_that_differs(chain, on_gpu, trace_trial(simulation, hardware, Backend::kCpu));
      if (!monitor) return;
      move_to_cpu(
          compiled::kNoComponent,
          fmt::format("in a trial, '{}' had another total with the compiled code on the GPU", *monitor));
    } catch (const gpu::SharedWriteError& error) {
      move_to_cpu(error.component, "it writes to variables that all rays share");
    }
  }
}

}  // namespace psim
