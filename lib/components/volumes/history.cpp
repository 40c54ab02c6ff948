#include "lib/components/volumes/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "lib/components/volumes/declarations.hpp"
#include "lib/components/volumes/family.hpp"

namespace psim::volumes {
namespace {

// Returns "" for a volume in which no ray can scatter.
std::string part_of(const Arguments& volume) {
  const bool is_empty = is_empty_material(volume.text("material_string")) &&
                        !argument_named(volume.instance(), "material_string")->computed;
  if (is_empty || !volume.text("mask_string").empty()) return "";
  if (!volume.text("part").empty()) return volume.text("part");
  return volume.instance().repeat_of.empty() ? volume.name() : volume.instance().repeat_of;
}

bool is_sample_part(const std::string& part) { return boost::iequals(part, "sample"); }

std::vector<std::string> parts_of(BuildContext& context) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < context.instances.size(); ++i) {
    const std::string part = is_volume(*context.instances[i].type) ? part_of({context, i}) : "";
    if (!part.empty() && std::ranges::count(parts, part) == 0) parts.push_back(part);
  }
  return parts;
}

bool is_asked_for(BuildContext& context) {
  for (std::size_t i = 0; i < context.instances.size(); ++i) {
    if (is_divided_by_history({context, i})) return true;
  }
  return false;
}

// A plain sample keeps no history, so a ray that had scattered in it would pass for unscattered.
void refuse_plain_samples(const Arguments& monitor) {
  const auto earlier = std::span(monitor.context().instances).first(monitor.index());
  const auto master = std::ranges::find_if(earlier, [](const Instance& one) { return is_master(*one.type); });
  if (master == earlier.end()) {
    monitor.refuse("by_history",
                   "a ray's history comes from volumes, and no Union_master stands before this monitor. "
                   "Make the sample a volume.");
  }
  for (const Instance& other : std::span(master, earlier.end())) {
    if (other.type->role != Role::kSample || other.is_switched_off || is_volume(*other.type) ||
        is_master(*other.type))
      continue;
    monitor.refuse(
        "by_history",
        fmt::format("'{}' is a plain sample, which keeps no history. Make it a volume.", other.name));
  }
}

}  // namespace

bool is_empty_material(std::string_view name) {
  return boost::iequals(name, "vacuum") || boost::iequals(name, "exit");
}

bool is_divided_by_history(const Arguments& arguments) {
  return !arguments.instance().type->compiled &&
         argument_named(arguments.instance(), "by_history") != nullptr && arguments.flag("by_history");
}

std::vector<std::string> history_names(BuildContext& context) {
  std::vector<std::string> names = {"unscattered", "single", "multiple", "mixed"};
  std::ranges::remove_copy_if(parts_of(context), std::back_inserter(names), is_sample_part);
  return names;
}

int history_of_volume(const Arguments& arguments) {
  const std::string part = part_of(arguments);
  if (part.empty() || is_sample_part(part)) return kernel::kOnceInSample;
  std::vector<std::string>& others = declarations_of(arguments).other_parts;
  if (std::ranges::count(others, part) == 0) others.push_back(part);
  return kernel::kFirstPart + static_cast<int>(std::ranges::find(others, part) - others.begin());
}

int history_cell(Arguments& arguments) {
  if (is_asked_for(arguments.context()))
    arguments.context().plan.history_cell = arguments.cells("history", 1);
  return arguments.context().plan.history_cell;
}

void add_history_outputs(Arguments& arguments) {
  refuse_plain_samples(arguments);
  if (std::ranges::none_of(parts_of(arguments.context()), is_sample_part)) {
    arguments.refuse("by_history",
                     "no volume is known to be the sample. Call one \"sample\", or give it "
                     "part = \"sample\".");
  }
  TallyPlan& plan = arguments.context().plan;
  const MonitorLayout whole = plan.monitors.back();
  const int tallies = static_cast<int>(plan.tallies.size()) - whole.tally;
  for (kernel::TallyLayout& tally : std::span(plan.tallies).last(tallies)) tally.history_step = tallies;
  for (const std::string& history : history_names(arguments.context())) {
    MonitorLayout part = whole;
    part.name += '_' + history;
    part.title = fmt::format("{} ({})", whole.title, history);
    part.mccode.file = part.mccode.peak_file = "";
    // An event list has each ray's history in a column, and only its total is divided.
    if (whole.kind == MonitorLayout::Kind::kEvents) {
      part = {.name = part.name, .title = part.title, .unit = whole.unit, .component = whole.component};
      part.mccode.is_written = whole.mccode.is_written;
    }
    plan.add(std::move(part));
  }
}

}  // namespace psim::volumes
