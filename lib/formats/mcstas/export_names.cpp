#include "lib/formats/mcstas/export_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "lib/components/catalogue.hpp"
#include "lib/formats/mcstas/export_declarations.hpp"
#include "lib/script/library.hpp"

namespace psim::exporter {
namespace {

// Returns every name in the scripts where McStas does not know its parameters, or may hide them.
std::set<std::string> names_in_scripts(const Instrument& instrument) {
  std::set<std::string> names;
  const auto add = [&](const script::Source& source) {
    for (const Word& word : words_of(source.text)) {
      if (word.is_name()) names.insert(word.text);
    }
  };
  for (const script::Source& part : instrument.setup) add(part);
  for (const script::Source& part : instrument.finally) add(part);
  for (const ComponentSpec& component : instrument.components) {
    if (component.extend) add(*component.extend);
  }
  return names;
}

// McStas turns the names of parameters and uservars into macros.
bool cannot_be_macro(const std::string& name, Particle particle) {
  static const std::set<std::string> harmless = {"energy", "wavelength", "j0", "j1", "y0", "y1"};
  static const std::set<std::string> its_own = {"errno",  "linux",  "unix",   "stdin",
                                                "stdout", "stderr", "polygon"};
  return is_mcstas_keyword(name) || script::is_keyword(name) || its_own.contains(name) ||
         script::library_constant(name) || script::library_macro(name, particle) != nullptr ||
         (script::is_library_call(name) && !harmless.contains(name));
}

bool is_component_parameter(const Instrument& instrument, const std::string& name) {
  return std::ranges::any_of(instrument.components, [&](const ComponentSpec& spec) {
    return parameter_of(catalogue_of(instrument).find(spec.type), name) != nullptr;
  });
}

// The arguments of these macros are the names of components, and of those components' parameters.
bool names_a_component(const std::string& macro) {
  return macro == "COMP_GETPAR" || macro == "POS_A_COMP" || macro == "ROT_A_COMP";
}

bool is_output(const ComponentType* type, const std::string& name) {
  return type != nullptr && std::ranges::find(type->outputs, name) != type->outputs.end();
}

bool opens_struct(const Words& words, std::size_t i) {
  return words[i].text == "{" &&
         ((i > 0 && words[i - 1].text == "struct") || (i > 1 && words[i - 2].text == "struct"));
}

}  // namespace

Names::Names(const Instrument& instrument, Declared by_setup)
    : by_setup_(std::move(by_setup)), from_mcstas_(instrument.mcstas_rules), particle_(instrument.particle) {
  const std::set<std::string> in_scripts = names_in_scripts(instrument);
  taken_ = in_scripts;
  for (const Parameter& parameter : instrument.parameters) taken_.insert(parameter.name);
  for (const NamedSetting& variable : instrument.variables) taken_.insert(variable.name);

  for (const script::Source& entry : instrument.uservars) {
    for (const Uservar& uservar : uservars_in(words_of(entry.text))) {
      const std::string& name = uservar.name;
      const bool clashes = !uservar.is_plain_number || cannot_be_macro(name, particle_) ||
                           (!from_mcstas_ && is_component_parameter(instrument, name));
      taken_.insert(name);
      uservars_[name] = clashes ? unused(name) : name;
    }
  }
  for (const Parameter& parameter : instrument.parameters) {
    const std::string& name = parameter.name;
    const bool clashes =
        cannot_be_macro(name, particle_) ||
        (!from_mcstas_ && (script::is_ray_name(name, particle_) || uservars_.contains(name)));
    parameters_[name] = clashes ? unused(name) : name;
    if (clashes) {
      warn(parameter.where,
           fmt::format("McStas cannot have a parameter '{}', so there it is '{}'.", name, parameters_[name]));
    }
    if (!from_mcstas_ && in_scripts.contains(name)) globals_[name] = unused(name);
  }
  for (const NamedSetting& variable : instrument.variables) globals_[variable.name] = unused(variable.name);
  if (from_mcstas_) return;  // Its scripts were written for McStas.
  for (const std::string& name : by_setup_.names) {
    if (!script::library_constant(name) && script::library_macro(name, particle_) == nullptr &&
        !globals_.contains(name))
      globals_[name] = unused(name);
  }
}

std::string Names::unused(std::string name) {
  if (name.starts_with('_')) name.insert(0, "psim");  // Outside its C, McStas takes no such name.
  do {
    name += '_';
  } while (!taken_.insert(name).second);
  return name;
}

std::optional<std::string> Names::global(const std::string& name) const {
  const auto found = globals_.find(name);
  return found == globals_.end() ? std::nullopt : std::optional(found->second);
}

std::string Names::uservar(const std::string& name) const {
  return uservars_.contains(name) ? uservars_.at(name) : name;
}

std::string Names::shared(const std::string& name) const {
  return global(name).value_or(parameters_.contains(name) ? parameter(name) : name);
}

// A local is renamed if it hides another name, since in McStas the hidden names are macros.
std::string Names::local(const std::string& name, const Place& place) const {
  const bool hides = script::is_ray_name(name, particle_) || uservars_.contains(name) ||
                     is_output(place.extended, name) || parameter_of(place.extended, name) != nullptr ||
                     (name == "i" && place.copy);
  if (!hides) return shared(name);
  std::string other = name + '_';
  while (taken_.contains(other)) other += '_';
  return other;
}

// Translates INSTRUMENT_GETPAR(name). Only in McStas's dialect can another name hide the parameter's.
std::string Names::parameter_query(const std::string& name) const {
  return from_mcstas_ && !global(name) ? fmt::format("INSTRUMENT_GETPAR({})", shared(name)) : shared(name);
}

// The cases come in the order in which a script looks a name up.
std::string Names::translated_name(const std::string& name, const Place& place) const {
  if (place.sees_ray) {
    if (name == "_uid") return "mcget_run_num()";
    if (script::is_ray_name(name, particle_) || uservars_.contains(name)) return uservar(name);
  }
  if (is_output(place.extended, name)) return name;
  if (const ParameterType* own = parameter_of(place.extended, name)) {
    if (is_ess_pulse(place.extended->name, name)) return "ESS_SOURCE_DURATION";
    // In psim, whole-number parameters are doubles too, which matters to a division.
    return takes_whole_number(own->domain) && !from_mcstas_ ? "(double)" + name : name;
  }
  return name == "i" && place.copy ? std::to_string(*place.copy) : shared(name);
}

Words Names::translated(const Words& words, const Place& place) const {
  static const std::map<std::string, std::string> of_photon = {
      {"wavelength", "(2 * PI / sqrt(kx * kx + ky * ky + kz * kz))"},
      {"energy", "(K2E * sqrt(kx * kx + ky * ky + kz * kz))"}};
  static const std::map<std::string, std::string> of_neutron = {
      {"wavelength", "(2 * PI * K2V / sqrt(vx * vx + vy * vy + vz * vz))"},
      {"energy", "(VS2E * (vx * vx + vy * vy + vz * vz))"}};
  const auto& ray_functions = particle_ == Particle::kXray ? of_photon : of_neutron;
  const std::vector<bool> is_local =
      place.extended != nullptr ? local_mentions(words) : std::vector<bool>(words.size());
  Words result;
  std::size_t struct_end = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto text_at = [&](std::size_t k) { return k < words.size() ? words[k].text : ""; };
    const std::string& name = words[i].text;
    if (opens_struct(words, i)) struct_end = std::max(struct_end, skip_group(words, i));
    result.push_back(words[i]);
    const bool declares_member = i < struct_end && !text_at(i + 1).empty() &&
                                 std::string_view(";,[").find(text_at(i + 1)) != std::string_view::npos;
    if (!words[i].is_name() || declares_member || text_at(i - 1) == "." || text_at(i - 1) == "->") continue;
    if (text_at(i + 1) != "(" || by_setup_.functions.contains(name)) {
      result.back().text = is_local[i] ? local(name, place) : translated_name(name, place);
      continue;
    }
    const std::size_t last = skip_group(words, i + 1) - 1;
    if (name == "INSTRUMENT_GETPAR") {
      result.back().text = parameter_query(text_at(i + 2));
    } else if (ray_functions.contains(name)) {
      result.back().text = ray_functions.at(name);
    } else if (names_a_component(name)) {
      const WordSpan written = WordSpan(words).subspan(i, last + 1 - i);
      Words query(written.begin(), written.end());
      if (place.component && query.size() > 2) query[2].text = place.component(query[2].text);
      result.back().text = as_one_line(query);
    } else {
      continue;
    }
    result.back().after = words[last].after;
    result.back().ends_line = words[last].ends_line;
    i = last;
  }
  return result;
}

Words Names::translated(const script::Source& source, const Place& place) const {
  return translated(words_of(from_mcstas_ ? source.text : script::with_real_fractions(source.text)), place);
}

bool is_mcstas_keyword(const std::string& name) {
  static const std::set<std::string> keywords = {
      "ABSOLUTE",   "AT",         "COMPONENT",  "COPY",       "CPU",     "DECLARE",    "DEFINE",
      "DEFINITION", "DEPENDENCY", "DISPLAY",    "END",        "EXTEND",  "FINALLY",    "GROUP",
      "INHERIT",    "INITIALISE", "INITIALIZE", "INSTRUMENT", "ITERATE", "JUMP",       "MCDISPLAY",
      "METADATA",   "MYSELF",     "NEXT",       "NOACC",      "OUTPUT",  "PARAMETERS", "POLARISATION",
      "PREVIOUS",   "PRIVATE",    "RELATIVE",   "REMOVABLE",  "ROTATED", "SAVE",       "SEARCH",
      "SETTING",    "SHARE",      "SHELL",      "SPLIT",      "STATE",   "TRACE",      "USERVARS",
      "WHEN"};
  return keywords.contains(boost::to_upper_copy(name));
}

bool is_ess_pulse(std::string_view type, const std::string& parameter) {
  return type == "ESS_butterfly" && parameter == "pulse_duration";
}

const ParameterType* parameter_of(const ComponentType* type, const std::string& name) {
  if (type == nullptr) return nullptr;
  const auto found = std::ranges::find(type->parameters, name, &ParameterType::name);
  return found == type->parameters.end() ? nullptr : &*found;
}

}  // namespace psim::exporter
