#include "lib/data/gemmi/symmetry.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <gemmi/symmetry.hpp>
#include <gemmi/util.hpp>

namespace psim {
namespace {

SymmetryOperation operation_of(const gemmi::Op& operation) {
  const auto vector = [](const std::array<int, 3>& parts) {
    constexpr double kWhole = gemmi::Op::DEN;
    return Vector{parts[0] / kWhole, parts[1] / kWhole, parts[2] / kWhole};
  };
  return {{vector(operation.rot[0]), vector(operation.rot[1]), vector(operation.rot[2])},
          vector(operation.tran)};
}

SpaceGroup operations_of(const gemmi::GroupOps& group) {
  SpaceGroup operations;
  for (const gemmi::Op operation : group) operations.push_back(operation_of(operation));
  return operations;
}

// Older versions of gemmi take no decimals, so 0.3333 becomes 8/24. The result is empty if a number is no
// such fraction, or is too large for an operation.
std::string with_fractions(const std::string& text) {
  constexpr const char* kDigits = ".0123456789";
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of(kDigits, at), text.size());
    if (end == at) {
      result += text[at++];
      continue;
    }
    double number = 0;
    const auto parsed = std::from_chars(text.data() + at, text.data() + end, number);
    const double parts = number * gemmi::Op::DEN;
    if (parsed.ec != std::errc() || number > 24 || std::abs(parts - std::round(parts)) > 0.1) return "";
    result += text.find('.', at) < end
                  ? std::to_string(std::lround(parts)) + '/' + std::to_string(gemmi::Op::DEN)
                  : text.substr(at, end - at);
    at = end;
  }
  return result;
}

// The ICSD ends a symbol in S or Z for the first or second origin, and in H or R for the axes.
std::string with_setting_after_colon(std::string name) {
  name = gemmi::trim_str(gemmi::to_lower(name));
  const std::size_t ending = name.size() < 3 ? std::string::npos : std::string_view("szhr").find(name.back());
  if (ending == std::string::npos || name.find(':') != std::string::npos) return name;
  name.back() = ':';
  return name + "12HR"[ending];
}

}  // namespace

std::optional<SymmetryOperation> parse_symmetry_operation(const std::string& text) {
  constexpr std::size_t kLongest = 200;
  if (text.size() > kLongest) return std::nullopt;
  try {
    const SymmetryOperation operation = operation_of(gemmi::parse_triplet(with_fractions(text)));
    const double determinant = dot(operation.rows[0], cross(operation.rows[1], operation.rows[2]));
    return std::abs(std::abs(determinant) - 1) < 1e-9 ? std::optional(operation) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

SpaceGroup space_group_of_hall_symbol(const std::string& symbol) {
  try {
    return operations_of(gemmi::symops_from_hall(symbol.c_str()));
  } catch (const std::runtime_error&) {
    return {};
  }
}

std::vector<SpaceGroup> space_groups_named(const std::string& name, const std::array<double, 3>& angles) {
  const auto find = [&](const std::string& symbol) {
    return gemmi::find_spacegroup_by_name(symbol, angles[0], angles[2]);
  };
  std::string symbol = with_setting_after_colon(name);
  if (symbol.empty() || symbol[0] == '0') return {};
  const gemmi::SpaceGroup* group = find(symbol);
  // Before 1983, cubic groups such as F m -3 m were written without the bar.
  if (const std::size_t three = symbol.find('3'); group == nullptr && three != std::string::npos)
    group = find(symbol.insert(three, "-"));
  if (group == nullptr) return {};
  if (group->ext == 0 || symbol.find(':') != std::string::npos) return {operations_of(group->operations())};
  const std::string stem = group->hm;
  if (group->ext == 'H' || group->ext == 'R') return {operations_of(find(stem)->operations())};
  return {operations_of(find(stem + ":1")->operations()), operations_of(find(stem + ":2")->operations())};
}

}  // namespace psim
