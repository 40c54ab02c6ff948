#include "lib/cli/report/component_reference.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "lib/cli/report/text_table.hpp"
#include "lib/components/compiled/analysis.hpp"
#include "lib/instrument/component_keys.hpp"

namespace psim {
namespace {

std::string in_lower_case(std::string_view name) { return boost::to_lower_copy(std::string(name)); }

std::string parameter_table(const ComponentType& type, std::string (TextTable::*format)() const) {
  if (type.parameters.empty()) return "It has no parameters.\n";
  TextTable table({{"parameter"}, {"unit"}, {"default"}, {"values"}, {"meaning"}});
  for (const ParameterType& parameter : type.parameters) {
    table.add({parameter_key(std::string(parameter.name)), std::string(parameter.unit),
               default_text(parameter),
               std::string(parameter.left_out ? "left out" : allowed_values(parameter.domain)),
               std::string(parameter.doc)});
  }
  return (table.*format)();
}

// Returns paragraphs, each followed by a blank line.
std::string type_remarks(const ComponentType& type) {
  std::string text;
  if (!type.outputs.empty())
    text += fmt::format("Its `extend` also sees `{}`.\n\n", fmt::join(type.outputs, "`, `"));
  if (type.compiled) text += fmt::format("It is compiled from {}.\n\n", type.compiled->definition.where.file);
  if (type.cpu_only || (type.compiled && type.compiled->definition.is_noacc))
    text += "It runs on the CPU only.\n\n";
  return text;
}

std::string example_table(const ComponentType& type) {
  const bool lacks_line_end = !type.example.empty() && !type.example.ends_with('\n');
  return fmt::format("[[component]]\nname = \"{}\"\ntype = \"{}\"\n{}{}", in_lower_case(type.name), type.name,
                     type.example, lacks_line_end ? "\n" : "");
}

}  // namespace

std::string component_list(const std::vector<const ComponentType*>& types,
                           std::vector<std::string> from_files) {
  TextTable table({{}, {}});
  for (const ComponentType* type : types) table.add({std::string(type->name), std::string(type->summary)});
  for (const ComponentType* type : types) std::erase(from_files, type->name);
  std::string others = from_files.empty() ? "" : "\nThese types are compiled from .comp files:\n";
  for (std::size_t i = 0; i < from_files.size(); ++i)
    others += fmt::format(fmt::runtime(i % 3 == 2 || i + 1 == from_files.size() ? "{}\n" : "{:35} "),
                          from_files[i]);
  return table.text() + others + "\n`psim components TYPE` prints a type's parameters.\n";
}

std::string component_page(const ComponentType& type) {
  return fmt::format("{}: {}.\n\n{}\n{}Example:\n\n{}", type.name, type.summary,
                     parameter_table(type, &TextTable::text), type_remarks(type), example_table(type));
}

std::string component_reference_markdown(const std::vector<const ComponentType*>& types) {
  std::string text =
      "# Components\n\n"
      "Types, parameters, defaults and units are those of McStas 3.7.\n"
      "A parameter marked \"left out\" is McStas's alone: psim refuses any value but its default.\n"
      "A default marked \"McStas\" holds in McStas's dialect, and the other in TOML.\n\n"
      "| type | what it is |\n|---|---|\n";
  for (const ComponentType* type : types) {
    text += fmt::format("| [{}](#{}) | {} |\n", type->name, in_lower_case(type->name),
                        markdown_escaped(type->summary));
  }
  for (const ComponentType* type : types) {
    text +=
        fmt::format("\n## {}\n\n{}.\n\n{}\n{}```toml\n{}```\n", type->name, markdown_escaped(type->summary),
                    parameter_table(*type, &TextTable::markdown), type_remarks(*type), example_table(*type));
  }
  return text;
}

std::string default_text(const ParameterType& parameter) {
  std::string text = std::holds_alternative<Required>(parameter.default_value) ? "required" : "unset";
  if (const auto* number = std::get_if<double>(&parameter.default_value)) text = fmt::to_string(*number);
  if (const auto* quoted = std::get_if<std::string_view>(&parameter.default_value))
    text = fmt::format("\"{}\"", *quoted);
  if (parameter.mcstas_default) text += fmt::format(" (McStas: {})", *parameter.mcstas_default);
  return text;
}

std::string_view allowed_values(Domain domain) {
  switch (domain) {
    case Domain::kAny:
    case Domain::kExtended:
    case Domain::kRadius:
    case Domain::kUntyped: return "any";
    case Domain::kNonNegative: return ">= 0";
    case Domain::kPositive: return "> 0";
    case Domain::kFraction: return "0 to 1";
    case Domain::kInteger: return "integer";
    case Domain::kCount: return "1, 2, ...";
    case Domain::kFlag: return "flag";
    case Domain::kList: return "list";
    case Domain::kText: return "text";
    case Domain::kFile: return "file";
  }
  return "";
}

}  // namespace psim
