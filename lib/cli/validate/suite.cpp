#include "lib/cli/validate/suite.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "lib/base/read_file.hpp"
#include "lib/cli/validate/totals_table.hpp"
#include "lib/formats/toml/entry.hpp"

namespace psim {
namespace {

// A path starts from the suite's folder, or from an environment variable, as in "$MCSTAS/examples".
std::string path_from(const TomlEntry& entry) {
  const std::string text = entry.string();
  if (!text.starts_with('$')) {
    return (std::filesystem::path(entry.where().file).parent_path() / text).lexically_normal();
  }
  const std::size_t end = std::min(text.find('/'), text.size());
  const std::string variable = text.substr(1, end - 1);
  const char* value = std::getenv(variable.c_str());
  if (value == nullptr || *value == 0) {
    const char* folder = variable == "MCSTAS"     ? "the folder that `mcrun --showcfg=resourcedir` prints"
                         : variable == "MCXTRACE" ? "the folder that `mxrun --showcfg=resourcedir` prints"
                                                  : "that folder";
    entry.refuse(fmt::format("the environment variable {} is not set. Set it to {}.", variable, folder));
  }
  return value + text.substr(end);
}

TomlEntry required_entry(const TomlEntry& table, std::string_view key) {
  const std::optional<TomlEntry> entry = table.find(key);
  if (!entry)
    throw InputError(table.where(), fmt::format("'{}' needs the key '{}'. Add it.", table.key(), key));
  return *entry;
}

std::vector<script::Source> names_at(const TomlEntry& table, std::string_view key) {
  std::vector<script::Source> names;
  for (const TomlEntry& name : one_or_several(table.find(key))) names.push_back(name.source());
  return names;
}

std::string as_typed(const TomlEntry& entry) {
  return entry.node().is_string() ? entry.string() : fmt::format("{}", entry.number());
}

WrittenTotal read_written_total(const TomlEntry& entry) {
  WrittenTotal total;
  total.monitor = entry.key();
  if (!entry.node().is_table()) {
    total.intensity = entry.setting();
    return total;
  }
  entry.allow_only({"intensity", "error"}, fmt::format("the total of '{}'", entry.key()));
  total.intensity = required_entry(entry, "intensity").setting();
  if (const auto error = entry.find("error")) total.error = error->setting();
  return total;
}

Case read_case(const TomlEntry& table) {
  table.allow_only({"name", "instrument", "parameters", "ncount", "gravity", "reference", "totals", "ignore",
                    "totals_only"},
                   "[[case]]");
  Case result;
  result.where = table.where();
  result.instrument = path_from(required_entry(table, "instrument"));
  result.name = std::filesystem::path(result.instrument).stem();
  if (const auto name = table.find("name")) result.name = name->string();
  for (const TomlEntry& parameter : entries_of(table.find("parameters"))) {
    result.assignments.push_back(parameter.key_as_identifier() + '=' + as_typed(parameter));
  }
  if (const auto ncount = table.find("ncount"))
    result.options.push_back({"ncount", as_typed(*ncount), ncount->where()});
  if (const auto gravity = table.find("gravity"))
    result.options.push_back({"gravity", gravity->boolean() ? "true" : "false", gravity->where()});

  for (const TomlEntry& path : one_or_several(table.find("reference")))
    result.references.push_back(path_from(path));
  for (const TomlEntry& total : entries_of(table.find("totals")))
    result.totals.push_back(read_written_total(total));
  if (result.references.empty() && result.totals.empty()) {
    throw InputError(result.where, "this case has nothing to compare with. Give `reference` or `totals`.");
  }
  result.ignored = names_at(table, "ignore");
  result.totals_only = names_at(table, "totals_only");
  return result;
}

std::vector<Case> read_table_of_cases(const TomlEntry& table) {
  table.allow_only({"totals", "instruments", "only", "seeds", "may_lack_types"}, "[[table]]");
  const std::string folder = path_from(required_entry(table, "instruments"));
  std::vector<Case> cases = select_cases(
      read_totals_table(path_from(required_entry(table, "totals")), folder), names_at(table, "only"));
  std::uint64_t seeds = 4;
  if (const auto given = table.find("seeds"))
    seeds =
        OptionValue{"seeds", fmt::format("{}", given->number()), given->where()}.whole_number(1, kMostSeeds);
  for (Case& one : cases) one.seeds = seeds;
  if (const auto may_lack_types = table.find("may_lack_types")) {
    for (Case& one : cases) one.may_lack_types = may_lack_types->boolean();
  }
  return cases;
}

void refuse_repeated_names(const std::vector<Case>& cases) {
  std::map<std::string, int> lines;
  for (const Case& one : cases) {
    const auto [first, is_new] = lines.try_emplace(one.name, one.where.line);
    if (is_new) continue;
    throw InputError(one.where,
                     fmt::format("the case on line {} is also called '{}'. Give each its own `name`.",
                                 first->second, one.name));
  }
}

}  // namespace

Suite read_suite(const std::string& path) {
  const std::string text = read_whole_file(path, "the suite", kMostInstrumentMegabytes);
  if (path.ends_with(".jsonl")) {
    throw InputError({path},
                     "this is a table of totals. Name it in a suite's [[table]], with its instruments.");
  }
  const TomlDocument document(text, path);
  const TomlEntry root = document.root();
  root.allow_only({"false_alarm", "case", "table"}, "a suite");

  Suite suite;
  if (const auto false_alarm = root.find("false_alarm")) {
    suite.false_alarm = false_alarm->number();
    if (suite.false_alarm <= 0 || suite.false_alarm >= 1)
      false_alarm->refuse("give a probability, such as 1e-3.");
  }
  for (const TomlEntry& table : one_or_several(root.find("case"))) suite.cases.push_back(read_case(table));
  for (const TomlEntry& table : one_or_several(root.find("table"))) {
    for (Case& one : read_table_of_cases(table)) suite.cases.push_back(std::move(one));
  }
  if (suite.cases.empty()) throw InputError({path}, "the suite has no cases. Add a [[case]] or a [[table]].");
  refuse_repeated_names(suite.cases);
  return suite;
}

std::vector<Case> select_cases(const std::vector<Case>& cases, const std::vector<script::Source>& patterns) {
  if (patterns.empty()) return cases;
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const Case& one : cases) names.push_back(one.name);
  std::vector<bool> chosen(cases.size());
  for (const script::Source& pattern : patterns) {
    bool found = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (fnmatch(pattern.text.c_str(), names[i].c_str(), 0) == 0) chosen[i] = found = true;
    }
    if (found) continue;
    throw InputError(pattern.where,
                     fmt::format("no case is called '{}'. Give a name, or a pattern with '*'.{}",
                                 pattern.text, did_you_mean(pattern.text, names)));
  }
  std::vector<Case> selected;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (chosen[i]) selected.push_back(cases[i]);
  }
  return selected;
}

}  // namespace psim
