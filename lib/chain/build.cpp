#include "lib/chain/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "lib/base/message_scope.hpp"
#include "lib/chain/compiled_code.hpp"
#include "lib/chain/frames.hpp"
#include "lib/chain/layout.hpp"
#include "lib/chain/names.hpp"
#include "lib/chain/replay.hpp"
#include "lib/chain/source_splits.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/compiled/analysis.hpp"
#include "lib/components/polarisation/precession.hpp"
#include "lib/data/table.hpp"
#include "lib/results/tally/names.hpp"

namespace psim {
namespace {

std::uint64_t choose_ncount(const RunOptions& options, const script::Program& scripts) {
  const std::optional<std::uint64_t> requested = scripts.requested_ncount();
  if (options.ncount && requested && *requested != *options.ncount) {
    warn({}, fmt::format("the instrument calls mcset_ncount({}), but ncount = {} wins.", *requested,
                         *options.ncount));
  }
  return options.ncount.value_or(requested.value_or(kDefaultNcount));
}

// A setup may change mcgravitation and mcseed.
std::int64_t library_variable(const std::string& name, script::Program& scripts) {
  return std::get<std::int64_t>(scripts.evaluate({"(long)" + name, {}}));
}

bool choose_gravity(const RunOptions& options, script::Program& scripts) {
  const bool requested = library_variable("mcgravitation", scripts) != 0;
  if (options.gravity.value_or(requested) == requested) return requested;
  warn({}, fmt::format("the instrument sets mcgravitation, but --{}gravity wins.", requested ? "no-" : ""));
  scripts.run_setup({"mcgravitation = !mcgravitation", {}});
  return !requested;
}

void warn_of_changed_seed(const RunOptions& options, script::Program& scripts) {
  const std::int64_t seed = library_variable("mcseed", scripts);
  if (static_cast<std::uint64_t>(seed) == options.seed) return;
  warn({}, fmt::format("the instrument sets mcseed = {}, but the seed stays {}. Use --seed.", seed,
                       options.seed));
}

void refuse_missing_types(const Instrument& instrument) {
  const Catalogue& catalogue = catalogue_of(instrument);
  std::set<std::string> missing;
  std::string list;
  const ComponentSpec* last = nullptr;
  for (const ComponentSpec& spec : instrument.components) {
    if (catalogue.find(spec.type) != nullptr || !missing.insert(spec.type).second) continue;
    list += "\n  " +
            located(spec.type_where, fmt::format("'{}'.{}", spec.type, catalogue.nearest_hint(spec.type)));
    last = &spec;
  }
  if (missing.empty()) return;
  if (missing.size() == 1) catalogue.at(last->type, last->type_where);
  throw InputError({instrument.sources.at(0).path},
                   fmt::format("psim lacks {} component types; `psim components` lists those it has. {}{}",
                               missing.size(), where_types_are(instrument.particle), list));
}

void avoid_reserved_name(std::string& name, const Arguments& arguments) {
  if (monitor_name_problem(name).empty()) return;
  const std::string other = monitor_name_problem(name + '_').empty() ? name + '_' : '_' + name;
  if (!monitor_name_problem(other).empty()) return;
  arguments.warn(fmt::format("NeXus reserves the name '{}', so the output is called '{}'.", name, other));
  name = other;
}

void check_monitor_name(const std::string& name, const Location& where, std::set<std::string>& taken) {
  if (const std::string problem = monitor_name_problem(name); !problem.empty())
    throw InputError(where, problem);
  if (!taken.insert(name).second) {
    throw InputError(where,
                     fmt::format("two monitors have an output called '{}'. Rename one of them.", name));
  }
}

bool gives_spin(const Link& link) {
  return (link.kernel.traits & kernel::kPolarises) != 0 ||
         std::ranges::any_of(link.scripts(), &script::RayScript::uses_spin);
}

bool changes_every_weight(const Link& link) {
  return !link.switched_off() && !link.asks_each_ray() &&
         ((link.kernel.traits & kernel::kSetsWeight) != 0 || (link.extend && link.extend->changes_weight));
}

// Whether a ray has left a field is known only as it flies, so every link that it can reach from one counts.
void add_fields(Chain& chain, BuildContext& context, int first_field) {
  const std::vector<Kernel> fields =
      make_precessions(context, Arguments(context, first_field).field_stack_cell());
  const std::vector<bool> in_loop = chain.links_in_loops();
  for (int i = 0; i < chain.size(); ++i) {
    if ((i < first_field && !in_loop[i]) || (chain.links[i].kernel.traits & kernel::kInert) != 0) continue;
    chain.links[i].field = fields[i];
  }
}

// A phase reaches 5e12 rad, of which single precision keeps no digit that matters.
void refuse_coherent_sums(const Chain& chain) {
  for (const Instance& instance : chain.instances) {
    const auto is_coherent = [&](const MonitorLayout& monitor) {
      return monitor.component == instance.name && monitor.kind == MonitorLayout::Kind::kAmplitude;
    };
    const bool adds_phases = instance.type->compiled ? instance.type->compiled->adds_phases
                                                     : std::ranges::any_of(chain.plan.monitors, is_coherent);
    if (!adds_phases || instance.is_switched_off) continue;
    throw InputError(
        instance.where,
        fmt::format("'{}' adds up phases, which single precision cannot hold. Use --precision double.",
                    instance.name));
  }
}

// Runs the instrument's compiled setup, and tells the scripts of the ncount and the gravity that it chose.
void run_own_c(const Instrument& instrument, const RunOptions& options, Chain& chain,
               std::optional<OwnC>& own_c) {
  chain.parameters = resolve_parameters(instrument, options.assignments);
  own_c.emplace(instrument, options, chain);
  const compiled::Program& program = *chain.compiled;
  if (program.ncount() != chain.ncount)
    chain.scripts.run_setup({fmt::format("mcset_ncount({});", program.ncount()), {}});
  chain.scripts.run_setup({fmt::format("mcgravitation = {:d};", program.gravity()), {}});
}

Chain build_chain(const Instrument& instrument, const RunOptions& options, bool compiles_own_c) {
  const DataFiles files(data_folders(instrument, options.data_path), options.data_cache);
  const auto scripts_files = std::make_shared<DataFiles>(files);
  const auto read_table = [scripts_files](const std::string& name, std::int64_t block, const auto& written) {
    for (const auto& [its_name, text] : written) scripts_files->add(its_name, text);
    const Table& table = table_block(scripts_files->open(name, {"instrument", name}), block);
    std::vector<double> numbers = {static_cast<double>(table.rows()), static_cast<double>(table.columns)};
    numbers.insert(numbers.end(), table.values.begin(), table.values.end());
    return numbers;
  };
  script::Program::Options script_options = script_options_for(instrument, options);
  script_options.read_table = read_table;
  Chain chain{script::Program(script_options), script_options.ncount};
  chain.gravity = script_options.gravity;
  chain.particle = instrument.particle;
  chain.mcstas_rules = instrument.mcstas_rules;
  chain.catalogue = instrument.catalogue;
  chain.files = files;
  std::optional<OwnC> own_c;
  if (compiles_own_c) {
    run_own_c(instrument, options, chain, own_c);
  } else {
    chain.parameters = define_names(instrument, options.assignments, chain.scripts);
  }
  for (const auto& [name, text] : chain.scripts.written_files()) chain.files.add(name, text);
  chain.ncount = choose_ncount(options, chain.scripts);
  chain.ncount_is_given = options.ncount.has_value();
  chain.resumed_ncount = options.resumed_ncount;
  chain.gravity = choose_gravity(options, chain.scripts);
  if (chain.gravity && chain.particle == Particle::kXray)
    throw InputError({instrument.sources.at(0).path}, "X-rays do not fall. Turn gravity off.");
  warn_of_changed_seed(options, chain.scripts);
  if (own_c) chain.compiled->settle(chain.ncount, chain.gravity);
  lay_out(instrument, chain, own_c ? &*own_c : nullptr);
  for (const auto& [name, value] : own_c ? own_c->variables() : chain.scripts.variables()) {
    // A setup may have changed a parameter, which then counts as a variable too.
    const auto parameter = std::ranges::find(chain.parameters, name, &ResolvedParameter::name);
    if (parameter == chain.parameters.end() || parameter->value != value)
      chain.variables.push_back({name, "", value});
  }
  chain.files.add_notes(scripts_files->notes());
  if (!own_c) compile_types(instrument, options, chain);
  if (chain.compiled) initialize_compiled(chain);
  build_kernels(chain, nullptr);
  refuse_missing_types(instrument);
  if (options.precision == Precision::kSingle) refuse_coherent_sums(chain);
  keep_splits_from_sources(chain);
  if (chain.scripts.has_fractions()) chain.corrections.emplace("fractions such as 1/2 in scripts");
  connect_frames(chain);
  return chain;
}

Chain build_with_own_c(const Instrument& instrument, const RunOptions& options, const std::string& refusal) {
  try {
    Chain chain = build_chain(instrument, options, true);
    warn({instrument.sources.at(0).path},
         fmt::format("this file's own C is compiled, since scripts cannot run it. {}", refusal));
    return chain;
  } catch (const compiled::CompileError& error) {
    throw InputError(
        fmt::format("{}\nSo psim tried to compile the file as C, but {}", refusal, error.what()));
  }
}

}  // namespace

Chain build_chain(const Instrument& instrument, const RunOptions& options) {
  if (!OwnC::suits(instrument)) return build_chain(instrument, options, false);
  // What the first attempt has to say holds only if it succeeds, or fails for good.
  HeldMessages messages;
  try {
    return build_chain(instrument, options, false);
  } catch (const script::UnsupportedError& error) {
    messages.drop();
    return build_with_own_c(instrument, options, error.what());
  } catch (const compiled::CompileError&) {
    // A component may use what the instrument declares.
    const std::exception_ptr first = std::current_exception();
    messages.drop();
    try {
      return build_with_own_c(instrument, options, "A component needs it.");
    } catch (const InputError&) {
      std::rethrow_exception(first);
    }
  }
}

void build_kernels(Chain& chain, const std::vector<Range>* ranges) {
  chain.plan = {};
  chain.pools = {};
  BuildContext context{.instances = chain.instances,
                       .scripts = chain.scripts,
                       .particle = chain.particle,
                       .gravity = chain.gravity,
                       .quiet = ranges != nullptr,
                       .ranges = ranges,
                       .plan = chain.plan,
                       .ncount = chain.ncount,
                       .files = chain.files,
                       .pools = chain.pools,
                       .mcstas_rules = chain.mcstas_rules,
                       .said_once = chain.said_once,
                       .cells_per_ray = chain.cells_per_ray,
                       .named_cells = chain.named_cells,
                       .has_spin = chain.particle == Particle::kXray,
                       .compiled = chain.compiled.get(),
                       .magnet_cell = chain.magnet_cell};
  int first_field = 0;
  std::set<std::string> monitor_names;
  for (int i = 0; i < chain.size(); ++i) {
    const Instance& instance = chain.instances[i];
    Link& link = chain.links[i];
    const std::size_t first_tally = chain.plan.tallies.size();
    const int first_range = chain.plan.ranges;
    Arguments arguments(context, i);
    arguments.refuse_what_is_left_out();
    if (context.fields.empty()) first_field = i;
    link.kernel = instance.type->build(arguments);
    if (chain.compiled) link.compiled = arguments.compiled_link();
    // No ray need go to the CPU for a component that `when` has switched off.
    if ((instance.type->cpu_only || link.kernel.host) && link.switched_off()) link.kernel = arm_kernel();
    if (link.kernel.host && link.cpu_reason.empty())
      link.cpu_reason = "its material needs a library for each ray";
    if (ranges == nullptr && link.kernel.replay.rays > 0) {
      fit_to_replay(chain, i);
      context.ncount = chain.ncount;
    }
    context.has_spin = context.has_spin || gives_spin(link);
    context.has_changed_weight = context.has_changed_weight || changes_every_weight(link);
    link.tallies.resize(chain.plan.tallies.size() - first_tally);
    std::iota(link.tallies.begin(), link.tallies.end(), first_tally);
    link.ranges.resize(chain.plan.ranges - first_range);
    std::iota(link.ranges.begin(), link.ranges.end(), first_range);
    while (monitor_names.size() < chain.plan.monitors.size()) {
      std::string& name = chain.plan.monitors[monitor_names.size()].name;
      if (chain.mcstas_rules) avoid_reserved_name(name, arguments);
      check_monitor_name(name, instance.where, monitor_names);
    }
  }
  chain.corrections.merge(context.corrections);
  chain.said_once = context.said_once;
  chain.has_spin = context.has_spin;
  if (!context.fields.empty()) add_fields(chain, context, first_field);
  apply_splits(chain);
}

}  // namespace psim
