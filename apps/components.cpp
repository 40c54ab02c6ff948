#include <filesystem>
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
      run_option("particle"),
      run_option("include"),
      run_option("use-comp"),
      {"markdown", "", "Print the full reference as Markdown",
       [](const OptionValue& v, Request& r) { r.markdown = v.flag(); }},
  };
}

void print_components(const CommandLine& line) {
  Request request;
  apply_options(components_options(), line.options, request);
  if (request.json && request.markdown) throw InputError("give --json or --markdown, not both.");
  if (line.operands.size() > 1) throw InputError("give one type, or none to list them all.");

  std::vector<const ComponentType*> types =
      Catalogue::built_in(request.types.particle.value_or(Particle::kNeutron)).types();
  // An instrument in the current folder, with one component, finds the type as a run would.
  Instrument instrument{.sources = {{"."}}};
  if (!line.operands.empty()) {
    const std::filesystem::path named = line.operands.front();
    const std::string name = named.extension() == ".comp" ? named.stem() : named;
    instrument.components.push_back({.type = name, .type_where = {named}});
    add_comp_types(instrument, request.types);
    types = {&catalogue_of(instrument).at(name)};
  }
  if (request.json) {
    std::cout << component_types_json(types);
  } else if (request.markdown) {
    std::cout << component_reference_markdown(types);
  } else {
    std::cout << (line.operands.empty() ? component_list(types, comp_type_names(request.types))
                                        : component_page(*types.front()));
  }
}

}  // namespace

Command components_command() {
  return {.name = "components",
          .operands = "[TYPE | FILE.comp]",
          .summary = "List the component types, or one type's parameters",
          .example = "Guide",
          .options = components_options(),
          .run = print_components,
          .takes = Operands::kType};
}

}  // namespace psim
