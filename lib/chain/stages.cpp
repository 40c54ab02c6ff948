#include "lib/chain/stages.hpp"

#include <fmt/core.h>

#include "lib/base/limits.hpp"
#include "lib/chain/backprop.hpp"
#include "lib/chain/compiled_code.hpp"
#include "lib/chain/frames.hpp"
#include "lib/components/catalogue.hpp"

namespace psim {
namespace {

// Returns the placement under the names that POS_A_COMP and ROT_A_COMP ask for.
script::Bindings placement_values(const Placement& placement) {
  const Rotation axes = placement.rotation.inverse();
  const std::pair<std::string, Vector> vectors[] = {{"__origin", placement.origin},
                                                    {"__x", axes(Vector{1, 0, 0})},
                                                    {"__y", axes(Vector{0, 1, 0})},
                                                    {"__z", axes(Vector{0, 0, 1})}};
  script::Bindings values;
  for (const auto& [name, v] : vectors) {
    values.push_back({name + "_x", v.x});
    values.push_back({name + "_y", v.y});
    values.push_back({name + "_z", v.z});
  }
  return values;
}

}  // namespace

Stages::Stages(const Instrument& instrument, script::Program& program, const OwnC* own_c)
    : instrument_(instrument), program_(program), own_c_(own_c) {
  // The components are counted first, so that too many are refused before they take any memory.
  std::vector<int> counts;
  int total = 0;
  for (const ComponentSpec& spec : instrument.components) {
    counts.push_back(spec.repeat ? Scope{program_}.whole_number(*spec.repeat, "repeat", 0, kMostComponents)
                                 : 1);
    if ((total += counts.back()) <= kMostComponents) continue;
    throw InputError(spec.where,
                     fmt::format("an instrument may have {} components. Use fewer.", kMostComponents));
  }
  stages_.reserve(total);
  for (std::size_t i = 0; i < counts.size(); ++i) add(instrument.components[i], counts[i]);
  if (stages_.empty()) {
    throw InputError({instrument.sources.at(0).path},
                     "the instrument has no components. Add a [[component]].");
  }
}

void Stages::add(const ComponentSpec& spec, int count) {
  if (!spec.repeat) return add_instance(spec, spec.name, {});
  for (int i = 0; i < count; ++i)
    add_instance(spec, fmt::format("{}_{}", spec.name, i), {{"i", std::int64_t{i}}});
  if (count > 0) claim_name(spec.name, spec.where);
}

void Stages::add_instance(const ComponentSpec& spec, const std::string& name,
                          const script::Bindings& counter) {
  const ComponentType* type = catalogue_of(instrument_).find(spec.type);
  Stage& stage =
      stages_.emplace_back(Stage{.spec = &spec, .counter = counter, .lacks_type = type == nullptr});
  Instance& instance = stage.instance;
  instance.name = name;
  instance.number = size() - 1;
  if (spec.repeat) instance.repeat_of = spec.name;
  instance.type = stage.lacks_type ? &plain_arm() : type;
  instance.where = {spec.where.file, spec.where.line, name};

  const Scope scope = scope_of(size() - 1);
  if (stage.lacks_type) {
    stage.given = scope.untyped_arguments(spec);
  } else {
    instance.arguments = scope.arguments(spec, *type);
  }
  const Vector origin = frame_of(spec.relative).to_absolute(scope.vector(spec.at, "at"));
  const Vector angles = scope.vector(spec.rotated, "rotated");
  instance.placement = {origin,
                        rotated(frame_of(spec.rotated_relative.value_or(spec.relative)).rotation, angles)};
  for (std::size_t i = 0; i < 3; ++i) {
    const Setting& angle = spec.rotated.at(i);
    if (angle.form == Setting::Form::kNumber ? angle.number != 0 : angle.source.text != "0")
      instance.rotated.at(i) = std::array{angles.x, angles.y, angles.z}.at(i);
  }
  stage.is_placed = true;
  if (own_c_ != nullptr) own_c_->place(instance);
  claim_name(name, spec.where);
}

void Stages::claim_name(const std::string& name, const Location& where) {
  const auto [owner, is_new] = indices_.try_emplace(name, size() - 1);
  if (is_new) return;
  const Location& first = stages_[owner->second].spec->where;
  throw InputError(where, fmt::format("the name '{}' is taken by the component on line {}{}. Choose another.",
                                      name, first.line, first.file == where.file ? "" : " of " + first.file));
}

int Stages::index_of(const Reference& reference, int from) const {
  if (reference.name == "myself") return from;
  if (reference.name == "previous") return from - reference.steps;
  if (reference.name == "next") return from + std::min(reference.steps, kMostComponents);
  if (const auto found = indices_.find(reference.name); found != indices_.end()) return found->second;
  std::vector<std::string> names = {"previous", "absolute"};
  for (const ComponentSpec& spec : instrument_.components) {
    if (spec.name == reference.name) {
      throw InputError(
          reference.where,
          fmt::format("'{}' (line {}) has no place yet, and referring to it could close a cycle. "
                      "Refer to an earlier component.",
                      spec.name, spec.where.line));
    }
    names.push_back(spec.name);
  }
  throw InputError(reference.where, fmt::format("there is no component '{}'. Name one of the instrument's.{}",
                                                reference.name, did_you_mean(reference.name, names)));
}

// Returns the frame that the last stage so far refers to.
Placement Stages::frame_of(const Reference& reference) const {
  if (reference.name == "absolute") return {};
  const int index = index_of(reference, size() - 1);
  if (index == -1 && reference.steps == 1) return {};
  if (index < 0) {
    throw InputError(reference.where, fmt::format("previous({}): only {} component(s) come before. Name one.",
                                                  reference.steps, size() - 1));
  }
  if (index >= size() - 1) {
    throw InputError(reference.where,
                     fmt::format("'{}' has no place yet. Refer to an earlier component.", reference.name));
  }
  return stages_[index].instance.placement;
}

Scope Stages::scope_of(int index) const {
  Scope scope{program_, stages_[index].counter, instrument_.mcstas_rules,
              [this, index](const script::ComponentQuery& query) { return answer(query, index); }};
  if (own_c_ != nullptr)
    scope.evaluate_in_c = [this, index](const script::Source& text) { return own_c_->evaluate(index, text); };
  return scope;
}

script::Bindings Stages::parameters_of(const Stage& stage) const {
  script::Bindings values = stage.given;
  for (std::size_t i = 0; i < stage.instance.arguments.size(); ++i) {
    const ParameterType& parameter = stage.instance.type->parameters[i];
    std::optional<script::Value> value = stage.instance.arguments[i].value;
    if (!value) continue;
    if (instrument_.mcstas_rules && takes_whole_number(parameter.domain))
      value = static_cast<std::int64_t>(std::get<double>(*value));
    values.push_back({std::string(parameter.name), *value});
  }
  return values;
}

script::Value Stages::answer(const script::ComponentQuery& query, int from) const {
  const bool is_own = query.component == stages_[from].instance.name;
  const int index = is_own ? from : index_of({query.component, query.where}, from);
  if (index < 0 || index >= size()) {
    throw InputError(query.where,
                     fmt::format("no {} component is known here. Name an earlier one.", query.component));
  }
  const Stage& stage = stages_[index];
  if (query.parameter == "__name") return stage.instance.name;
  if (query.parameter == "__index") return std::int64_t{index + 1};
  const bool wants_place = query.parameter.starts_with("__");
  if (wants_place && !stage.is_placed) {
    throw InputError(query.where,
                     "a component's settings cannot depend on its own place. Name an earlier one.");
  }
  std::vector<std::string> names;
  for (const script::Binding& known :
       wants_place ? placement_values(stage.instance.placement) : parameters_of(stage)) {
    if (known.name == query.parameter) return known.value;
    names.push_back(known.name);
  }
  if (stage.lacks_type) return 1.0;  // No ray will be traced, but the rest is still checked.
  throw script::UnsupportedError(
      query.where,
      fmt::format("COMP_GETPAR({0}, {1}): '{0}' has no value of a parameter '{1}', and a component's "
                  "inner variables are out of reach.{2}",
                  stage.instance.name, query.parameter, did_you_mean(query.parameter, names)));
}

script::RayScript Stages::compile_extend(const Stage& stage, Scope scope) const {
  const ComponentType& type = *stage.instance.type;
  const script::Source extend = extend_of(*stage.spec, type.extend_names);
  for (script::Binding& parameter : parameters_of(stage)) {
    if (!type.compiled || std::holds_alternative<std::string>(parameter.value))
      scope.bindings.push_back(std::move(parameter));
  }
  if (type.compiled) {
    if (type.compiled->has_local_of(extend))
      throw script::UnsupportedError(extend.where,
                                     "a script cannot read the local variables of its component's TRACE.");
    for (const compiled::Use& use :
         compiled::uses_in(compiled::words_of(extend.text), type.compiled->variables).all) {
      if (std::ranges::count(type.outputs, use.name) +
              std::ranges::count(scope.bindings, use.name, &script::Binding::name) >
          0)
        continue;
      throw script::UnsupportedError(
          extend.where,
          fmt::format("a script can read six of the plain numbers of its component, but '{}' is "
                      "not among them.",
                      use.path));
    }
  }
  return scope.with_bindings(
      [&](const script::Bindings& all) { return program_.compile_statements(extend, all, type.outputs); });
}

StageScripts Stages::compile_scripts(int index) const {
  const Stage& stage = stages_[index];
  const ComponentSpec& spec = *stage.spec;
  Scope scope = scope_of(index);
  // A compiled component may change its parameters once it has been given them.
  scope.answer = [this, index](const script::ComponentQuery& query) {
    script::Value value = answer(query, index);
    const int owner = query.component == stages_[index].instance.name
                          ? index
                          : index_of({query.component, query.where}, index);
    if (stages_[owner].instance.type->compiled && !query.parameter.starts_with("__") &&
        instrument_.mcstas_rules)
      throw script::UnsupportedError(
          query.where, "a script cannot read the variables of a compiled component by COMP_GETPAR.");
    return value;
  };
  // Where the instrument's C is compiled, a script that needs none of it can still run on a GPU.
  const auto compile = [&](const script::Source& source, bool is_condition) {
    try {
      if (!is_condition) return compile_extend(stage, scope);
      return scope.with_bindings(
          [&](const script::Bindings& all) { return program_.compile_condition(source, all); });
    } catch (const script::UnsupportedError&) {
      if (own_c_ == nullptr) throw;
      return own_c_->script_for(index, source, is_condition);
    }
  };
  StageScripts scripts;
  if (spec.when) scripts.when = compile(*spec.when, true);
  for (const JumpSpec& jump : spec.jumps)
    scripts.jumps.push_back(jump.when ? std::optional(compile(*jump.when, true)) : std::nullopt);
  try {
    if (spec.extend) scripts.extend = compile(*spec.extend, false);
  } catch (const script::UnknownNameError&) {
    if (!stage.lacks_type) throw;
    scripts.is_complete = false;  // The name may belong to the missing type.
  }
  return scripts;
}

script::Source extend_of(const ComponentSpec& spec, const std::map<std::string, std::string>& names) {
  script::Source extend = *spec.extend;
  if (!names.empty()) extend.text = compiled::with_paths_replaced(extend.text, names);
  if (backprop::is_left_allowed_by(spec)) extend.text += backprop::kKeepPermission;
  return extend;
}

}  // namespace psim
