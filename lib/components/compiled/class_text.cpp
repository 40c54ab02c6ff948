#include "lib/components/compiled/class_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace psim::compiled {
namespace {

// An untyped parameter that is no macro holds a number.
std::string member_for(const ParameterDefinition& parameter) {
  switch (parameter.type) {
    case CType::kInt: return "int " + parameter.name;
    case CType::kVector: return "double* " + parameter.name;
    case CType::kString:
      return fmt::format(fmt::runtime(parameter.is_definition ? "char* {}" : "char {}[16384]"),
                         parameter.name);
    default: return "double " + parameter.name;
  }
}

std::string setting_of(const ParameterDefinition& parameter, std::size_t index) {
  const std::string value = fmt::format("values[{}]", index), member = "_comp->_parameters." + parameter.name;
  const std::string usual = parameter.default_text.value_or("0");
  switch (parameter.type) {
    case CType::kString:
      if (parameter.is_definition)
        return fmt::format("{0} = *{1}.text ? psim_copy({1}.text, 0) : 0;", member, value);
      return fmt::format("stracpy({0}, {1}.text, sizeof {0});", member, value);
    case CType::kVector:
      return fmt::format("{0} = {1}.is_given ? psim_copy({1}.list, {1}.bytes) : {2};", member, value,
                         usual.starts_with('{')
                             ? fmt::format("psim_copy((double[]){0}, sizeof((double[]){0}))", usual)
                             : "0");
    default: return fmt::format("{0} = {1}.is_given ? {1}.number : ({2});", member, value, usual);
  }
}

std::string first_value_of(const Class& one, const std::string& variable) {
  return fmt::format("psim_first_{}_{}", one.number, variable);
}

bool has_initialiser(const Item& item) {
  return std::ranges::any_of(item.variables, &Item::Variable::is_initialised);
}

bool is_condition(const Item& item) {
  return item.kind == Item::Kind::kDirective && item.words.size() > 1 &&
         item.words[1].is_any_of({"if", "ifdef", "ifndef", "elif", "else", "endif"});
}

std::string text_at(const Words& words, const Location& where) {
  return with_line_marks({{joined(words), where}});
}

Words without_static(Words words) {
  if (words[0].text == "static") words[0].text.clear();
  return words;
}

// The functions of a type's later classes get other names.
Replacements constants_of(const Class& one) {
  Replacements names = one.macros;
  for (const auto& [item, where] : one.analysis->declarations) {
    if (item.kind == Item::Kind::kFunction && one.name != one.type->name)
      names[item.function] = fmt::format("{}_{}", item.function, one.number);
  }
  return names;
}

// Writes those of DECLARE's items for which `text_of` returns any text, under their #if directives.
template <class TextOf>
std::string select_declarations(const Class& one, const TextOf& text_of) {
  std::string text;
  for (const auto& [item, where] : one.analysis->declarations)
    text += is_condition(item) ? text_at(item.words, where) : text_of(item, where);
  return text;
}

std::string function_text(const Class& one, std::string_view section, const std::string& body) {
  return fmt::format(
      "static void psim_{0}_{1}(void* psim_address) {{\n  _class_{2}* const _comp = psim_address;\n  "
      "{{{3}}}\n}}\n",
      section, one.number, one.name, body);
}

// Lists the numbers that TRACE sets or adds to. Sums matter only where the last sections print something.
std::string variables_listing(const Class& one) {
  const Analysis& type = *one.analysis;
  std::set<std::string> at_the_end = names_in(type.definition.save);
  at_the_end.merge(names_in(type.definition.finally));
  const bool prints = at_the_end.contains("printf") || at_the_end.contains("fprintf");
  std::set<std::string> listed;
  std::string text;
  for (const Use& use : type.trace_uses) {
    const auto sets = [&](const Use& other) {
      return other.path == use.path && (other.kind == Use::Kind::kAssign || other.kind == Use::Kind::kChange);
    };
    const bool is_sum = use.kind == Use::Kind::kAdd && prints && std::ranges::none_of(type.trace_uses, sets);
    const bool is_set = sets(use) && use.subscripts == 0;
    if (!(is_sum || is_set) || use.is_indirect || use.is_conditional || one.macros.contains(use.name) ||
        !listed.insert(use.path).second)
      continue;
    const std::string whole = "_comp->_parameters." + use.path;
    std::string element = whole, pointers = "0";
    for (int i = 0; i < use.subscripts; ++i, element += "[0]")
      pointers +=
          fmt::format(" + __builtin_types_compatible_p(__typeof__({0}), __typeof__(&{0}[0]))", element);
    text += fmt::format("\n  PSIM_VARIABLE(\"{}\", {:d}, {}, {}, {});", use.path, is_sum, whole, pointers,
                        element);
  }
  return text;
}

}  // namespace

Replacements variables_of(const Class& one) {
  Replacements names = constants_of(one);
  for (const std::string& name : one.analysis->variables)
    names.try_emplace(name, "(_comp->_parameters." + name + ')');
  return names;
}

Replacements variables_of_ray(Particle particle) {
  Replacements names;
  for (const std::string& name : ray_variables(particle)) names[name] = "(_particle->" + name + ')';
  return names;
}

std::string declarations_text(const Class& one) {
  const bool is_first = one.name == one.type->name;
  // A variable with an initialiser takes its type and its first value from a static one.
  const std::string outside = select_declarations(one, [&](const Item& item, const Location& where) {
    if (item.kind == Item::Kind::kFunction || (item.kind == Item::Kind::kType && !is_first))
      return std::string();
    if (item.kind != Item::Kind::kVariables) return text_at(item.words, where);
    if (!has_initialiser(item)) return std::string();
    Words words = without_static(item.words);
    for (const Item::Variable& variable : item.variables)
      words[variable.word].text = first_value_of(one, words[variable.word].text);
    words[0].gap = "static ";
    return text_at(words, where);
  });
  std::string members;
  for (const ParameterDefinition& parameter : one.analysis->definition.parameters) {
    if (!one.macros.contains(parameter.name))
      members += with_line_marks({{member_for(parameter) + ';', one.analysis->definition.where}});
  }
  members += select_declarations(one, [&](const Item& item, const Location& where) {
    if (item.kind != Item::Kind::kVariables) return std::string();
    if (!has_initialiser(item)) return text_at(without_static(item.words), where);
    std::string text;
    for (const Item::Variable& variable : item.variables) {
      const std::string& name = item.words[variable.word].text;
      text += fmt::format("__typeof__({}) {};\n", first_value_of(one, name), name);
    }
    return text;
  });
  const std::string functions = select_declarations(one, [](const Item& item, const Location& where) {
    return item.kind == Item::Kind::kFunction ? text_at(item.words, where) : "";
  });
  std::string text = with_variables(outside, constants_of(one));
  text += fmt::format("typedef struct {{{}}} _class_{}_parameters;\n",
                      with_variables(members.empty() ? "int _none;" : members, one.macros), one.name);
  text += fmt::format(
      "typedef struct {{\n  PSIM_COMPONENT_FIELDS\n  _class_{0}_parameters _parameters;\n}} _class_{0};\n",
      one.name);
  if (functions.empty()) return text;
  // The functions of a DECLARE work on the component that has called them.
  return text + fmt::format("#define _comp ((_class_{}*)psim_current){}#undef _comp\n", one.name,
                            with_variables(functions, variables_of(one)));
}

std::string ray_function_text(const std::string& name, const Class& one, const std::string& statements) {
  return fmt::format(R"(
PSIM_C_FN void {0}_body(_class_{1}* const _comp, _class_particle* const _particle, double* psim_outputs,
                        int* psim_result) {{
  {{{2}}}
}}
static int {0}(void* psim_address, psim_ray* psim_ray_in, psim_cell* psim_cells, double* psim_outputs) {{
  _class_{1}* const _comp = (_class_{1}*)psim_address;
  _class_particle psim_particle;
  int psim_result = 1;
  psim_load(&psim_particle, psim_ray_in, psim_cells);
  {0}_body(_comp, &psim_particle, psim_outputs, &psim_result);
  psim_store(&psim_particle, psim_ray_in, psim_cells);
  return psim_result;
}}
)",
                     name, one.name, statements);
}

std::string trace_text(const Class& one, bool is_for_gpu, const std::string& extends) {
  using enum Use::Kind;
  const Analysis& type = *one.analysis;
  Replacements names = variables_of(one), sums;
  std::string copies;
  for (const std::string& name : is_for_gpu ? type.variables : std::set<std::string>{}) {
    const Uses uses{type.trace_uses};
    const bool is_set = uses.has(name, {kAssign, kChange});
    if (one.macros.contains(name) || !(is_set || (uses.has(name, {kAddress}) && !uses.has(name, {kAdd}))))
      continue;
    copies += fmt::format(
        "psim::kernel::Private<decltype(_comp->_parameters.{0}), {1}> "
        "psim_own_{0}{{_comp->_parameters.{0}}};\n",
        name, is_set ? 8192 : 256);
    // A member that the rays only add to stays shared.
    for (const Use& use : uses.all) {
      const auto sets = [&](const Use& other) {
        return (other.path == use.path || other.path == name) &&
               (other.kind == kAssign || other.kind == kChange);
      };
      if (use.name == name && use.kind == kAdd && std::ranges::none_of(uses.all, sets))
        sums[use.path] = "_comp->_parameters." + use.path;
    }
    names[name] = fmt::format("(psim_own_{}.value)", name);
  }
  std::string outputs;
  for (std::size_t i = 0; i < one.type->outputs.size(); ++i)
    outputs += fmt::format("psim_outputs[{}] = {};", i, names.at(one.type->outputs[i]));
  names.merge(variables_of_ray(type.definition.particle));
  const std::string trace =
      with_variables(with_paths_replaced(with_line_marks(type.definition.trace), sums), names);
  return ray_function_text(fmt::format("psim_trace_{}", one.number), one,
                           fmt::format("{}{{{}{}}}{}", copies, trace, extends, outputs));
}

std::string sections_text(const Class& one, const std::string& extends) {
  const Definition& definition = one.analysis->definition;
  std::string settings;
  for (std::size_t i = 0; i < definition.parameters.size(); ++i) {
    if (!one.macros.contains(definition.parameters[i].name))
      settings += with_line_marks({{setting_of(definition.parameters[i], i), definition.where}});
  }
  settings += select_declarations(one, [&](const Item& item, const Location& /*where*/) {
    std::string text;
    if (item.kind != Item::Kind::kVariables || !has_initialiser(item)) return text;
    for (const Item::Variable& variable : item.variables) {
      const std::string& name = item.words[variable.word].text;
      text += fmt::format("memcpy((void*)&_comp->_parameters.{0}, &{1}, sizeof {1});\n", name,
                          first_value_of(one, name));
    }
    return text;
  });
  std::string text = fmt::format(
      "static void psim_set_{0}(void* psim_address, const psim_value* values) {{\n  _class_{1}* _comp = "
      "psim_address;{2}}}\n",
      one.number, one.name, settings);
  std::string functions;
  const auto add = [&](std::string_view section, const std::string& body) {
    if (!body.empty()) text += function_text(one, section, body);
    functions += body.empty() ? "0, " : fmt::format("psim_{}_{}, ", section, one.number);
  };
  const auto body_of = [&](const Code& code) {
    return code.empty() ? "" : with_variables(with_line_marks(code), variables_of(one));
  };
  add("initialize", body_of(definition.initialize));
  add("save", body_of(definition.save));
  add("finally", body_of(definition.finally));
  // Within MCDISPLAY, line(...) stands for mcdis_line(...), and so on.
  Code display = definition.display;
  for (script::Source& piece : display) {
    Words words = words_of(piece.text);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i + 1].text == "(" &&
          words[i].is_any_of({"magnify", "line", "dashed_line", "multiline", "rectangle", "box", "circle",
                              "cylinder", "sphere", "cone", "polygon", "polyhedron"}))
        words[i].text = "mcdis_" + words[i].text;
    }
    piece.text = joined(words);
  }
  add("display", body_of(display));
  add("variables", variables_listing(one));
  if (one.type->compiled) text += trace_text(one, false, extends);
  return text +
         fmt::format(
             "static const psim_class psim_class_{0} = {{sizeof(_class_{1}), psim_set_{0}, {2}{3}}};\n",
             one.number, one.name, functions,
             one.type->compiled ? fmt::format("psim_trace_{}", one.number) : "0");
}

}  // namespace psim::compiled
