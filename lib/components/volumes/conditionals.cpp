// A conditional restricts earlier loggers to the rays that leave the master in a certain way.
#include <fmt/core.h>

#include "lib/components/volumes/declarations.hpp"

namespace psim {
namespace volumes {
namespace {

using Conditional = kernel::Conditional<double>;

constexpr kernel::Span<double> kAnyValue{-kernel::kForever, kernel::kForever};

// Equal limits stand for none.
kernel::Span<double> read_span(const Arguments& arguments, std::string_view low, std::string_view high) {
  if (arguments.number(low) == arguments.number(high)) return kAnyValue;
  arguments.require_less(low, high);
  return {arguments.number(low), arguments.number(high)};
}

void declare_conditional(const Arguments& arguments, const Conditional& conditional) {
  constexpr std::size_t kMostConditionals = 32;
  if (is_taken_out(arguments)) return;
  Declarations& declared = declarations_of(arguments);
  if (declared.conditionals.size() == kMostConditionals)
    arguments.refuse(fmt::format("an instrument may have {} conditionals. Use fewer.", kMostConditionals));
  const std::vector<std::string> names = listed_names(arguments, "target_loggers");
  if (names.empty() && !arguments.flag("master_tagging"))
    arguments.object_to("target_loggers", "the conditional has no effect. Name the loggers that it is for.");
  for (const std::string& name : names) {
    DeclaredLogger& logger =
        declared.loggers[find_declared(declared.loggers, name, arguments, "target_loggers", "logger")];
    logger.conditions |= 1U << declared.conditionals.size();
    logger.takes_final_weight = logger.takes_final_weight || arguments.flag("overwrite_logger_weight");
  }
  if (!names.empty()) declared.conditionals.push_back({arguments.placement(), conditional});
}

ParameterTypes conditional_parameters() {
  return {
      {"target_loggers", "", "NULL", kText, "Names of the loggers that it restricts, with commas"},
      {"time_min", "s", 0.0, kAny, "Earliest time"},
      {"time_max", "s", 0.0, kAny, "Latest time; equal times set no limit"},
      {"overwrite_logger_weight", "1", 0.0, kFlag, "The loggers record the weight with which the ray leaves"},
      {"master_tagging", "1", 0.0, kFlag, "No effect"},
      {"tagging_extend_index", "1", -1.0, kAny, "No effect"},
  };
}

}  // namespace
}  // namespace volumes

ComponentType union_conditional_psd_type() {
  const ParameterTypes window = {
      {"xwidth", "m", kRequired, kPositive, "Width of a rectangle at the component"},
      {"yheight", "m", kRequired, kPositive, "Its height"}};
  return volumes::declaring_type(
      {.name = "Union_conditional_PSD",
       .summary = "Restricts loggers to the rays that will hit a rectangle, within a range of times",
       .parameters = window + volumes::conditional_parameters(),
       .example = "xwidth = 0.1\nyheight = 0.1\ntarget_loggers = \"logger\"\n"},
      [](Arguments& arguments) {
        volumes::declare_conditional(arguments,
                                     {.has_window = true,
                                      .half_width = arguments.number("xwidth") / 2,
                                      .half_height = arguments.number("yheight") / 2,
                                      .times = volumes::read_span(arguments, "time_min", "time_max"),
                                      .energies = volumes::kAnyValue,
                                      .orders = volumes::kAnyValue,
                                      .last_region = -1});
      });
}

ComponentType union_conditional_standard_type() {
  const ParameterTypes own = {
      {"E_min", "meV", 0.0, kNonNegative, "Lowest energy"},
      {"E_max", "meV", 0.0, kNonNegative, "Highest energy; equal energies set no limit"},
      {"total_order_min", "1", 0.0, kNonNegative, "Fewest scatterings"},
      {"total_order_max", "1", 0.0, kNonNegative, "Most scatterings; 0 for no limit"},
      {"last_volume_index", "1", -1.0, kInteger,
       "Number of the volume in which the ray ends: 0 outside, -1 for any"},
  };
  return volumes::declaring_type(
      {.name = "Union_conditional_standard",
       .summary = "Restricts loggers by the time, energy and number of scatterings with which rays leave",
       .parameters = volumes::conditional_parameters() + own,
       .example = "total_order_min = 2\ntotal_order_max = 2\ntarget_loggers = \"logger\"\n"},
      [](Arguments& arguments) {
        volumes::declare_conditional(arguments,
                                     {.times = volumes::read_span(arguments, "time_min", "time_max"),
                                      .energies = volumes::read_span(arguments, "E_min", "E_max"),
                                      .orders = {arguments.number("total_order_min"),
                                                 arguments.number_or("total_order_max", kernel::kForever)},
                                      .last_region = arguments.integer("last_volume_index")});
      });
}

}  // namespace psim
