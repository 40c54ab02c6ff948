#include "lib/results/tally/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace psim {
namespace {

constexpr std::size_t kLongestName = 63;

struct ReservedNames {
  std::vector<std::string_view> words, prefixes, suffixes;
};

std::vector<std::string_view> field_suffixes() {
  return {"_edges",         "_errors", "_offset", "_indices", "_end",
          "_increment_set", "_mask",   "_set",    "_weights", "_scaling_factor"};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool fits_in_name(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// Returns why the name is refused, or "" if it is not.
std::string objection_to(const std::string& name, const ReservedNames& reserved) {
  if (name.empty() || is_digit(name[0]) || !std::all_of(name.begin(), name.end(), fits_in_name)) {
    return "a NeXus name has only ASCII letters, digits and '_', and does not start with a digit";
  }
  if (name.size() > kLongestName) return fmt::format("a NeXus name has at most {} characters", kLongestName);
  for (const std::string_view word : reserved.words) {
    if (name == word) return "the NeXus file has another use for that name";
  }
  for (const std::string_view prefix : reserved.prefixes) {
    if (name.starts_with(prefix))
      return fmt::format("the NeXus file reserves names that start with '{}'", prefix);
  }
  for (const std::string_view suffix : reserved.suffixes) {
    if (name.ends_with(suffix)) return fmt::format("the NeXus file reserves names that end in '{}'", suffix);
  }
  return {};
}

std::string acceptable_name_like(std::string name, const ReservedNames& reserved) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !fits_in_name(c); }, '_');
  name.resize(std::min(name.size(), kLongestName - 2));
  for (const std::string& candidate : {name, name + "_", "_" + name}) {
    if (objection_to(candidate, reserved).empty()) return candidate;
  }
  return "_" + name + "_";
}

std::string name_problem(const std::string& name, std::string_view what, const ReservedNames& reserved) {
  const std::string objection = objection_to(name, reserved);
  if (objection.empty()) return {};
  return fmt::format("'{}' cannot name {}: {}. Call it '{}', for instance.", name, what, objection,
                     acceptable_name_like(name, reserved));
}

}  // namespace

std::string monitor_name_problem(const std::string& name) {
  static const ReservedNames reserved{
      .words = {"instrument", "parameters", "provenance", "accumulators", "title", "program_name",
                "start_time", "end_time", "duration", "definition", "definition_local", "features",
                "revision", "run_cycle", "notes", "thumbnail", "pre_sample_flightpath", "depends_on"},
      .prefixes = {"entry_", "experiment_", "collection_"}};
  return name_problem(name, "a monitor", reserved);
}

std::string axis_name_problem(const std::string& name) {
  static const ReservedNames reserved{.words = {"intensity", "rays", "ray_id", "ray_seed", "point", "title",
                                                "errors", "offset", "scaling_factor", "depends_on"},
                                      .prefixes = {"sweep_", "total_"},
                                      .suffixes = field_suffixes()};
  return name_problem(name, "an axis", reserved);
}

std::string sweep_axis_name(const std::string& parameter) {
  constexpr std::size_t kLongestStem = 40;  // This leaves room for endings.
  return acceptable_name_like("sweep_" + parameter.substr(0, kLongestStem), {.suffixes = field_suffixes()});
}

std::string as_nexus_name(const std::string& name) {
  static const ReservedNames reserved{.words = {"depends_on"}};
  return objection_to(name, reserved).empty() ? name : acceptable_name_like(name, reserved);
}

}  // namespace psim
