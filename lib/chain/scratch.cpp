#include "lib/chain/scratch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/script/variable_use.hpp"

namespace psim {
namespace {

// This sums up what a ray does with a variable on its way down the chain.
struct ChainUse {
  bool may_be_set = false, is_set = false;  // These say whether this ray has set it so far.
  bool may_be_stale = false;                // The ray may read what an earlier ray left.
  bool carries_over = false;                // The scripts mean to read what an earlier ray left.
  bool is_needed = false;

  void pass(const script::VariableUse& use, bool is_certain) {
    if (use.reads_earlier && !is_set) {
      may_be_stale = true;
      carries_over = carries_over || use.depends_on_itself || (use.reads_first && !may_be_set);
    }
    may_be_set = may_be_set || use.may_write;
    is_set = is_set || (is_certain && use.always_writes);
    is_needed = is_needed || use.is_needed;
  }
};

ChainUse chain_use_of(const std::string& name, const std::vector<StageScripts>& stages,
                      const script::Program& program) {
  ChainUse usage;
  const auto pass = [&](const std::optional<script::RayScript>& script, bool is_certain) {
    if (script) usage.pass(script::use_of(program, *script, name), is_certain);
  };
  for (const StageScripts& stage : stages) {
    const std::optional<bool> runs = stage.when ? stage.when->constant : true;
    pass(stage.when, true);
    if (runs != false) pass(stage.extend, runs == true);
    for (const auto& condition : stage.jumps) pass(condition, true);
  }
  // A variable that no ray writes, with these parameters, carries nothing.
  usage.carries_over = usage.carries_over && usage.may_be_set;
  return usage;
}

// Returns whether an argument holds the name, as Monitor_nD's user1 = "name" does.
bool is_named_by_a_component(const std::string& name, const Stages& stages) {
  for (int i = 0; i < stages.size(); ++i) {
    for (const Argument& argument : stages[i].instance.arguments) {
      if (argument.value == script::Value(name)) return true;
    }
  }
  return false;
}

void report_shared_write(const script::SharedWriteError& write, const ChainUse& usage, bool is_watched) {
  const bool is_doubtful = usage.may_be_stale && usage.may_be_set && !is_watched;
  if ((usage.carries_over || is_doubtful) && usage.is_needed) {
    throw script::UnsupportedError(
        write.where, fmt::format("'{}' carries a value from one ray to the next, but psim traces rays in "
                                 "parallel. If it belongs to one ray, move it to USERVARS.",
                                 write.name));
  }
  if (usage.carries_over) {
    return warn(write.where, fmt::format("'{}' adds up over the rays, which psim traces in parallel. It is "
                                         "dropped, as no ray depends on it. A monitor can count instead.",
                                         write.name));
  }
  warn(write.where,
       fmt::format("'{}' is shared, but set for each ray, so it becomes a uservar. Move it to USERVARS.",
                   write.name));
}

}  // namespace

PrivateScratch make_scratch_private(const Stages& stages, script::Program& program) {
  std::vector<script::SharedWriteError> writes;
  for (int i = 0; i < stages.size();) {
    try {
      stages.compile_scripts(i);
      ++i;
    } catch (const script::SharedWriteError& write) {
      if (!program.shadow_with_uservar(write.name)) throw;
      writes.push_back(write);
    }
  }
  if (writes.empty()) return {};

  std::vector<StageScripts> scripts;
  scripts.reserve(stages.size());
  for (int i = 0; i < stages.size(); ++i) scripts.push_back(stages.compile_scripts(i));
  const bool can_judge = std::ranges::all_of(scripts, &StageScripts::is_complete);
  PrivateScratch scratch;
  for (const script::SharedWriteError& write : writes) {
    const std::string& name = write.name;
    const ChainUse usage = chain_use_of(name, scripts, program);
    // A monitor would take the mark of an unset value for a number.
    const bool is_watched = usage.may_be_set && usage.is_needed && !is_named_by_a_component(name, stages);
    if (can_judge) report_shared_write(write, usage, is_watched);
    scratch.names.push_back(name);
    if (is_watched) {
      program.watch_uservar(name);
      scratch.start += fmt::format("__unset({});", name);
    } else if (std::get<std::int64_t>(program.evaluate({name + " != 0", write.where})) != 0) {
      scratch.start += fmt::format("{0} = INSTRUMENT_GETPAR({0});", name);
    }
  }
  return scratch;
}

}  // namespace psim
