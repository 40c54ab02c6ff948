// A master gathers the volumes and loggers before it into one kernel.
#include <fmt/core.h>

#include <algorithm>

#include "lib/components/volumes/family.hpp"
#include "lib/components/volumes/history.hpp"
#include "lib/components/volumes/master_variables.hpp"
#include "lib/components/volumes/nesting.hpp"
#include "lib/components/volumes/tracing/master_kernel.hpp"

namespace psim {
namespace volumes {
namespace {

class MasterBuilder {
 public:
  explicit MasterBuilder(Arguments& arguments)
      : arguments_(arguments), declared_(declarations_of(arguments)) {
    for (int i = 0; i < std::ssize(declared_.volumes); ++i) {
      if (declared_.volumes[i].activations-- > 0) active_.push_back(i);
    }
  }

  Kernel build() {
    Pools& pools = arguments_.pools();
    const Nesting nesting = nest(arguments_, active_);
    add_loggers(nesting.frame);
    std::vector<kernel::Filling<double>> fillings = {{.material = kernel::kVacuum}};
    std::vector<kernel::Skin<double>> skins = {{.refracts = true}};
    for (const int number : active_) {
      const DeclaredVolume& volume = declared_.volumes[number];
      fillings.push_back(volume.filling);
      fillings.back().loggers = pools.add(loggers_of(volume));
      skins.push_back(volume.skin);
      features_ |= volume.features;
    }
    std::vector<kernel::Material<double>> materials;
    for (const DeclaredMaterial& one : declared_.materials) materials.push_back(one.material);
    const Master master{.pose = pose_within(arguments_.placement(), nesting.frame),
                        .radius = nesting.radius,
                        .takes_back = !arguments_.flag("allow_inside_start"),
                        .regions = nesting.regions,
                        .fillings = add_records(pools, fillings),
                        .materials = add_records(pools, materials),
                        .interfaces = {add_records(pools, skins), arguments_.flag("enable_reflection"),
                                       arguments_.flag("enable_refraction")},
                        .loggers = add_records(pools, loggers_),
                        .conditionals = add_conditionals(nesting.frame),
                        .cells = choose_cells(materials)};
    Kernel made = make_master_kernel(master, features_, declared_.media);
    made.traits |= traits_;
    return made;
  }

 private:
  void add_loggers(const Placement& frame) {
    TallyPlan& plan = arguments_.context().plan;
    first_own_tally_ = plan.tallies.size();
    for (DeclaredLogger& one : declared_.loggers) {
      Arguments own(arguments_.context(), one.instance);
      if (!one.logger) {
        one.first_tally = plan.tallies.size();
        one.logger = one.add_outputs(own, one.traits);
        one.end_tally = plan.tallies.size();
      }
      traits_ |= one.traits;
      kernel::Logger<double>& logger = loggers_.emplace_back(*one.logger);
      logger.pose = pose_within(frame, own.placement());
      logger.conditions = one.conditions;
      logger.takes_final_weight = one.takes_final_weight;
    }
  }

  std::vector<int> loggers_of(const DeclaredVolume& volume) {
    std::vector<int> numbers;
    if (volume.filling.material == kernel::kVacuum) return numbers;
    for (int i = 0; i < std::ssize(loggers_); ++i) {
      const DeclaredLogger& one = declared_.loggers[i];
      if (!one.volumes.empty() && std::ranges::count(one.volumes, volume.instance) == 0) continue;
      numbers.push_back(i);
      features_ |= loggers_[i].kind == kernel::LoggerKind::kHistogram ? kernel::kHistogramLoggers
                                                                      : kernel::kDetectorLoggers;
      for (std::size_t tally = one.first_tally; tally < std::min(one.end_tally, first_own_tally_); ++tally)
        arguments_.context().plan.tallies[tally].scored_later = true;
    }
    return numbers;
  }

  kernel::Pooled<kernel::Conditional<double>> add_conditionals(const Placement& frame) {
    std::vector<kernel::Conditional<double>> conditionals;
    for (const DeclaredConditional& one : declared_.conditionals) {
      if (!arguments_.flag("enable_conditionals")) break;
      conditionals.push_back(one.conditional);
      conditionals.back().window = pose_within(frame, one.placement);
      features_ |= kernel::kConditionals;
    }
    return add_records(arguments_.pools(), conditionals);
  }

  bool some_master_inherits() const {
    BuildContext& context = arguments_.context();
    for (std::size_t i = 0; i < context.instances.size(); ++i) {
      if (is_master(*context.instances[i].type) &&
          Arguments(context, i).flag("inherit_number_of_scattering_events"))
        return true;
    }
    return false;
  }

  // A count that a script reads is kept in its uservar. One that only psim needs gets hidden cells.
  kernel::MasterCells choose_cells(const std::vector<kernel::Material<double>>& materials) {
    const auto variable = [&](std::string_view name) {
      return cells_of_variable(arguments_.context().scripts, name);
    };
    const int regions = static_cast<int>(active_.size()) + 1;
    kernel::MasterCells cells{.history = history_cell(arguments_),
                              .order = variable(kOrderVariable).first,
                              .in_volume = variable(kVolumeCounts).first,
                              .by_process = variable(kProcessCounts).first,
                              .last_region = variable(kLastVolume).first,
                              .flags = variable(kLoggerFlags).first,
                              .flag_count = 2 * kFlagsOfEachKind,
                              .progress = arguments_.cells("progress among volumes", 1),
                              .inherits_order = arguments_.flag("inherit_number_of_scattering_events")};
    if (cells.order < 0 && some_master_inherits()) cells.order = arguments_.cells("scatterings", 1);
    const auto some_logger_counts = [&](int kernel::Orders::*order) {
      return std::ranges::any_of(loggers_, [&](const auto& logger) { return logger.orders.*order >= 0; });
    };
    const auto hidden = [&](std::string_view name, int count) {
      return arguments_.cells(fmt::format("{} of {}", name, arguments_.name()), count);
    };
    if (cells.in_volume < 0 && some_logger_counts(&kernel::Orders::in_volume))
      cells.in_volume = hidden(kVolumeCounts, regions);
    if (cells.by_process >= 0) {
      const auto is_a_volume = [](const Instance& instance) { return is_volume(*instance.type); };
      cells.processes =
          variable(kProcessCounts).second /
          static_cast<int>(1 + std::ranges::count_if(arguments_.context().instances, is_a_volume));
    } else if (some_logger_counts(&kernel::Orders::by_process)) {
      cells.processes = 1;
      for (const auto& material : materials)
        cells.processes = std::max(cells.processes, material.processes.size);
      cells.by_process = hidden(kProcessCounts, regions * cells.processes);
    }
    if (std::max({cells.order, cells.in_volume, cells.by_process, cells.last_region, cells.flags}) >= 0)
      features_ |= kernel::kCounters;
    return cells;
  }

  Arguments& arguments_;
  Declarations& declared_;
  std::vector<int> active_;
  std::vector<kernel::Logger<double>> loggers_;
  std::size_t first_own_tally_ = 0;
  unsigned features_ = 0, traits_ = 0;
};

Kernel build_master(Arguments& arguments) {
  arguments.neglect_gravity("among its volumes");
  if (arguments.flag("enable_tagging"))
    arguments.warn("psim writes no file of histories. Give a monitor by_history = 1 to divide it by them.");
  return MasterBuilder(arguments).build();
}

}  // namespace
}  // namespace volumes

ComponentType union_master_type() {
  return {
      .name = "Union_master",
      .summary = "Takes rays through the volumes before it, with scattering of any order in all of them",
      .parameters =
          {
              {"allow_inside_start", "1", 0.0, kFlag,
               "Rays start where they are. Otherwise those that have already entered a volume are taken "
               "back"},
              {"enable_refraction", "1", 1.0, kFlag,
               "Rays are refracted between materials that have refraction"},
              {"enable_reflection", "1", 1.0, kFlag, "Rays are reflected there, by Fresnel's law"},
              {"enable_conditionals", "1", 1.0, kFlag, "With 0, no ray passes a conditional"},
              {"inherit_number_of_scattering_events", "1", 0.0, kFlag,
               "Scatterings are counted on from those in the last master"},
              {"enable_tagging", "1", 0.0, kFlag, "No effect: a monitor's by_history takes its place"},
              {"history_limit", "1", 300000.0, kAny, "No effect"},
              {"weight_ratio_limit", "1", 1e-90, kAny, "No effect: no ray is dropped for its weight"},
              {"verbal", "1", 0.0, kAny, "No effect"},
              {"list_verbal", "1", 0.0, kAny, "No effect"},
              {"finally_verbal", "1", 0.0, kAny, "No effect"},
              volumes::kInitParameter,
          },
      .build = volumes::build_master,
      .role = Role::kSample,
      .extend_names = {{"logger_conditional_extend_array", "logger_conditional_extend"},
                       {"abs_logger_conditional_extend_array", "abs_logger_conditional_extend"}},
  };
}

ComponentType union_master_gpu_type() {
  ComponentType type = union_master_type();
  type.name = "Union_master_GPU";
  type.summary = "A Union_master: in psim, that runs on a GPU too";
  return type;
}

}  // namespace psim
