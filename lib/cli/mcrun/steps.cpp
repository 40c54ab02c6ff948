#include "lib/cli/mcrun/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <regex>
#include <utility>

#include "lib/base/paths.hpp"
#include "lib/base/read_file.hpp"
#include "lib/chain/names.hpp"
#include "lib/cli/mcrun/options.hpp"
#include "lib/cli/read_sweep.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/formats/read.hpp"

namespace psim::mcrun {
namespace {

// mcrun passes its words through a shell once more, so scripts quote them twice.
std::string unquoted(const std::string& text) { return boost::trim_copy_if(text, boost::is_any_of("\"'")); }

// The file may also be an earlier run's mccode.sim. The command line wins over it.
void add_from_file(const std::string& path, std::vector<Assignment>& assignments) {
  constexpr std::size_t kLongestLine = 4000;
  const std::string text = read_whole_file(path, "the parameters");
  const bool is_output = text.find("Param: ") != std::string::npos;
  const std::regex form(is_output ? R"(Param: (\w+)=(.*\S|))"
                                  : R"((\w+)\s*=\s*("[^"]*"|'[^']*'|[^\s;#]+)|#.*)");
  const std::vector<Assignment> typed = assignments;
  for (const std::string& line : split_at(text, '\n')) {
    if (line.size() > kLongestLine)
      throw InputError({path}, "this is not a file of lines such as name=value.");
    for (std::sregex_iterator match(line.begin(), line.end(), form); match != std::sregex_iterator();
         ++match) {
      const std::string name = match->str(1);
      if (name.empty() || std::ranges::count(typed, name, &Assignment::name) > 0) continue;
      std::erase_if(assignments, [&](const Assignment& earlier) { return earlier.name == name; });
      assignments.push_back({name, match->str(2)});
    }
  }
}

void define_macros(const std::vector<std::string>& definitions, Instrument& instrument) {
  for (const std::string& definition : definitions) {
    const std::size_t equals = definition.find('=');
    const std::string value = equals == std::string::npos ? "1" : definition.substr(equals + 1);
    instrument.setup.insert(instrument.setup.begin(),
                            {fmt::format("#define {} {}\n", definition.substr(0, equals), value), {"--D1"}});
    instrument.dependencies.push_back({"-D" + definition, {"--D1"}});
  }
}

std::vector<std::string> values_of(const Assignment& assignment, const McRunRequest& mcrun) {
  std::vector<std::string> values = split_at(assignment.value, ',');
  if (mcrun.is_list || (assignment.name == kSeed && mcrun.points == 0)) return values;
  if (mcrun.points == 0 || values.size() != 2) {
    throw InputError(fmt::format("{}={}: a scan needs -N with name=first,last, or -L with name=a,b,c.",
                                 assignment.name, assignment.value));
  }
  values = steps_of({assignment.name, fmt::format("{}:{}:{}", values[0], values[1], mcrun.points)});
  if (assignment.name != kSeed) return values;
  for (std::size_t i = 1; i + 1 < values.size(); ++i)
    values[i] = fmt::format("{:.0f}", std::floor(std::stod(values[i])));
  if (std::ranges::adjacent_find(values) != values.end())
    throw InputError(
        fmt::format("--seeds {} has fewer than {} seeds. Widen it.", assignment.value, mcrun.points));
  return values;
}

}  // namespace

Invocation read_command(const CommandLine& line, const McRunRequest& mcrun) {
  std::vector<Assignment> assignments;
  std::optional<std::string> path;
  for (const std::string& operand : line.operands) {
    if (take_assignment(unquoted(operand), assignments)) continue;
    if (path)
      throw InputError(
          fmt::format("'{}' follows the instrument '{}'. Give parameters as name=value.", operand, *path));
    path = unquoted(operand);
  }
  if (!path) throw InputError("no instrument is given. Name its .instr or .toml file.");
  if (!mcrun.parameter_file.empty()) add_from_file(mcrun.parameter_file, assignments);
  for (Assignment& assignment : assignments) assignment.value = unquoted(assignment.value);
  Instrument instrument =
      read_instrument(name_is_taken(*path + ".instr") ? *path + ".instr" : find_named_file(kExamples, *path));
  define_macros(mcrun.definitions, instrument);
  return invoke(std::move(instrument), std::move(assignments), line, options(), false);
}

Sweep take_scan(Invocation& invocation) {
  const McRunRequest& mcrun = invocation.request.mcrun;
  if (mcrun.is_list && mcrun.points > 0) throw InputError("-N and -L both choose the steps. Keep one.");
  std::vector<Assignment>& fixed = invocation.request.run.assignments;
  std::vector<Assignment> all = std::exchange(fixed, {});
  if (!mcrun.seeds.empty()) all.push_back({kSeed, mcrun.seeds});
  Sweep scan;
  for (const Assignment& assignment : all) {
    const Parameter* parameter =
        assignment.name == kSeed ? nullptr : &assigned_parameter(invocation.instrument, assignment);
    const bool is_text =
        parameter != nullptr && parameter->type == Parameter::Type::kString && !mcrun.is_list;
    if (parameter != nullptr && (is_text || assignment.value.find(',') == std::string::npos)) {
      fixed.push_back(assignment);
      continue;
    }
    scan.parameters.push_back({assignment.name});
    for (const std::string& value : values_of(assignment, mcrun)) {
      if (parameter != nullptr) parse_assignment(*parameter, value);
      if (parameter == nullptr) seed_in({"seeds", value});
      scan.parameters.back().values.emplace_back(value);
    }
    if (!mcrun.is_grid) join_into_line(scan);
    if (scan.size() > kMostPoints)
      throw InputError(fmt::format("the scan has more than {} steps. Take fewer.", kMostPoints));
  }
  if (scan.is_plain_run() && (mcrun.points > 0 || mcrun.is_list || mcrun.is_grid))
    throw InputError(
        "nothing is scanned. Give a parameter as name=first,last with -N, or as name=a,b,c with -L.");
  return scan;
}

void rewrite_bounds(Invocation& invocation) {
  const McRunRequest& mcrun = invocation.request.mcrun;
  if (mcrun.points > 0 || mcrun.is_list || mcrun.is_grid || !mcrun.seeds.empty())
    throw InputError("--optimize chooses its own steps. Leave out -N, -L, -M and --seeds.");
  bool has_bounds = false;
  for (Assignment& assignment : invocation.request.run.assignments) {
    const std::size_t index =
        &assigned_parameter(invocation.instrument, assignment) - invocation.instrument.parameters.data();
    Parameter& parameter = invocation.instrument.parameters[index];
    const std::vector<std::string> values = split_at(assignment.value, ',');
    if (values.size() < 2 || parameter.type == Parameter::Type::kString) continue;
    if (values.size() > 3)
      throw InputError(
          fmt::format("{}={}: give low,high or low,guess,high.", assignment.name, assignment.value));
    const auto number = [&](const std::string& text) {
      return script::as_real(parse_assignment(parameter, text));
    };
    parameter.default_value =
        values.size() == 3 ? number(values[1]) : (number(values[0]) + number(values[1])) / 2;
    assignment.value = values.front() + ':' + values.back();
    has_bounds = true;
  }
  if (!has_bounds) throw InputError("no parameter is free. Give its bounds as name=low,high.");
}

}  // namespace psim::mcrun
