#include "lib/cli/report/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "lib/components/compiled/program.hpp"

namespace psim {
namespace {

std::string grammar_of(const Chain& chain, const Link& link) {
  std::vector<std::string> notes;
  if (link.split)
    notes.push_back(
        fmt::format("split {:.4g}{}", link.split->copies, link.split->automatic ? " (auto)" : ""));
  if (link.aim) notes.push_back(fmt::format("aimed in {} boxes", link.aim->weight_factors.size));
  if (link.switched_off()) notes.emplace_back("off");
  if (link.asks_each_ray()) notes.emplace_back("when");
  if (link.extend) notes.emplace_back("extend");
  if (link.jump) notes.push_back("jump to " + chain.instances[link.jump->rule.to].name);
  if (link.in_group()) notes.push_back("group up to " + chain.instances[link.group_end - 1].name);
  return fmt::format("{}", fmt::join(notes, ", "));
}

void describe_links(const Chain& chain, std::ostream& out) {
  std::size_t name_width = 9;
  std::size_t type_width = 4;
  for (const Instance& instance : chain.instances) {
    name_width = std::max(name_width, instance.name.size());
    type_width = std::max(type_width, instance.type->name.size());
  }
  out << fmt::format("\n{:{}}  {:{}}  {:>10} {:>10} {:>10}\n", "Component", name_width, "Type", type_width,
                     "x (m)", "y (m)", "z (m)");
  for (int i = 0; i < chain.size(); ++i) {
    const Instance& instance = chain.instances[i];
    const Vector& at = instance.placement.origin;
    const std::string grammar = grammar_of(chain, chain.links[i]);
    out << fmt::format("{:{}}  {:{}}  {:10.4f} {:10.4f} {:10.4f}{}{}\n", instance.name, name_width,
                       instance.type->name, type_width, at.x, at.y, at.z, grammar.empty() ? "" : "  ",
                       grammar);
  }
}

void describe_monitors(const TallyPlan& plan, std::ostream& out) {
  if (!plan.monitors.empty()) out << "\nMonitors\n";
  for (const MonitorLayout& monitor : plan.monitors) {
    std::vector<std::string> parts;
    for (const AxisLayout& axis : monitor.axes) {
      parts.push_back(fmt::format("{} from {:g} to {:g} {} in {} bins", axis.name, axis.low, axis.high,
                                  axis.unit, axis.bins));
    }
    if (monitor.event_list >= 0) parts.push_back(fmt::format("events of {} columns", monitor.columns.size()));
    if (parts.empty()) parts.emplace_back("a total");
    out << fmt::format("  {}: {}\n", monitor.name, fmt::join(parts, ", by "));
  }
}

void describe_compiled(const Chain& chain, std::ostream& out) {
  out << "\nCompiled C\n";
  const compiled::Unit& unit = chain.compiled->unit();
  if (!unit.own_code.empty() || !unit.setup.empty()) out << "  the instrument's own\n";
  for (const compiled::Class& one : unit.classes) {
    if (one.type->compiled && one.name == one.type->name)
      out << fmt::format("  {}: {}\n", one.name, one.analysis->definition.where.file);
  }
  for (int i = 0; i < chain.size(); ++i) {
    if (!chain.links[i].cpu_reason.empty())
      out << fmt::format("  '{}' runs on the CPU: {}\n", chain.instances[i].name, chain.links[i].cpu_reason);
  }
  if (!chain.undivided.empty())
    out << fmt::format(
        "  {}.\n  So one thread traces all rays, and the run cannot be resumed, or divided over shards or "
        "ranks.\n",
        chain.undivided);
}

void describe_sections(const Chain& chain, const std::vector<Section>& sections, bool shows_lanes,
                       std::ostream& out) {
  for (const Section& section : sections) {
    if (section.begin > 0 || section.on_cpu) out << fmt::format("    cut: {}\n", section.reason);
    out << fmt::format("  {}", chain.instances[section.begin].name);
    if (section.end - section.begin > 1) out << " to " << chain.instances[section.end - 1].name;
    out << (section.on_cpu ? ", on the CPU\n" : "\n");
    if (!shows_lanes) continue;
    for (const int link : section.refills)
      out << fmt::format("    lanes are refilled before '{}'\n", chain.instances[link].name);
  }
}

}  // namespace

void print_description(std::ostream& out, Simulation& simulation) {
  const Chain& chain = simulation.chain();
  out << fmt::format("{} components, {} rays, gravity {}\n", chain.size(), chain.ncount,
                     chain.gravity ? "on" : "off");
  if (!chain.parameters.empty()) out << "\nParameters\n";
  for (const ResolvedParameter& parameter : chain.parameters) {
    out << fmt::format("  {} = {}{}{}\n", parameter.name, show(parameter.value),
                       parameter.unit.empty() ? "" : " ", parameter.unit);
  }
  describe_links(chain, out);
  describe_monitors(chain.plan, out);

  const Backend asked = simulation.options().backend;
  const Backend backend = simulation.backend_on(asked == Backend::kCpu ? Backend::kCpu : Backend::kGpu);
  const Simulation::Plan& plan = simulation.plan_for(backend);
  if (chain.compiled) describe_compiled(chain, out);
  out << fmt::format("\nSections on {}, in {} mode\n", backend == Backend::kCpu ? "the CPU" : "a GPU",
                     name_of(plan.mode));
  describe_sections(chain, plan.sections, asked == Backend::kGpu, out);
}

}  // namespace psim
