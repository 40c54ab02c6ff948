#include "lib/components/monitors/nd_mccode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "lib/results/pixels.hpp"

namespace psim::nd {
namespace {

std::string users_label(const Arguments& arguments, const VariableType& type) {
  return arguments.text(fmt::format("username{}", type.name.back()));
}

std::string label_of(const Arguments& arguments, const VariableRequest& variable) {
  constexpr std::size_t kLongest = 30;
  const VariableType& type = *variable.type;
  const std::string label =
      type.kind == VariableType::Kind::kUser ? users_label(arguments, type) : std::string(type.mccode_label);
  return (label.size() > kLongest && type.kind != VariableType::Kind::kUser ? label.substr(0, kLongest)
                                                                            : label) +
         (variable.absolute ? " (abs)" : "") + (variable.logarithmic ? " (log)" : "");
}

std::string title_of(const Arguments& arguments, const Options& options, Shape shape) {
  // These are in the order of Shape.
  constexpr std::array kShapes{"Square", "Disk", "Sphere",      "Cylinder",
                               "Banana", "Box",  "on PREVIOUS", "OFF geometry"};
  const auto word_of = [&](const VariableRequest& variable) {
    const VariableType& type = *variable.type;
    return type.kind == VariableType::Kind::kUser ? users_label(arguments, type)
                                                  : std::string(type.mccode_word);
  };
  std::string title = ' ' + (options.signal ? word_of(*options.signal) : "Intensity");
  for (const VariableRequest& variable : options.variables) title += ' ' + word_of(variable);
  title += fmt::format(" Monitor ({})", kShapes.at(static_cast<std::size_t>(shape)));
  if (Geometry{shape}.is_solid()) title += options.incoming ? " [in]" : " [out]";
  return title;
}

// Where a monitor writes several files, or a list, the name's own ending gives way to the variables.
std::string stem_for_endings(std::string stem, bool needs_endings) {
  if (const std::size_t dot = stem.rfind('.'); needs_endings && dot != std::string::npos) stem[dot] = '_';
  return stem;
}

}  // namespace

std::string file_stem(const Arguments& arguments, const Options& options) {
  static const std::time_t kStart = std::time(nullptr);
  if (!arguments.text("filename").empty()) return arguments.text("filename");
  return options.file.empty() ? fmt::format("{}_{}", arguments.name(), kStart) : options.file;
}

std::string list_file(std::string stem, const McCodeHeader& header) {
  if (stem.find('.') != std::string::npos) return stem;
  stem += "_list";
  for (const auto& names : header.columns) stem += '.' + names[0];
  return stem;
}

McCodeHeader list_header(const Arguments& arguments, const Options& options, Shape shape,
                         const MonitorLayout& list) {
  McCodeHeader header{.title = title_of(arguments, options, shape), .columns = {{"p", "intensity"}}};
  auto column = list.columns.begin();
  for (const VariableRequest& variable : options.variables) {
    const VariableType& type = *variable.type;
    const bool is_ray_number =
        type.kind == VariableType::Kind::kRayNumber ||
        (type.kind == VariableType::Kind::kUser && arguments.text(type.name) == "_uid");
    header.columns.push_back({std::string(type.mccode_name), is_ray_number ? "ray_id"
                                                             : type.kind == VariableType::Kind::kPixel
                                                                 ? kPixelColumn
                                                                 : column++->name});
  }
  header.file = list_file(stem_for_endings(file_stem(arguments, options), true), header);
  return header;
}

McCodeHeader histogram_header(const Arguments& arguments, const Options& options, Shape shape,
                              const std::vector<VariableRequest>& variables, const MonitorLayout& histogram) {
  McCodeHeader header{.title = title_of(arguments, options, shape)};
  if (variables.empty()) {
    header.file = arguments.name();
    return header;
  }
  header.file = stem_for_endings(file_stem(arguments, options),
                                 options.list || (variables.size() == 1 && options.variables.size() > 1));
  header.labels[0] = label_of(arguments, variables[0]);
  std::string ending(variables[0].type->mccode_name);
  if (variables.size() == 2) {
    header.labels[1] = label_of(arguments, variables[1]);
    ending += fmt::format("_{}", variables[1].type->mccode_name);
    if (histogram.bin_count() > 1) header.title += " per bin";
  } else {
    header.title = header.labels[0] + " monitor";
    header.variable = ending;
    header.labels[1] = options.signal ? label_of(arguments, *options.signal)
                                      : fmt::format("Intensity [n/s{}{}]", options.per_cm2 ? "/cm2" : "",
                                                    histogram.bin_count() > 1 ? "/bin" : "");
  }
  if (header.file.find('.') == std::string::npos) header.file += '.' + ending;
  return header;
}

}  // namespace psim::nd
