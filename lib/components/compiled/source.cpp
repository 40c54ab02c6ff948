// This file puts a unit's C together, in the order that McStas gives it.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "lib/components/compiled/class_text.hpp"
#include "lib/components/compiled/runtime_text.hpp"

namespace psim::compiled {
namespace {

// A library that several types include comes only once.
Code without_repeats(const Code& code) {
  Code once;
  std::set<std::tuple<std::string, int, std::string_view>> seen;
  for (const script::Source& piece : code) {
    if (seen.emplace(std::filesystem::path(piece.where.file).filename(), piece.where.line, piece.text).second)
      once.push_back(piece);
  }
  return once;
}

Code shares_of(const Unit& unit) {
  Code shares;
  for (const Class& one : unit.classes) {
    const Code& share = one.analysis->definition.share;
    shares.insert(shares.end(), share.begin(), share.end());
  }
  shares.insert(shares.end(), unit.libraries.begin(), unit.libraries.end());
  return without_repeats(shares);
}

// COMP_GETPAR(name, ...) reaches a component through _NAME_var.
std::string components_by_name(const Unit& unit, const std::set<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < unit.components.size(); ++i) {
    const std::string& name = unit.components[i].name;
    if (!names.contains(name) && !names.contains('_' + name + "_var")) continue;
    text += fmt::format("#define _{}_var (*(_class_{}*)psim->components[{}])\n", name,
                        unit.class_of(static_cast<int>(i)).name, i);
  }
  return text;
}

Replacements instrument_parameters(const Unit& unit) {
  Replacements names;
  for (const Parameter& parameter : unit.parameters)
    names[parameter.name] = "(instrument->_parameters." + parameter.name + ')';
  return names;
}

// Only the names that the text has are replaced, which keeps the C of a long instrument short.
std::string with_own_variables(const Code& code, Replacements names, const std::set<std::string>& in_macros) {
  const std::set<std::string> mentioned = names_in(code);
  std::erase_if(names, [&](const auto& name) {
    return !mentioned.contains(name.first) && !in_macros.contains(name.first);
  });
  return with_variables(with_line_marks(code), names);
}

class OwnCodeWriter {
 public:
  explicit OwnCodeWriter(const Unit& unit) : unit_(unit), parameters_(instrument_parameters(unit)) {
    for (const script::Source& piece : unit.declarations) {
      for (const Item& item : items_in(words_of(piece.text))) {
        for (const Item::Variable& variable : item.variables) globals_.insert(item.words[variable.word].text);
        if (item.kind != Item::Kind::kDirective) continue;
        for (const Word& word : item.words) in_macros_.insert(word.text);
      }
    }
  }

  // An EXTEND that uses a local variable of TRACE has to stand there, and its own function is empty.
  std::string extends_within(const Class& one) const {
    std::string text;
    for (const OwnCode& code : unit_.own_code) {
      if (&unit_.class_of(code.component) == &one && is_within_trace(code))
        text += fmt::format("if (_comp->_index == {}) {{{}}}", code.component + 1, statements_of(code));
    }
    return text;
  }

  std::string write() const {
    std::string text = fmt::format("static void psim_setup(void) {{{}}}\n", in_instrument(unit_.setup));
    std::string expressions, scripts;
    for (std::size_t i = 0; i < unit_.own_code.size(); ++i) {
      const OwnCode& code = unit_.own_code[i];
      const bool is_expression = code.kind == OwnCode::Kind::kExpression;
      if (is_expression) {
        expressions += fmt::format("  case {}:{}", i,
                                   in_instrument({around("return PSIM_VALUE((", code.source, "));")}));
      } else {
        text += ray_function_text(fmt::format("psim_script_{}", i), unit_.class_of(code.component),
                                  is_within_trace(code) ? "" : statements_of(code));
      }
      scripts += is_expression ? "0, " : fmt::format("psim_script_{}, ", i);
    }
    return text + fmt::format(R"(static psim_value psim_evaluate(int psim_number_of, void* psim_address) {{
  psim_component* const _comp = psim_address;
  switch (psim_number_of) {{
{}  }}
  return (psim_value){{0}};
}}
static void psim_finally(void) {{{}}}
static psim_ray_code* const psim_scripts[] = {{{}0}};
)",
                              expressions, in_instrument(in_braces(unit_.finally)), scripts);
  }

 private:
  static script::Source around(const std::string& before, const script::Source& source,
                               const std::string& after) {
    return {before + source.text + '\n' + after, source.where};
  }

  static Code in_braces(Code code) {
    for (script::Source& piece : code) piece = around("{", piece, "}");
    return code;
  }

  std::string in_instrument(const Code& code) const {
    return with_own_variables(code, parameters_, in_macros_);
  }

  bool is_within_trace(const OwnCode& code) const {
    return code.kind == OwnCode::Kind::kExtend &&
           unit_.class_of(code.component).analysis->has_local_of(code.source);
  }

  // A name means, in this order: the component's variable, the ray's, and the instrument's.
  std::string statements_of(const OwnCode& code) const {
    const Class& one = unit_.class_of(code.component);
    const bool is_extend = code.kind == OwnCode::Kind::kExtend;
    Replacements names = is_extend ? variables_of(one) : Replacements{};
    Replacements outputs;
    for (std::size_t i = 0; is_extend && !one.type->compiled && i < one.type->outputs.size(); ++i)
      outputs[one.type->outputs[i]] = fmt::format("psim_outputs[{}]", i);
    names.merge(variables_of_ray(unit_.particle));
    names.insert({{"_uid", "(_particle->_uid)"}, {"__backprop", "(_particle->allow_backprop)"}});
    for (const script::UservarInC& uservar : unit_.uservars)
      names.try_emplace(uservar.name, "(_particle->" + uservar.name + ')');
    for (const auto& parameter : parameters_) {
      if (!is_extend || !globals_.contains(parameter.first)) names.insert(parameter);
    }
    const script::Source source =
        is_extend ? script::Source{with_paths_replaced(code.source.text, outputs), code.source.where}
                  : around("*psim_result = !!(", code.source, ");");
    return with_own_variables({source}, names, in_macros_);
  }

  const Unit& unit_;
  Replacements parameters_;
  std::set<std::string> globals_, in_macros_;
};

std::string start_text(const Unit& unit) {
  std::string settings, classes;
  for (std::size_t i = 0; i < unit.parameters.size(); ++i) {
    const Parameter& parameter = unit.parameters[i];
    settings += fmt::format("#undef {0}\n  instrument->_parameters.{0} = ", parameter.name) +
                fmt::format(fmt::runtime(parameter.type == Parameter::Type::kString
                                             ? "psim_copy(psim_values[{}].text, 0);\n"
                                             : "psim_values[{}].number;\n"),
                            i);
  }
  for (const Unit::Component& component : unit.components)
    classes += fmt::format("&psim_class_{}, ", component.class_number);
  return fmt::format(R"(static void psim_start(psim_host* psim_own_host, const psim_value* psim_values) {{
  psim_start_host(psim_own_host, sizeof *instrument);
  instrument = (void*)psim->instrument;
{}}}
static const psim_class* const psim_classes[] = {{{}}};
__attribute__((visibility("default")))
const psim_library psim_exported = {{psim_start, psim_setup, psim_finally, psim_evaluate, &mcgravitation, psim_classes, psim_scripts}};
)",
                     settings, classes);
}

}  // namespace

std::string host_source(const Unit& unit) {
  const std::set<std::string> names = unit.names();
  const Code shares = shares_of(unit);
  Code top_level = shares;
  top_level.insert(top_level.end(), unit.declarations.begin(), unit.declarations.end());
  std::string text = "#include \"kernels/compiled/host.h\"\n" + runtime_text(unit, names, top_level);
  const auto is_in_summary = [&](const char* field) { return names.contains(field); };
  const bool reads_summaries = names.contains("MCDETECTOR") &&
                               std::ranges::any_of(std::array{"intensity", "events", "error", "centerX",
                                                              "centerY", "halfwidthX", "halfwidthY"},
                                                   is_in_summary);
  text += fmt::format("const int psim_reads_summaries = {:d};\n", reads_summaries);
  // A function that is not given the ray finds this one, as in McStas.
  text +=
      "static struct _instrument_struct* instrument;\nstatic _class_particle psim_no_ray, *_particle = "
      "&psim_no_ray;\n";
  text += with_line_marks(shares) + components_by_name(unit, names);
  for (const Class& one : unit.classes) text += declarations_text(one);
  text += with_line_marks(unit.declarations);
  const OwnCodeWriter own_code(unit);
  for (const Class& one : unit.classes) text += sections_text(one, own_code.extends_within(one));
  return text + own_code.write() + start_text(unit);
}

std::string device_source(const Unit& unit, const Class& one) {
  // A type may rely on what another has shared.
  const Code shares = shares_of(unit);
  // No ray is in a field where compiled code runs on a GPU.
  return "#include \"kernels/compiled/device.h\"\n" + runtime_text(unit, unit.names(), shares) +
         with_line_marks(shares) + "#undef PROP_MAGNET\n#define PROP_MAGNET(duration)\n" +
         declarations_text(one) + trace_text(one, true);
}

}  // namespace psim::compiled
