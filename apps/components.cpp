#include <iostream>

#include "apps/commands.hpp"
#include "lib/cli/report/component_reference.hpp"
#include "lib/cli/report/json.hpp"
#include "lib/components/catalogue.hpp"

namespace psim {
namespace {

Options components_options() {
  return {
      run_option("json"),
      {"markdown", "", "Print the full reference as Markdown",
       [](const OptionValue& v, Request& r) { r.markdown = v.flag(); }},
  };
}

void print_components(const CommandLine& line) {
  Request request;
  apply_options(components_options(), line.options, request);
  if (request.json && request.markdown) throw InputError("give --json or --markdown, not both.");
  if (line.operands.size() > 1) throw InputError("give one type, or none to list them all.");

  std::vector<const ComponentType*> types = Catalogue::built_in().types();
  if (!line.operands.empty()) types = {&Catalogue::built_in().at(line.operands.front())};
  if (request.json) {
    std::cout << component_types_json(types);
  } else if (request.markdown) {
    std::cout << component_reference_markdown(types);
  } else {
    std::cout << (line.operands.empty() ? component_list(types) : component_page(*types.front()));
  }
}

}  // namespace

Command components_command() {
  return {.name = "components",
          .operands = "[TYPE]",
          .summary = "List the component types, or one type's parameters",
          .example = "Guide",
          .options = components_options(),
          .run = print_components,
          .takes = Operands::kType};
}

}  // namespace psim
