#include "lib/cli/validate/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "lib/chain/names.hpp"
#include "lib/chain/settings.hpp"
#include "lib/cli/validate/references.hpp"

namespace psim {
namespace {

bool same_parameter_value(const script::Value& ours, const std::string& theirs) {
  if (const auto* text = std::get_if<std::string>(&ours)) return *text == theirs || names_nothing(*text);
  const double number = finite_number(ours, {}, "");
  double other = 0;
  std::from_chars(theirs.data(), theirs.data() + theirs.size(), other);
  return std::abs(number - other) <= 1e-5 * std::abs(number);  // McStas prints six digits.
}

void warn_of_other_conditions(const ReferenceRun& run, const Chain& chain) {
  if (run.gravity != chain.gravity) {
    warn({run.path},
         fmt::format("this reference ran {} gravity, unlike its case.", run.gravity ? "with" : "without"));
  }
  for (const Assignment& theirs : run.parameters) {
    for (const ResolvedParameter& ours : chain.parameters) {
      if (ours.name != theirs.name || same_parameter_value(ours.value, theirs.value)) continue;
      warn({run.path}, fmt::format("this reference has {} = {}, and its case has {}.", ours.name,
                                   theirs.value, show(ours.value)));
    }
  }
}

// Returns, for each expectation, whether `names` has its monitor.
std::vector<bool> listed_in(const std::vector<script::Source>& names,
                            const std::vector<Expectation>& expected) {
  std::vector<std::string> known;
  known.reserve(expected.size());
  for (const Expectation& expectation : expected) known.push_back(expectation.monitor);
  std::vector<bool> listed(expected.size());
  for (const script::Source& name : names) {
    if (std::ranges::find(known, name.text) == known.end()) {
      throw InputError(name.where, fmt::format("the reference has no monitor '{}'. Remove the name.{}",
                                               name.text, did_you_mean(name.text, known)));
    }
    for (std::size_t i = 0; i < known.size(); ++i) listed[i] = listed[i] || known[i] == name.text;
  }
  return listed;
}

std::vector<Expectation> stored_expectations(const Case& one, std::uint64_t run_seed, const Chain& chain) {
  const std::vector<ReferenceRun> runs = read_reference_runs(one.references);
  for (const ReferenceRun& run : runs) {
    warn_of_other_conditions(run, chain);
    if (!run.shares_rays_with({.seed = run_seed, .rays = chain.ncount})) continue;
    warn({run.path},
         fmt::format("this reference shares rays with its case (seed {}), so the two differ by less than "
                     "their errors. For an independent test, give another --seed.",
                     run_seed));
  }
  std::vector<Expectation> all = joined_seeds(runs);
  const std::vector<bool> ignored = listed_in(one.ignored, all);
  const std::vector<bool> totals_only = listed_in(one.totals_only, all);
  std::vector<Expectation> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (ignored[i]) continue;
    for (Reading& seed : all[i].seeds) {
      if (totals_only[i]) seed.axes.clear();
      const std::string difference = binning_difference(all[i].seeds.front(), seed);
      if (difference.empty()) continue;
      throw InputError(one.where,
                       fmt::format("the references bin '{}' differently: {}. List it in `totals_only`.",
                                   all[i].monitor, difference));
    }
    kept.push_back(std::move(all[i]));
  }
  return kept;
}

// No seed of the reference had more rays than a file has particles, whatever it was asked for.
std::vector<Expectation> table_expectations(const Case& one, const Chain& chain) {
  std::vector<Expectation> all = one.table_totals;
  if (!chain.most_rays) return all;
  for (Expectation& expectation : all) {
    double& ncount = expectation.seeds.front().ncount;
    ncount = std::min(ncount, kSeedsInTable * static_cast<double>(*chain.most_rays));
  }
  return all;
}

void add_written_expectations(const Case& one, const Invocation& invocation, const Chain& chain,
                              std::vector<Expectation>& expected) {
  if (one.totals.empty()) return;
  const RunOptions& options = invocation.request.run;
  script::Program::Options script_options = script_options_for(invocation.instrument, options);
  script_options.ncount = chain.ncount;
  script_options.gravity = chain.gravity;
  script::Program program(script_options);
  define_names(invocation.instrument, options.assignments, program);
  const Scope scope{program};
  for (const WrittenTotal& total : one.totals) {
    const Estimate estimate{scope.number(total.intensity, total.monitor), scope.number(total.error, "error")};
    expected.push_back({total.monitor, 0, {Reading{estimate}}});
  }
}

}  // namespace

std::vector<Expectation> expectations_of(const Case& one, const Invocation& invocation, const Chain& chain) {
  std::vector<Expectation> expected = one.table_totals.empty()
                                          ? stored_expectations(one, invocation.request.run.seed, chain)
                                          : table_expectations(one, chain);
  add_written_expectations(one, invocation, chain, expected);
  if (expected.empty()) throw InputError(one.where, "the reference has no monitor to compare. Give another.");
  return expected;
}

}  // namespace psim
