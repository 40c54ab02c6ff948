#include "lib/components/compiled/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "lib/base/units.hpp"
#include "lib/base/utf8.hpp"
#include "lib/components/arguments.hpp"
#include "lib/results/tally/names.hpp"

namespace psim::compiled {
namespace {

std::string text_of(const char* text) { return as_valid_utf8(text != nullptr ? text : ""); }

// A name that is reserved or taken gets a number.
template <class IsFree>
std::string free_name_like(const std::string& text, const IsFree& is_free) {
  constexpr std::size_t kLongest = 56;
  std::string stem;
  for (const unsigned char c : text.substr(0, kLongest)) {
    if (std::isalnum(c) != 0 || !stem.ends_with('_') || c == '_')
      stem += std::isalnum(c) != 0 ? static_cast<char>(c) : '_';
  }
  std::string name = stem;
  for (int number = 2; !is_free(name); ++number)
    name = fmt::format("{}{}_{}", number > 99 || stem.empty() || std::isdigit(stem[0]) != 0 ? "_" : "", stem,
                       number);
  return name;
}

// An axis that runs downwards is turned round, and one without a length counts its bins.
std::pair<double, double> limits_of(const psim_output& made, int axis) {
  const auto [low, high] = std::minmax(made.limits[axis][0], made.limits[axis][1]);
  if (low < high && std::isfinite(high - low)) return {low, high};
  return {0, axis == 0 ? made.rows : made.columns};
}

// McStas's labels end in a unit, as in "Wavelength [AA]".
AxisLayout axis_of(const psim_output& made, int axis, const std::vector<AxisLayout>& earlier) {
  const std::string label = text_of(made.labels[axis]);
  const std::size_t opening = label.rfind('['), closing = label.rfind(']');
  const std::string unit = opening < closing && closing != std::string::npos
                               ? label.substr(opening + 1, closing - opening - 1)
                               : "";
  const std::optional<std::string> standard =
      unit.empty() ? std::nullopt : standard_unit(boost::replace_all_copy(unit, "\\gm", "u"));
  const std::string meaning = boost::trim_copy(label.substr(0, opening));
  const std::string wanted = !text_of(made.variable).empty() ? text_of(made.variable)
                             : !meaning.empty()              ? boost::to_lower_copy(meaning)
                                                             : std::string(1, "xy"[axis]);
  const auto is_free = [&](const std::string& name) {
    return axis_name_problem(name).empty() && std::ranges::count(earlier, name, &AxisLayout::name) == 0;
  };
  const auto [low, high] = limits_of(made, axis);
  return {free_name_like(wanted, is_free),
          standard.value_or("1"),
          standard ? meaning : label,
          low,
          high,
          static_cast<int>(axis == 0 ? made.rows : made.columns)};
}

void add_columns(const psim_output& made, Output& output) {
  std::istringstream names(text_of(made.labels[1]));
  std::vector<EventColumn>& columns = output.layout.columns;
  const auto is_free = [&](const std::string& name) {
    return axis_name_problem(name).empty() && std::ranges::count(columns, name, &EventColumn::name) == 0;
  };
  for (int i = 0; i < made.columns; ++i) {
    std::string name;
    if (!(names >> name)) name = fmt::format("column_{}", i + 1);
    if ((name == "p" || name == "I") && output.weight_column < 0) {
      output.weight_column = i;
    } else {
      columns.push_back({free_name_like(name, is_free), "1"});
    }
    output.layout.mccode.columns.push_back(
        {name, output.weight_column == i ? "intensity" : columns.back().name});
  }
}

}  // namespace

std::string key_of(const psim_output& made) {
  return fmt::format("{} {}", made.rank,
                     made.file != nullptr && *made.file != '\0' ? made.file
                     : made.title != nullptr                    ? made.title
                                                                : "");
}

// The first output has the component's name, and later ones add that of their file.
Output output_from(const psim_output& made, int component, const std::string& component_name,
                   const std::string& key, const std::vector<Output>& earlier) {
  Output output{component, key, {.name = component_name, .title = text_of(made.title)}};
  if (std::ranges::count(earlier, component, &Output::component) > 0) {
    std::string ending = names_nothing(text_of(made.file))
                             ? text_of(made.title)
                             : std::filesystem::path(text_of(made.file)).filename().string();
    if (ending.starts_with(component_name)) ending.erase(0, component_name.size());
    boost::erase_last(ending, ".dat");
    boost::trim_if(ending, !boost::is_alnum());
    output.layout.name =
        free_name_like(fmt::format("{}_{}", component_name, ending), [&](const std::string& name) {
          return monitor_name_problem(name).empty() && !name.ends_with('_') &&
                 std::ranges::none_of(earlier,
                                      [&](const Output& other) { return other.layout.name == name; });
        });
  }
  for (int axis = 0; axis < made.rank; ++axis)
    output.layout.axes.push_back(axis_of(made, axis, output.layout.axes));
  output.layout.mccode = {.title = text_of(made.title),
                          .labels = {text_of(made.labels[0]), text_of(made.labels[1])},
                          .variable = text_of(made.variable),
                          .file = names_nothing(text_of(made.file)) ? "" : text_of(made.file)};
  output.lacks_errors = made.rank >= 0 && (made.rays == nullptr || made.squares == nullptr);
  if (made.rank < 0) {
    output.layout.kind = MonitorLayout::Kind::kEvents;
    add_columns(made, output);
  }
  return output;
}

void Reading::take(const psim_output& made) {
  limits = {limits_of(made, 0), limits_of(made, 1)};
  const auto copy = [&](const double* from, std::vector<double>& to) {
    if (from == nullptr) return to.assign(made.rows * made.columns, 0);
    to.assign(from, from + made.rows * made.columns);
    const bool turns_rows = made.limits[0][0] > made.limits[0][1],
               turns_columns = made.limits[1][0] > made.limits[1][1];
    if (turns_rows) std::ranges::reverse(to);
    for (long row = 0; turns_rows != turns_columns && row < made.rows; ++row)
      std::ranges::reverse(std::span(to).subspan(row * made.columns, made.columns));
  };
  copy(made.rays, rays);
  copy(made.weights, weights);
  copy(made.squares, squares);
}

void Reading::add_rows(const psim_output& made, long first_row, int weight_column) {
  for (std::vector<double>* sums : {&rays, &weights, &squares}) sums->resize(1);
  for (long row = first_row; row < made.rows; ++row) {
    const double weight = weight_column < 0 ? 0 : made.weights[row * made.columns + weight_column];
    rays[0] += 1;
    weights[0] += weight;
    squares[0] += weight * weight;
  }
}

void visit_outputs(Image& image, int component, bool with_finally, const OutputVisitor& visit) {
  std::map<std::string, int> counts;
  const auto earlier = std::exchange(image.on_output, [&](int /*component*/, const psim_output& made) {
    if (made.rank >= 0 && made.rows * made.columns == 0) return;
    const std::string key = key_of(made);
    const int count = counts[key]++;
    visit(count == 0 ? key : fmt::format("{} {}", key, count), made);
  });
  const bool spoke = std::exchange(image.speaks, false);
  image.run_section(component, "SAVE", &psim_class::save);
  if (with_finally) image.run_section(component, "FINALLY", &psim_class::finally);
  image.speaks = spoke;
  image.on_output = earlier;
}

}  // namespace psim::compiled
