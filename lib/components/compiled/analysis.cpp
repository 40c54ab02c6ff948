#include "lib/components/compiled/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "kernels/core/component.hpp"
#include "lib/script/library.hpp"

namespace psim::compiled {
namespace {

using enum Use::Kind;

bool mentions_any(const std::set<std::string>& names, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) {
    const auto next = names.lower_bound(std::string(start));
    return next != names.end() && next->starts_with(start);
  });
}

Code operator+(Code first, const Code& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Role role_of(const Definition& definition, bool is_source) {
  if (is_source) return Role::kSource;
  const std::set<std::string> trace = names_in(definition.trace);
  if (trace.empty()) return Role::kMarker;
  if (mentions_any(trace, {"randvec_target"})) return Role::kSample;
  constexpr std::pair<const char*, Role> kWords[] = {
      {"monitor", Role::kMonitor},  {"detector", Role::kMonitor}, {"guide", Role::kGuide},
      {"bender", Role::kGuide},     {"chop", Role::kChopper},     {"selector", Role::kChopper},
      {"slit", Role::kAperture},    {"collim", Role::kAperture},  {"mono", Role::kReflector},
      {"mirror", Role::kReflector}, {"sample", Role::kSample},    {"crystal", Role::kSample}};
  for (const auto& [word, role] : kWords) {
    if (boost::icontains(definition.name, word)) return role;
  }
  return mentions_any(names_in(definition.save), {"DETECTOR_OUT", "mcdetector_out"}) ? Role::kMonitor
                                                                                     : Role::kOther;
}

// Returns whether a ray has set the variable before a use, whatever earlier rays left in it.
bool is_set_first(const std::vector<Use>& uses, const Use& use) {
  const auto covers = [&](const Use& other) { return other.path == use.path || other.path == use.name; };
  const Use::Kind first = std::ranges::find_if(uses, covers)->kind;
  return first == kAssign || first == kAddress;
}

// The absolute value of a difference, say, doubles with the rays as a sum does, so a pilot run would miss it.
bool is_nonlinear_in_sums(const Analysis& type) {
  const bool has_function = std::ranges::any_of(names_in(type.definition.save), [](const std::string& name) {
    return Word{.text = name}.is_any_of(
        {"fabs", "abs", "sqrt", "hypot", "pow", "fmax", "fmin", "MAX", "MIN"});
  });
  const Uses in_save = uses_in(words_of(with_line_marks(type.definition.save)), type.variables);
  return std::ranges::any_of(in_save.all, [&](const Use& use) {
    const auto adds_to_it = [&](const Use& other) { return other.path == use.path && other.kind == kAdd; };
    return use.kind == kRead && use.subscripts > 0 && (has_function || use.is_tested) &&
           std::ranges::any_of(type.trace_uses, adds_to_it);
  });
}

std::string find_carried_state(const Analysis& type) {
  const Definition& definition = type.definition;
  const Uses at_the_end =
      uses_in(words_of(with_line_marks(definition.save + definition.finally)), type.variables);
  for (const Use& use : type.trace_uses) {
    const auto is_read = [&](const Use& other) { return other.path == use.path && other.kind == kRead; };
    const auto first_at_the_end = std::ranges::find(at_the_end.all, use.path, &Use::path);
    if ((use.kind == kAssign || use.kind == kChange) && use.subscripts == 0 &&
        first_at_the_end != at_the_end.all.end() && is_read(*first_at_the_end))
      return fmt::format("its SAVE or FINALLY reads what the rays have left in '{}'", use.path);
  }
  if (is_nonlinear_in_sums(type)) return "its SAVE makes more than a sum of what the rays have added up";
  return tested_counter_among(type.trace_uses);
}

std::string find_suspected_state(const Analysis& type) {
  for (const Use& use : type.trace_uses) {
    if ((use.kind == kAssign || use.kind == kChange) && !is_set_first(type.trace_uses, use))
      return fmt::format("it may read what an earlier ray has left in '{}'", use.path);
  }
  if (mentions_any(names_in(type.definition.trace),
                   {"fopen", "fwrite", "fputs", "fscanf", "fgets", "fread", "static"}))
    return "it may use a file or a static variable for each ray";
  const Words trace = words_of(with_line_marks(type.definition.trace));
  for (std::size_t i = 0; i + 2 < trace.size(); ++i) {
    if (trace[i].text == "fprintf" && !trace[i + 2].is_any_of({"stderr", "stdout"}))
      return "it may write to a file";
  }
  const Words save = words_of(with_line_marks(type.definition.save));
  const auto is_whole = [](const Use& use) { return use.kind == kAddress && use.subscripts == 0; };
  if (std::ranges::any_of(save,
                          [](const Word& word) {
                            return word.is_any_of({"=", "/=", "*="});
                          }) ||
      std::ranges::any_of(uses_in(save, type.variables).all, is_whole))
    return "its outputs may not be sums over the rays";
  return "";
}

}  // namespace

std::string tested_counter_among(const std::vector<Use>& uses) {
  for (const Use& use : uses) {
    const auto is_tested = [&](const Use& other) { return other.path == use.path && other.is_tested; };
    if (use.kind == kAdd && !is_set_first(uses, use) && std::ranges::any_of(uses, is_tested))
      return fmt::format("it tests '{}', which adds up over the rays", use.path);
  }
  return "";
}

std::set<std::string> ray_variables(Particle particle) {
  std::set<std::string> names = {"_mctmp_a", "_mctmp_b",      "_mctmp_c",
                                 "mcMagnet", "mcgravitation", "allow_backprop"};
  for (const script::RayName& field : script::ray_names(particle)) {
    if (field.integer_bytes == 0) names.emplace(field.name);
  }
  return names;
}

Analysis::Analysis(Definition source) : definition(std::move(source)) {
  for (const ParameterDefinition& parameter : definition.parameters) variables.insert(parameter.name);
  for (const script::Source& piece : definition.declare) {
    for (Item& item : items_in(words_of(piece.text))) {
      if (item.kind == Item::Kind::kVariables) {
        for (const Item::Variable& variable : item.variables)
          variables.insert(item.words[variable.word].text);
      }
      item.words[0].gap.clear();
      const Location where = script::below(piece.where, item.words[0].line);
      declarations.emplace_back(std::move(item), where);
    }
  }
  const Words trace = words_of(with_line_marks(definition.trace));
  trace_uses = uses_in(trace, variables).all;
  trace_locals = uses_in(trace, names_in(definition.trace)).outer_locals;
  carried_state = find_carried_state(*this);
  suspected_state = find_suspected_state(*this);

  const Uses of_ray = uses_in(trace, ray_variables(definition.particle));
  const std::set<std::string> in_trace = names_in(definition.trace);
  const std::set<std::string> in_reach = names_in(definition.trace + definition.share + definition.declare);
  const auto flight =
      std::ranges::find_if(trace, [](const Word& word) { return word.text.starts_with("PROP_"); });
  starts_at_z0 = flight != trace.end() && flight->text == "PROP_Z0";
  const auto first_of_weight = std::ranges::find(of_ray.all, "p", &Use::name);
  const bool sets_weight = first_of_weight != of_ray.all.end() && first_of_weight->kind == kAssign;
  const auto first_of_speed =
      std::ranges::find(of_ray.all, definition.particle == Particle::kXray ? "kz" : "vz", &Use::name);
  const bool is_source = first_of_speed != of_ray.all.end() && first_of_speed->kind == kAssign &&
                         (sets_weight || boost::icontains(definition.name, "source"));
  role = role_of(definition, is_source);
  adds_phases = role == Role::kMonitor && of_ray.has("phi", {kRead});
  if (is_source && sets_weight) traits |= kernel::kSetsWeight;
  if (sets_weight) traits |= kernel::kNonlinear;
  if (sets_weight && !mentions_any(names_in(definition.initialize + definition.trace + definition.share),
                                   {"mcget_ncount", "mcset_ncount"}))
    traits |= kernel::kNeedsNcount;
  if (mentions_any(in_reach, {"RESTORE", "_restore", "PROP_DT", "PROP_DL"})) traits |= kernel::kRestores;
  const auto is_spin = [](const Use& use) { return use.name.starts_with('s') && use.kind != kRead; };
  if (std::ranges::any_of(of_ray.all, is_spin) || of_ray.ambiguous.contains("sx") ||
      of_ray.ambiguous.contains("sy") || of_ray.ambiguous.contains("sz") ||
      in_trace.contains("particle_setvar_void") ||
      mentions_any(names_in(definition.share + definition.declare), {"sx", "sy", "sz"}))
    traits |= kernel::kPolarises;
}

bool Analysis::has_local_of(const script::Source& extend) const {
  return !uses_in(words_of(extend.text), trace_locals).all.empty();
}

std::string Analysis::scalar_type_of(const std::string& variable) const {
  const auto parameter = std::ranges::find(definition.parameters, variable, &ParameterDefinition::name);
  if (parameter != definition.parameters.end())
    return parameter->type == CType::kDouble ? "double" : parameter->type == CType::kInt ? "int" : "";
  for (const auto& [item, where] : declarations) {
    const Words& words = item.words;
    for (const Item::Variable& declared : item.variables) {
      const std::size_t at = declared.word;
      if (words[at].text != variable || item.kind != Item::Kind::kVariables) continue;
      if (at == 0 || words[at - 1].text == "*" || words[at + 1].text == "[") return "";
      if (words[0].is_any_of({"double", "MCNUM"})) return "double";
      return words[0].is_any_of({"int", "long", "char", "short"}) && words[1].text != "double" ? "int" : "";
    }
  }
  return "";
}

}  // namespace psim::compiled
