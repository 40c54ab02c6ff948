#include "lib/chain/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "lib/chain/backprop.hpp"
#include "lib/chain/compiled_code.hpp"
#include "lib/chain/scratch.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/volumes/master_variables.hpp"

namespace psim {
namespace {

constexpr int kMaxCopies = 1000000;
constexpr int kMaxPasses = 1000000;

class Layout {
 public:
  Layout(const Stages& stages, Chain& chain) : stages_(stages), chain_(chain) {}

  void start_with(const std::string& statements) {
    if (statements.empty()) return;
    const Instance& first = stages_[0].instance;
    add_implied_arm("(start)", first).extend =
        chain_.scripts.compile_statements({statements, first.where}, {}, {});
  }

  void add(int index) {
    const Stage& stage = stages_[index];
    const ComponentSpec& spec = *stage.spec;
    StageScripts scripts = stages_.compile_scripts(index);
    entrances_.push_back(chain_.size());
    if (may_fly_back_) fly_back_to(index, scripts.when);
    may_fly_back_ = may_fly_back_ || backprop::is_left_allowed_by(spec);
    own_links_.push_back(chain_.size());
    chain_.instances.push_back(stage.instance);
    Link& link = chain_.links.emplace_back(Link{.when = scripts.when, .extend = scripts.extend});
    chain_.instances.back().is_switched_off = link.switched_off();
    chain_.instances.back().asks_each_ray = link.asks_each_ray();
    if (spec.split) link.split = split_of(*spec.split, stages_.scope_of(index));
    if (spec.jumps.size() > 1 && !spec.group.empty()) {
      throw InputError(spec.jumps[1].to.where,
                       "a member of a group may have one jump. Move the others to an Arm.");
    }
    // A link has one jump, so Arms take the others. The last is tried first.
    for (int i = static_cast<int>(spec.jumps.size()) - 1; i >= 0; --i) {
      if (chain_.links.back().jump)
        add_implied_arm(fmt::format("({} jump {})", stage.instance.name, i + 1), stage.instance);
      add_jump(spec.jumps[i], scripts.jumps[i], index);
    }
    for (int i = entrances_.back(); i < chain_.size(); ++i) chain_.links[i].cpu_reason = cpu_reason(i, spec);
  }

  // Makes the jumps lead to links. Until this is called, they lead to stages.
  void aim_jumps() {
    for (Link& link : chain_.links) {
      if (link.jump) link.jump->rule.to = entrances_[link.jump->rule.to];
    }
  }

  void close_groups() {
    std::map<std::string, int> last_members;
    for (int i = 0; i < stages_.size(); ++i) {
      const ComponentSpec& spec = *stages_[i].spec;
      if (spec.group.empty()) continue;
      const auto [last, is_first] = last_members.try_emplace(spec.group, i);
      if (!is_first && last->second != i - 1) {
        throw InputError(spec.where, fmt::format("'{}' stands between the members of group '{}'. Move it, or "
                                                 "add it to the group.",
                                                 stages_[i - 1].instance.name, spec.group));
      }
      if (!is_first && spec.split) {
        throw InputError(
            spec.split->source.where,
            fmt::format("only the first member of group '{}' may split. Move `split` there.", spec.group));
      }
      last->second = i;
    }
    for (int i = 0; i < stages_.size(); ++i) {
      const std::string& group = stages_[i].spec->group;
      if (!group.empty()) chain_.links[own_links_[i]].group_end = own_links_[last_members.at(group)] + 1;
    }
  }

 private:
  Link& add_implied_arm(const std::string& name, const Instance& beside) {
    chain_.instances.push_back({name, &plain_arm(), beside.where, beside.placement, {}, true});
    return chain_.links.emplace_back();
  }

  // Gives the jump to the last link so far.
  void add_jump(const JumpSpec& spec, const std::optional<script::RayScript>& condition, int from) {
    const int target = stages_.index_of(spec.to, from);
    if (target < 0 || target >= stages_.size()) {
      throw InputError(spec.to.where,
                       fmt::format("there is no {} component to jump to. Name the target.", spec.to.name));
    }
    JumpLink jump{{.from = chain_.size() - 1, .to = target}, condition, chain_.cells_per_ray++};
    if (spec.iterate) {
      // McStas goes round again while the passes so far are fewer than the number.
      jump.rule.passes = stages_.scope_of(from).whole_number(
          *spec.iterate, "iterate", 1, kMaxPasses, [](double n) { return std::max(std::ceil(n), 1.0); });
    }
    chain_.links.back().jump = jump;
  }

  void fly_back_to(int index, std::optional<script::RayScript>& when) {
    const Stage& stage = stages_[index];
    const ComponentSpec& spec = *stage.spec;
    const std::optional<bool> runs = when ? when->constant : true;
    if (runs == false || stage.instance.type == &plain_arm()) return;
    const bool is_within_group = !spec.group.empty() && stages_[index - 1].spec->group == spec.group;
    const bool heeds = stage.instance.type->starts_at_z0 && !is_within_group;
    may_fly_back_ = heeds && runs != true;
    if (!heeds) {
      return warn(stage.instance.where,
                  "the ALLOW_BACKPROP before it has no effect here. To take rays back, follow that with "
                  "PROP_Z0 or PROP_DT.");
    }
    Link& arm = add_implied_arm(fmt::format("(back to {})", stage.instance.name), stage.instance);
    std::string fly_back = backprop::kFlyBack;
    if (!runs) {
      arm.when =
          std::exchange(when, chain_.scripts.compile_condition({backprop::kWasAdmitted, spec.where}, {}));
      fly_back += backprop::kAdmit;
    }
    arm.extend = chain_.scripts.compile_statements({fly_back, spec.where}, {}, {});
  }

  // The number of copies changes only the noise, so another may stand in for it.
  bool differs_between_rays(const script::Source& split) const {
    for (const std::string& name : script::names_in(split)) {
      if (!chain_.scripts.find_uservar(name)) continue;
      warn(split.where, fmt::format("'{}' differs from ray to ray, but a SPLIT cannot, so this one is "
                                    "automatic. That changes the noise, and no intensity.",
                                    name));
      return true;
    }
    return false;
  }

  SplitLink split_of(const Setting& setting, const Scope& scope) const {
    const bool automatic = (setting.form == Setting::Form::kQuoted && setting.source.text == "auto") ||
                           (chain_.mcstas_rules && differs_between_rays(setting.source));
    return {automatic, automatic ? 1.0 : scope.whole_number(setting, "split", 1, kMaxCopies)};
  }

  std::string cpu_reason(int link, const ComponentSpec& spec) const {
    if (spec.on_cpu) return "it has device = \"cpu\"";
    if (chain_.instances[link].type->cpu_only && !chain_.links[link].switched_off())
      return fmt::format("{} runs only on the CPU", spec.type);
    for (const script::RayScript* script : chain_.links[link].scripts()) {
      if (!script->needs_cpu.empty()) return script->needs_cpu;
    }
    return "";
  }

  const Stages& stages_;
  Chain& chain_;
  // For each stage, these hold its component's link, and its first link, which may be an Arm that flies back.
  std::vector<int> own_links_, entrances_;
  bool may_fly_back_ = false;  // Some rays leave the last stage so far with ALLOW_BACKPROP.
};

// In McStas's dialect, a script that psim cannot run is left out: it comes too late to change a result.
void add_final_scripts(const Instrument& instrument, const std::vector<std::string>& made_private,
                       script::Program& program) {
  for (const script::Source& source : instrument.finally) {
    try {
      for (const std::string& name : script::names_in(source)) {
        if (std::ranges::count(made_private, name) == 0) continue;
        throw InputError(source.where, fmt::format("'{}' does not keep what the rays wrote to it", name));
      }
      program.add_final_script(source);
    } catch (const InputError& error) {
      if (!instrument.mcstas_rules) throw;
      warn(source.where, fmt::format("this SAVE or FINALLY section is not run. {}", error.what()));
    }
  }
}

}  // namespace

void lay_out(const Instrument& instrument, Chain& chain, const OwnC* own_c) {
  const Stages stages(instrument, chain.scripts, own_c);
  PrivateScratch scratch;
  if (own_c == nullptr) {
    for (int i = 0; i < stages.size(); ++i) declare_uservars_of(*stages[i].instance.type, i, chain.scripts);
    backprop::declare_uservars(instrument, chain.scripts);
    std::vector<volumes::ScriptedComponent> components;
    components.reserve(stages.size());
    for (int i = 0; i < stages.size(); ++i)
      components.push_back({stages[i].instance.type, stages[i].spec->extend});
    volumes::declare_master_variables(components, chain.scripts);
    if (instrument.mcstas_rules) scratch = make_scratch_private(stages, chain.scripts);
  }
  chain.reach_cell = chain.scripts.uservar_cells();
  chain.cells_per_ray = chain.reach_cell + 1;

  Layout layout(stages, chain);
  layout.start_with(scratch.start);
  for (int i = 0; i < stages.size(); ++i) layout.add(i);
  layout.aim_jumps();
  layout.close_groups();
  if (own_c == nullptr) add_final_scripts(instrument, scratch.names, chain.scripts);
}

}  // namespace psim
