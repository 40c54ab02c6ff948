#include "lib/components/compiled/type.hpp"

#include <fmt/core.h>

#include "lib/components/compiled/program.hpp"
#include "lib/components/compiled/trace.hpp"
#include "lib/components/drawing/drawing.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/data/text.hpp"

namespace psim::compiled {
namespace {

// The C works out a default that is no plain number or text.
ParameterType parameter_type_of(const ParameterDefinition& parameter, Catalogue& catalogue) {
  constexpr Domain kDomains[] = {kExtended, kInteger, kText, kList, kUntyped};
  ParameterType type{catalogue.keep(parameter.name), catalogue.keep(parameter.unit), kRequired,
                     kDomains[static_cast<int>(parameter.type)], catalogue.keep(parameter.doc)};
  if (!parameter.default_text) return type;
  const std::string& text = *parameter.default_text;
  const std::optional<double> number = parse_number(text);
  type.default_value = kUnset;
  if (text.starts_with('"')) {
    type.default_value = catalogue.keep(script::unquoted({script::Token::kString, text}));
  } else if (parameter.type == CType::kString) {
    type.default_value = "";
  } else if (number && parameter.type != CType::kVector) {
    type.default_value = parameter.type == CType::kInt ? std::trunc(*number) : *number;
  } else if (text != "0" && text != "NULL") {
    type.doc = catalogue.keep(fmt::format("{} (by default {})", parameter.doc, text));
  }
  return type;
}

// A script sees a few plain numbers of the component as the ray's outputs.
void offer_variables(ComponentType& type, const Code& extends) {
  const Analysis& analysis = *type.compiled;
  const Uses uses = uses_in(words_of(with_line_marks(extends)), analysis.variables);
  for (const Use& use : uses.all) {
    using enum Use::Kind;
    const std::string scalar = analysis.scalar_type_of(use.name);
    const auto& parameters = analysis.definition.parameters;
    const auto parameter = std::ranges::find(parameters, use.name, &ParameterDefinition::name);
    if (scalar.empty() || uses.has(use.name, {kAssign, kAdd, kChange, kAddress}) ||
        type.outputs.size() == kernel::kRayOutputs ||
        (parameter != parameters.end() && parameter->is_definition) ||
        std::ranges::count(type.outputs, use.name) > 0)
      continue;
    type.outputs.push_back(use.name);
    if (scalar == "int") type.extend_names[use.name] = fmt::format("((long){})", use.name);
  }
}

void draw_display(const draw::Subject& subject, draw::Drawing& drawing) {
  const Program::Lease image = subject.arguments.compiled_program().lease(true);
  image->on_line = [&](draw::Line line) { drawing.outline.lines.push_back(std::move(line)); };
  try {
    image->run_section(subject.arguments.component_number(), "MCDISPLAY", &psim_class::display);
  } catch (const RunError& error) {
    warn({}, error.what());
  }
}

Kernel build(Arguments& arguments) {
  Program& program = arguments.compiled_program();
  const int component = arguments.component_number();
  for (Output& output : program.outputs) {
    if (output.component != component) continue;
    const Arguments::Output added = arguments.add_monitor(output.layout);
    output.layout.tally = added.histogram.tally;
    output.layout.event_list = added.event_list;
  }
  const Class& one = program.unit().class_of(component);
  if (names_in(one.analysis->definition.trace).empty() && one.type->outputs.empty()) return arm_kernel();
  return make_compiled_kernel(arguments.compiled_link(), one.analysis->traits);
}

}  // namespace

void add_type(Catalogue& catalogue, Definition definition, const Code& extends) {
  const auto analysis = std::make_shared<const Analysis>(std::move(definition));
  ComponentType type{.name = analysis->definition.name,
                     .summary = analysis->definition.summary,
                     .build = build,
                     .role = analysis->role,
                     .outline = draw_display,
                     .starts_at_z0 = analysis->starts_at_z0,
                     .leaves_rays_alone = analysis->role == Role::kMarker,
                     .compiled = analysis};
  for (const ParameterDefinition& parameter : analysis->definition.parameters)
    type.parameters.push_back(parameter_type_of(parameter, catalogue));
  offer_variables(type, extends);
  catalogue.add(std::move(type));
}

}  // namespace psim::compiled
