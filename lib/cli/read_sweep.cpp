#include "lib/cli/read_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "lib/chain/names.hpp"
#include "lib/cli/option_value.hpp"
#include "lib/data/text.hpp"

namespace psim {
namespace {

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces = split_at(text, separator);
  for (std::string& piece : pieces) boost::trim(piece);
  return pieces;
}

[[noreturn]] void refuse_values(const Assignment& assignment, std::string_view reason) {
  throw InputError(fmt::format("{}={}: {}", assignment.name, assignment.value, reason));
}

// Returns nothing for a single value.
std::vector<std::string> swept_texts(const Parameter& parameter, const Assignment& assignment) {
  if (parameter.type != Parameter::Type::kString && assignment.value.find(':') != std::string::npos)
    return steps_of(assignment);
  if (assignment.value.find(',') == std::string::npos) return {};
  std::vector<std::string> list = pieces_of(assignment.value, ',');
  if (std::ranges::count(list, "") > 0)
    refuse_values(assignment, "the list has an empty place. Put one comma, and no space, between values.");
  return list;
}

Sweep take_grid(const Instrument& instrument, std::vector<Assignment>& assignments, bool is_line) {
  Sweep grid;
  std::vector<Assignment> fixed;
  for (const Assignment& assignment : assignments) {
    const Parameter& parameter = assigned_parameter(instrument, assignment);
    SweptParameter swept{parameter.name, parameter.unit};
    for (const std::string& text : swept_texts(parameter, assignment))
      swept.values.push_back(parse_assignment(parameter, text));
    if (swept.values.empty()) {
      fixed.push_back(assignment);
      continue;
    }
    grid.parameters.push_back(std::move(swept));
    if (is_line) join_into_line(grid);
    if (grid.size() > kMostPoints)
      refuse_values(assignment, fmt::format("the grid has more than {} points. Take fewer.", kMostPoints));
  }
  assignments = fixed;
  return grid;
}

}  // namespace

// Steps are rounded to 15 digits, so that the middle of 0.1:0.3:3 is the 0.2 that one would type.
std::vector<std::string> steps_of(const Assignment& range) {
  const std::vector<std::string> pieces = pieces_of(range.value, ':');
  const auto number = [&](std::size_t i) {
    const auto parsed = pieces.size() == 3 ? parse_number(pieces[i]) : std::nullopt;
    if (!parsed) refuse_values(range, "a range is first:last:count, such as 1:9:17.");
    return *parsed;
  };
  const double first = number(0), last = number(1), count = number(2);
  if (count != std::floor(count) || count < 1 || count > kMostPoints) {
    refuse_values(range, fmt::format("the third number is not a step but the count of points, from 1 to {}.",
                                     kMostPoints));
  }
  if (count == 1 && first != last) refuse_values(range, "one point cannot be both ends. Raise the count.");
  const double noise = 1e-15 * std::max(std::abs(first), std::abs(last));
  std::vector<std::string> steps{pieces[0]};
  for (int i = 1; i < count - 1; ++i) {
    const auto value =
        static_cast<double>(first + (static_cast<long double>(last) - first) * i / (count - 1));
    steps.push_back(std::abs(value) < noise ? "0" : fmt::format("{:.15g}", value));
  }
  if (count > 1) steps.push_back(pieces[1]);
  return steps;
}

void join_into_line(Sweep& grid) {
  grid.is_table = true;
  for (const SweptParameter& parameter : grid.parameters) {
    const SweptParameter& first = grid.parameters.front();
    if (parameter.values.size() == first.values.size()) continue;
    throw InputError(fmt::format(
        "'{}' has {} values and '{}' has {}, so they cannot move together. Give them equally many.",
        first.name, first.values.size(), parameter.name, parameter.values.size()));
  }
}

bool sweeps_anything(const Instrument& instrument, const std::vector<Assignment>& assignments) {
  return std::ranges::any_of(assignments, [&](const Assignment& assignment) {
    return !swept_texts(assigned_parameter(instrument, assignment), assignment).empty();
  });
}

Sweep read_sweep(const Instrument& instrument, Request& request) {
  std::vector<Assignment>& assignments = request.run.assignments;
  const std::string& table_path = request.points_table;
  Sweep grid = take_grid(instrument, assignments, request.moves_together);
  if (table_path.empty()) {
    if (!grid.is_plain_run()) return grid;
    throw InputError("nothing is swept. Give name=first:last:count, name=a,b,c or --points TABLE.csv.");
  }
  if (!grid.is_plain_run()) {
    throw InputError(fmt::format("'{}' cannot be swept beside --points. Make it a column of the table.",
                                 grid.parameters.front().name));
  }
  Sweep table = read_points_table(instrument, table_path);
  for (const Assignment& assignment : assignments) {
    if (table.find(assignment.name) != nullptr)
      refuse_values(assignment, fmt::format("{} has a column for it too. Keep one.", table_path));
  }
  return table;
}

}  // namespace psim
