#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>

#include "kernels/windows/window.hpp"
#include "lib/components/curve.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

using kernel::FilterAction;
using kernel::FilterVariable;

// This holds what a text says of a filter's table. Of several words, the last in these lists counts.
struct FilterWords {
  explicit FilterWords(const DataFile& file) : FilterWords(file.text()) {}

  explicit FilterWords(std::string_view text) {
    using enum FilterVariable;
    constexpr std::pair<std::string_view, FilterVariable> kVariables[] = {
        {" k ", kWavenumber},    {" q ", kWavenumber}, {"wavevector", kWavenumber},
        {" e ", kEnergy},        {"omega", kEnergy},   {"energy", kEnergy},
        {"lambda", kWavelength}, {" L ", kWavelength}, {"wavelength", kWavelength}};
    for (const auto& [word, meaning] : kVariables) {
      if (text.find(word) != std::string_view::npos) variable = meaning;
    }
    // These must be whole words, or "offset" would replace every weight.
    std::string words = fmt::format(" {} ", text);
    std::ranges::replace_if(
        words, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    constexpr std::pair<std::string_view, FilterAction> kActions[] = {
        {" set ", FilterAction::kSet},
        {" add ", FilterAction::kAdd},
        {" multiply ", FilterAction::kMultiply}};
    for (const auto& [word, meaning] : kActions) {
      if (words.find(word) != std::string::npos) action = meaning;
    }
  }

  std::optional<FilterVariable> variable;
  std::optional<FilterAction> action;
};

FilterWords read_filter_options(const Arguments& arguments) {
  const std::vector<std::string> known = {"wavevector", "k", "q", "energy",   "omega", "e",   "wavelength",
                                          "lambda",     "l", "p", "multiply", "set",   "add", "verbose"};
  const std::string text = boost::to_lower_copy(arguments.text("options"));
  std::string understood = " ";
  constexpr std::string_view kGaps = " \t,;[]()";
  for (std::size_t start = text.find_first_not_of(kGaps); start != std::string::npos;) {
    const std::size_t end = text.find_first_of(kGaps, start);
    const std::string word = text.substr(start, end - start);
    if (std::ranges::find(known, word) == known.end()) {
      arguments.object_to("options", fmt::format("'{}' is no option.{}", word, did_you_mean(word, known)));
    }
    understood += (word == "l" ? "lambda" : word) + " ";
    start = text.find_first_not_of(kGaps, end);
  }
  return FilterWords(understood);
}

// The file's comments overrule the options.
FilterWords read_filter_words(const Arguments& arguments) {
  FilterWords words = read_filter_options(arguments);
  if (arguments.text("filename").empty()) return words;
  const auto& comments = arguments.read<FilterWords>("filename");
  const auto overrule = [&](auto& option, const auto& comment) {
    if (option && comment && option != comment) {
      arguments.warn(fmt::format("the comments in {} contradict options = \"{}\", and count in their place.",
                                 arguments.text("filename"), arguments.text("options")));
    }
    if (comment) option = comment;
  };
  if (!words.action && comments.action.value_or(FilterAction::kMultiply) != FilterAction::kMultiply) {
    arguments.warn(
        "a comment in the file says 'set' or 'add', so the table does not multiply the weights. Reword the "
        "comment, or put that word in options.");
  }
  overrule(words.variable, comments.variable);
  overrule(words.action, comments.action);
  if (!words.variable) {
    arguments.object_to("filename",
                        "nothing says what the first column is, so the filter does nothing. Put wavevector, "
                        "energy or wavelength in options.");
  }
  return words;
}

kernel::Curve<double> read_filter_table(const Arguments& arguments, FilterVariable variable) {
  const Column place = variable == FilterVariable::kWavenumber   ? Column::kWavenumber
                       : variable == FilterVariable::kEnergy     ? Column::kEnergy
                       : variable == FilterVariable::kWavelength ? Column::kWavelength
                                                                 : Column::kUnknown;
  const TabulatedFunction function = read_function(arguments, "filename", place, Column::kTransmission);
  std::vector<double> values = function.y;
  if (std::ranges::min(values) < 0) {
    arguments.warn(fmt::format("negative values in {} count as 0.", arguments.text("filename")));
  }
  for (double& value : values) value = std::max(value, 0.0) * arguments.number("scaling");
  return make_curve(arguments.pools(), function.x, values);
}

Kernel build_filter_gen(Arguments& arguments) {
  const FilterWords words = read_filter_words(arguments);
  const bool has_table = !arguments.text("filename").empty() && arguments.flag("thickness");
  const FilterVariable variable = words.variable.value_or(FilterVariable::kNone);
  Kernel made = make_kernel(kernel::TableFilter<double>{
      read_rectangle(arguments), variable, words.action.value_or(FilterAction::kMultiply),
      has_table ? read_filter_table(arguments, variable) : kernel::Curve<double>{},
      arguments.number("thickness"), static_cast<double>(arguments.ncount())});
  if (words.action.value_or(FilterAction::kMultiply) != FilterAction::kMultiply)
    made.traits |= kernel::kNeedsNcount | kernel::kSetsWeight;
  return made;
}

}  // namespace

ComponentType filter_gen_type() {
  const ParameterTypes own = {
      {"filename", "", "", kFile, "Table of transmission against wavevector, energy or wavelength"},
      {"options", "", "", kText,
       "wavevector, energy or wavelength; multiply, set or add. The file's comments overrule them"},
      {"thickness", "1", 1.0, kNonNegative, "Relative to the table's: the power of the scaled values"},
      {"scaling", "1", 1.0, kNonNegative, "Factor on the table's values"},
      {"verbose", "1", 0.0, kFlag, "No effect in psim"},
  };
  return {
      .name = "Filter_gen",
      .summary = "A thin filter in an absorbing frame, with its transmission in a table",
      .parameters = own + rectangle_parameters(0.05, 0.05),
      .example = "xwidth = 0.1\nyheight = 0.1\noptions = \"wavelength multiply\"\n",
      .build = build_filter_gen,
      .role = Role::kOther,
      .outline = draw::window,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
