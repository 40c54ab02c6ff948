#include "lib/runner/beam/fingerprint.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "lib/engine/ranks/bytes.hpp"
#include "lib/script/contents.hpp"

namespace psim::beam {
namespace {

class Hash {
 public:
  // No value may be a struct with padding.
  template <class... Values>
  Hash& add(const Values&... values) {
    (add_one(values), ...);
    return *this;
  }
  std::size_t value() const { return std::hash<std::string>()(bytes_); }

 private:
  template <class Value>
  void add_one(const Value& value) {
    bytes_ += bytes_of(value);
  }
  template <class Element>
  void add_one(const std::span<const Element>& elements) {
    bytes_ += bytes_of(elements.size()) + bytes_of<Element>(elements);
  }
  template <class Element>
  void add_one(const std::vector<Element>& elements) {
    add_one(std::span(elements));
  }
  void add_one(const std::string& text) { add_one(std::span(text)); }
  void add_one(const script::Value& value) {
    std::visit([&](const auto& held) { add(value.index(), held); }, value);
  }

  std::string bytes_;
};

// This hashes a script's code, and the shared memory that it can reach. Any cell may be a pointer.
class ScriptHasher {
 public:
  explicit ScriptHasher(const script::Contents& contents) : contents_(contents) {}

  // The copies of a component share their code, which may reach a large table.
  std::size_t hash_of(const script::RayScript& script) {
    const script::Entry& entry = contents_.entries[script.entry];
    const auto [known, is_new] = of_entries_.try_emplace(script.entry);
    if (is_new) {
      add_code(entry.function);
      for (const int function : entry.effects.functions) add_code(contents_.functions[function]);
      known->second = finish();
    }
    hash_.add(known->second);
    for (std::size_t i = 0; i < entry.bindings.size(); ++i)
      cells_.push_back(contents_.heap[script.bindings + i]);
    return finish();
  }

 private:
  std::size_t finish() {
    for (std::size_t next = 0; next < cells_.size();) follow(kernel::Pointer::from(cells_[next++]));
    hash_.add(cells_);
    cells_.clear();
    followed_.clear();
    return std::exchange(hash_, {}).value();
  }

  void add_code(const script::Function& function) {
    hash_.add(function.lists);
    for (const script::Instruction& step : function.code) {
      hash_.add(step.op, step.a, step.b, step.c);
      if (step.op == script::Op::kConstant) cells_.push_back(step.constant());
      if (step.op == script::Op::kLoadStatic) cells_.push_back(contents_.statics[step.b]);
    }
  }

  void follow(const kernel::Pointer& pointer) {
    if (pointer.space != kernel::kStaticSpace && pointer.space != kernel::kHeapSpace) return;
    const std::vector<kernel::Cell>& space =
        pointer.space == kernel::kHeapSpace ? contents_.heap : contents_.statics;
    if (pointer.begin + pointer.size > std::ssize(space) ||
        !followed_.emplace(pointer.space, pointer.begin, pointer.size).second)
      return;
    cells_.insert(cells_.end(), space.begin() + pointer.begin, space.begin() + pointer.begin + pointer.size);
  }

  const script::Contents& contents_;
  std::map<int, std::size_t> of_entries_;
  Hash hash_;
  std::vector<kernel::Cell> cells_;
  std::set<std::tuple<int, int, int>> followed_;
};

// A kernel's bytes also show what its builder has taken from later components. One for the CPU alone points
// to an object that each chain has anew.
void add_kernel(const Link& link, Hash& hash) {
  std::vector<std::byte> data = link.kernel.in_double.data;
  const void* const host = link.kernel.host.get();
  for (std::size_t i = 0; host != nullptr && i + sizeof host <= data.size(); i += sizeof host) {
    if (std::memcmp(&data[i], &host, sizeof host) == 0) std::memset(&data[i], 0, sizeof host);
  }
  if ((link.kernel.traits & kernel::kInert) == 0 && !link.switched_off()) hash.add(data);
  if (link.field) hash.add(link.field->in_double.data);
}

// An inert link may still declare something for a later one, as a volume does. A master has the volumes'
// targets in the pools, and those may be any component.
void add_component(const Chain& chain, int index, Hash& hash) {
  const Link& link = chain.links[index];
  const Instance& instance = chain.instances[index];
  hash.add(instance.name, link.kernel.in_double.type, link.switched_off());
  if (link.switched_off() && (link.kernel.traits & kernel::kInert) == 0) return;
  for (const Argument& argument : instance.arguments)
    hash.add(argument.given, argument.value.value_or(""), argument.list);
  if (!link.is_inert() || !instance.arguments.empty()) hash.add(instance.placement.numbers());
  if (!link.repeats_hits()) return;
  for (const Instance& other : chain.instances) hash.add(other.placement.numbers());
}

void add_grammar(const Chain& chain, const Link& link, ScriptHasher& scripts, Hash& hash) {
  hash.add(link.group_end, link.roulette_weight, link.split ? link.split->copies : 0, link.asks_each_ray(),
           link.extend.has_value());
  if (link.jump) {
    const JumpLink& jump = *link.jump;
    hash.add(jump.rule.to, jump.rule.passes, jump.count_cell,
             jump.condition && jump.condition->constant == true);
  }
  for (const script::RayScript* script : link.scripts()) {
    if (script->own_code < 0) hash.add(scripts.hash_of(*script));
  }
  if (!link.aim) return;
  for (const kernel::PooledIntegers& list : {link.aim->box_of_part, link.aim->boxes})
    hash.add(chain.pools.integers().subspan(list.offset, list.size));
  const kernel::Pooled<double>& factors = link.aim->weight_factors;
  hash.add(link.aim->number, chain.pools.numbers<double>().subspan(factors.offset, factors.size));
}

void add_outputs(const TallyPlan& plan, const Link& link, Hash& hash) {
  for (const int tally : link.tallies) hash.add(plan.tallies[tally].bins, plan.tallies[tally].correlated);
  for (const MonitorLayout& monitor : plan.monitors) {
    if (std::ranges::count(link.tallies, monitor.tally) == 0) continue;
    for (const AxisLayout& axis : monitor.axes) hash.add(axis.low, axis.high);
  }
}

// Returns the checksums of the files that each component reads. All other files go under an empty name.
std::map<std::string, std::string> checksums_by_reader(const Chain& chain) {
  std::map<std::string, std::string> checksums;
  for (const Instance& instance : chain.instances) checksums[instance.name];
  std::string others;
  for (const DataFileNote& note : chain.files.notes()) {
    if (note.uses.empty()) others += note.sha256;
    for (const DataUse& use : note.uses) {
      const auto reader = checksums.find(use.parameter.substr(0, use.parameter.find('.')));
      (reader != checksums.end() ? reader->second : others) += note.sha256;
    }
  }
  for (const auto& [name, text] : chain.scripts.written_files()) others += name + text;
  checksums[""] = others;
  return checksums;
}

}  // namespace

Fingerprint fingerprint_of(const Chain& chain, const RunOptions& options) {
  const std::map<std::string, std::string> checksums = checksums_by_reader(chain);
  Hash shared;
  shared.add(options.precision, options.shard, options.losses, chain.ncount, chain.particle, chain.gravity,
             chain.mcstas_rules, chain.has_spin, chain.cells_per_ray, chain.reach_cell,
             chain.plan.history_cell, chain.start, checksums.at(""));
  for (const auto& [name, cell] : chain.named_cells) shared.add(name, cell);
  Fingerprint fingerprint{shared.value()};
  ScriptHasher scripts(chain.scripts.contents());
  for (int i = 0; i < chain.size(); ++i) {
    const Link& link = chain.links[i];
    Hash inputs;
    add_component(chain, i, inputs.add(checksums.at(chain.instances[i].name)));
    add_kernel(link, inputs);
    add_grammar(chain, link, scripts, inputs);
    if (!link.tallies.empty()) add_outputs(chain.plan, link, inputs);
    fingerprint.links.push_back(
        {inputs.value(), Hash().add(link.onward.origin, link.onward.rotation).value()});
  }
  return fingerprint;
}

int links_in_common(const Fingerprint& a, const Fingerprint& b) {
  const std::size_t most = a.shared == b.shared ? std::min(a.links.size(), b.links.size()) : 0;
  std::size_t common = 0;
  for (; common < most; ++common) {
    const Fingerprint::OfLink &x = a.links[common], &y = b.links[common];
    if (x.inputs != y.inputs) break;
    if (x.onward != y.onward) return static_cast<int>(common + 1);
  }
  return static_cast<int>(common);
}

}  // namespace psim::beam
