#include "lib/components/volumes/logger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/components/monitors/parameters.hpp"
#include "lib/components/volumes/family.hpp"
#include "lib/components/volumes/master_variables.hpp"

namespace psim::volumes {
namespace {

// The volumes may stand after the logger. The name of a `repeat` stands for all its copies.
std::vector<std::size_t> read_target_volumes(const Arguments& arguments) {
  const std::vector<Instance>& instances = arguments.context().instances;
  std::vector<std::size_t> targets;
  for (const std::string& name : listed_names(arguments, "target_geometry")) {
    std::vector<std::string> names;
    const std::size_t before = targets.size();
    for (std::size_t i = 0; i < instances.size(); ++i) {
      if (!is_volume(*instances[i].type)) continue;
      if (instances[i].name == name || instances[i].repeat_of == name) targets.push_back(i);
      names.push_back(instances[i].name);
    }
    if (targets.size() == before)
      arguments.refuse("target_geometry",
                       fmt::format("there is no volume '{}'. Name one.{}", name, did_you_mean(name, names)));
  }
  return targets;
}

int read_flag_cell(const Arguments& arguments, Logged logged) {
  const int index = arguments.integer("logger_conditional_extend_index");
  const int first = cells_of_variable(arguments.context().scripts, kLoggerFlags).first;
  if (index < 0 || first < 0) return -1;
  if (index >= kFlagsOfEachKind)
    arguments.refuse("logger_conditional_extend_index",
                     fmt::format("it is too high. Give less than {}.", kFlagsOfEachKind));
  return first + index + (logged == Logged::kAbsorption ? kFlagsOfEachKind : 0);
}

// A logger of scattering counts the present one too, and a logger of absorption only the earlier ones.
kernel::Logger<double> read_logger(const Arguments& arguments, Logged logged, const LoggerOutputs& outputs) {
  const bool of_absorption = logged == Logged::kAbsorption;
  const auto order = [&](std::string_view name) { return arguments.integer(name) - (of_absorption ? 0 : 1); };
  std::vector<int> processes;
  for (const std::string& name :
       of_absorption ? std::vector<std::string>{} : listed_names(arguments, "target_process"))
    processes.push_back(
        find_declared(declarations_of(arguments).processes, name, arguments, "target_process", "process"));
  return {.kind = outputs.kind,
          .offset = outputs.offset,
          .of_absorption = of_absorption,
          .orders = {order("order_total"), order("order_volume"),
                     of_absorption ? -1 : order("order_volume_process")},
          .processes = arguments.pools().add(processes),
          .flag_cell = read_flag_cell(arguments, logged)};
}

}  // namespace

ComponentType logger_type(ComponentType type, Logged logged,
                          std::function<LoggerOutputs(Arguments&)> add_outputs) {
  const ParameterTypes of_scattering = {
      {"target_process", "", "NULL", kText,
       "Names of the processes that it logs, with commas; without any, all"},
      {"order_total", "1", 0.0, kInteger,
       "Logs only a ray's first scattering for 1, its second for 2; 0 for all"},
      {"order_volume", "1", 0.0, kInteger, "The same, counting only those in the present volume"},
      {"order_volume_process", "1", 0.0, kInteger,
       "The same, counting only those there by the present process"},
  };
  const ParameterTypes of_absorption = {
      {"order_total", "1", -1.0, kInteger, "Logs only rays that have scattered so often; -1 for all"},
      {"order_volume", "1", -1.0, kInteger, "The same, counting only the scatterings in the present volume"},
  };
  type.parameters.push_back({"target_geometry", "", "NULL", kText,
                             "Names of the volumes that it logs, with commas; without any, all"});
  type.parameters =
      type.parameters + (logged == Logged::kAbsorption ? of_absorption : of_scattering) +
      ParameterTypes{{"logger_conditional_extend_index", "1", -1.0, kInteger,
                      "The flag that tells the master's `extend` whether the conditionals held"},
                     kFilenameParameter};
  return declaring_type(
      std::move(type), [logged, add_outputs = std::move(add_outputs)](Arguments& arguments) {
        require_master(arguments);
        const auto complete = [logged, add_outputs](Arguments& own, unsigned& traits) {
          const LoggerOutputs outputs = add_outputs(own);
          traits = outputs.traits;
          return read_logger(own, logged, outputs);
        };
        DeclaredLogger logger{arguments.name(), arguments.index(), read_target_volumes(arguments), complete};
        // A logger that is switched off keeps its outputs, as a monitor does. It then watches only itself.
        if (is_taken_out(arguments)) logger.volumes = {arguments.index()};
        declarations_of(arguments).loggers.push_back(std::move(logger));
      });
}

AxisLayout read_axis(const Arguments& arguments, AxisLayout named, std::string_view low,
                     std::string_view high, std::string_view bins) {
  arguments.require_less(low, high);
  named.low = arguments.number(low);
  named.high = arguments.number(high);
  named.bins = arguments.integer(bins);
  return named;
}

LoggerOutputs add_histogram(Arguments& arguments, const std::string& title,
                            const std::vector<LoggerAxis>& axes, bool of_transfer) {
  kernel::LoggerHistogram<double> histogram{
      .slices = {0, 1, 1, false}, .dimensions = static_cast<int>(axes.size()), .of_transfer = of_transfer};
  MonitorLayout layout{.title = title};
  for (int i = 0; i < histogram.dimensions; ++i) {
    histogram.quantities[i] = axes[i].quantity;
    histogram.factors[i] = axes[i].factor;
    if (i < 2) layout.axes.push_back(axes[i].layout);
  }
  if (axes.size() > 1 && layout.axes[0].name == layout.axes[1].name) layout.axes[1].name += "_2";
  const AxisLayout slices = axes.size() > 2 ? axes[2].layout : AxisLayout{};
  for (int slice = 0; slice < slices.bins; ++slice) {
    if (axes.size() > 2) {
      layout.name = slice == 0 ? arguments.name() : fmt::format("{}_{}", arguments.name(), slice);
      layout.title = fmt::format("{}, {} from {:.6g} to {:.6g} {}", title, slices.name,
                                 slices.low + slice * slices.step(), slices.low + (slice + 1) * slices.step(),
                                 slices.unit);
      const std::string file = arguments.text("filename");
      layout.mccode.file = fmt::format("{}_{}", file.empty() ? arguments.name() : file, slice);
      histogram.slices = {slices.low, 1 / slices.step(), static_cast<double>(slices.bins), false};
    }
    const kernel::Histogram<double> added = arguments.add_monitor(layout).histogram;
    if (slice == 0) histogram.first_slice = added;
  }
  return {kernel::LoggerKind::kHistogram, add_record(arguments.pools(), histogram)};
}

}  // namespace psim::volumes
