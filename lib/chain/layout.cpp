#include "lib/chain/layout.hpp"

#include <fmt/core.h>

#include <map>

#include "lib/chain/frames.hpp"
#include "lib/chain/settings.hpp"
#include "lib/components/registry.hpp"

namespace psim {
namespace {

constexpr int kMaxComponents = 100000;
constexpr int kMaxCopies = 1000000;
constexpr int kMaxPasses = 1000000;

class Layout {
 public:
  Layout(const Instrument& instrument, bool every_split_automatic, Chain& chain)
      : instrument_(instrument), every_split_automatic_(every_split_automatic), chain_(chain) {}

  void add(const ComponentSpec& spec) {
    Scope scope{chain_.scripts};
    if (!spec.repeat) return add_instance(spec, spec.name, scope);
    const int count = scope.whole_number(*spec.repeat, "repeat", 0, kMaxComponents);
    for (int i = 0; i < count; ++i) {
      scope.bindings = {{"i", std::int64_t{i}}};
      add_instance(spec, fmt::format("{}_{}", spec.name, i), scope);
    }
    if (count > 0) claim_name(spec.name, chain_.size() - 1, spec.where);
  }

  // Jumps may lead forwards, so their targets are looked up once all names are known.
  void aim_jumps() {
    for (int i = 0; i < chain_.size(); ++i) {
      if (!chain_.links[i].jump) continue;
      const Reference& to = specs_[i]->jump->to;
      const std::map<std::string, int> neighbours = {{"previous", i - 1}, {"myself", i}, {"next", i + 1}};
      const int target = neighbours.contains(to.name) ? neighbours.at(to.name) : index_of(to);
      if (target < 0 || target >= chain_.size()) {
        throw InputError(to.where,
                         fmt::format("there is no {} component to jump to. Name the target.", to.name));
      }
      chain_.links[i].jump->rule.to = target;
    }
  }

  void close_groups() {
    std::map<std::string, int> last_members;
    for (int i = 0; i < chain_.size(); ++i) {
      const ComponentSpec& spec = *specs_[i];
      if (spec.group.empty()) continue;
      const auto [last, is_first] = last_members.try_emplace(spec.group, i);
      if (!is_first && last->second != i - 1) {
        throw InputError(spec.where, fmt::format("'{}' stands between the members of group '{}'. Move it, or "
                                                 "add it to the group.",
                                                 chain_.instances[i - 1].name, spec.group));
      }
      if (!is_first && spec.split) {
        throw InputError(
            spec.split->source.where,
            fmt::format("only the first member of group '{}' may split. Move `split` there.", spec.group));
      }
      last->second = i;
    }
    for (int i = 0; i < chain_.size(); ++i) {
      if (!specs_[i]->group.empty()) chain_.links[i].group_end = last_members.at(specs_[i]->group) + 1;
    }
  }

 private:
  void add_instance(const ComponentSpec& spec, const std::string& name, const Scope& scope) {
    if (chain_.size() == kMaxComponents) {
      throw InputError(spec.where,
                       fmt::format("an instrument may have {} components. Use fewer.", kMaxComponents));
    }
    const ComponentType& type = find_component_type(spec.type, spec.type_where);
    Instance instance{name, &type, spec.where, place(spec, scope), scope.arguments(spec, type)};
    instance.where.component = name;
    claim_name(name, chain_.size(), spec.where);
    chain_.links.push_back(link_for(spec, instance, scope));
    chain_.instances.push_back(std::move(instance));
    specs_.push_back(&spec);
  }

  void claim_name(const std::string& name, int index, const Location& where) {
    const auto [owner, is_new] = indices_.try_emplace(name, index);
    if (is_new) return;
    throw InputError(where, fmt::format("the name '{}' is taken by the component on line {}. Choose another.",
                                        name, specs_[owner->second]->where.line));
  }

  int index_of(const Reference& reference) const {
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
    throw InputError(reference.where,
                     fmt::format("there is no component '{}'. Name one of the instrument's.{}",
                                 reference.name, did_you_mean(reference.name, names)));
  }

  Placement frame_of(const Reference& reference) const {
    if (reference.name == "absolute") return {};
    if (reference.name == "previous")
      return chain_.instances.empty() ? Placement{} : chain_.instances.back().placement;
    return chain_.instances[index_of(reference)].placement;
  }

  Placement place(const ComponentSpec& spec, const Scope& scope) const {
    return {frame_of(spec.relative).to_absolute(scope.vector(spec.at, "at")),
            rotated(frame_of(spec.rotated_relative.value_or(spec.relative)).rotation,
                    scope.vector(spec.rotated, "rotated"))};
  }

  Link link_for(const ComponentSpec& spec, const Instance& instance, const Scope& scope) {
    Link link;
    script::Program& scripts = chain_.scripts;
    if (spec.when) link.when = scripts.compile_condition(*spec.when, scope.bindings);
    if (spec.extend) {
      link.extend =
          scripts.compile_statements(*spec.extend, own_names(instance, scope), instance.type->outputs);
    }
    if (spec.jump) {
      JumpLink& jump = link.jump.emplace(JumpLink{{.from = chain_.size()}});
      jump.count_cell = chain_.cells_per_ray++;
      if (spec.jump->when) jump.condition = scripts.compile_condition(*spec.jump->when, scope.bindings);
      if (spec.jump->iterate)
        jump.rule.passes = scope.whole_number(*spec.jump->iterate, "iterate", 1, kMaxPasses);
    }
    if (spec.split) {
      const bool automatic = spec.split->form == Setting::Form::kQuoted && spec.split->source.text == "auto";
      const int copies = automatic ? 1 : scope.whole_number(*spec.split, "split", 1, kMaxCopies);
      link.split = automatic || every_split_automatic_ ? SplitLink{true} : SplitLink{false, 1.0 * copies};
    }
    for (const script::RayScript* script : link.scripts()) {
      if (!script->needs_cpu.empty()) link.cpu_reason = script->needs_cpu;
    }
    if (instance.type->cpu_only) link.cpu_reason = fmt::format("{} runs only on the CPU", spec.type);
    if (spec.on_cpu) link.cpu_reason = "it has device = \"cpu\"";
    return link;
  }

  // What `extend` sees of its component.
  static script::Bindings own_names(const Instance& instance, const Scope& scope) {
    script::Bindings bindings = scope.bindings;
    for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
      const auto& value = instance.arguments[i].value;
      if (value) bindings.push_back({std::string(instance.type->parameters[i].name), *value});
    }
    return bindings;
  }

  const Instrument& instrument_;
  bool every_split_automatic_;
  Chain& chain_;
  std::vector<const ComponentSpec*> specs_;  // for each link
  std::map<std::string, int> indices_;
};

}  // namespace

void lay_out(const Instrument& instrument, bool every_split_automatic, Chain& chain) {
  chain.reach_cell = chain.scripts.uservar_cells();
  chain.cells_per_ray = chain.reach_cell + 1;
  Layout layout(instrument, every_split_automatic, chain);
  for (const ComponentSpec& spec : instrument.components) layout.add(spec);
  if (chain.links.empty()) {
    throw InputError({instrument.sources.at(0).path},
                     "the instrument has no components. Add a [[component]].");
  }
  layout.aim_jumps();
  layout.close_groups();
}

}  // namespace psim
