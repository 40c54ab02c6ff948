// An instrument with everything resolved: a flat list of components, ready for an engine.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/core/component.hpp"
#include "kernels/engine/frame.hpp"
#include "kernels/engine/grammar.hpp"
#include "lib/components/arguments.hpp"
#include "lib/data/files.hpp"
#include "lib/data/pools.hpp"
#include "lib/instrument/instrument.hpp"
#include "lib/instrument/run_options.hpp"
#include "lib/results/tally/tallies.hpp"
#include "lib/script/program.hpp"

namespace psim {

struct JumpLink {
  kernel::Jump rule;
  std::optional<script::RayScript> condition;  // none for `iterate`
  int count_cell = 0;
};

struct SplitLink {
  bool automatic = false;
  double copies = 1;  // the mean, if automatic
  kernel::Split<double> rule{};
};

// One component, and the grammar around it. A ray arrives in the component's frame and leaves in the next's.
struct Link {
  Kernel kernel;
  std::optional<script::RayScript> when, extend;
  int group_end = 0;  // the component after its group; 0 outside groups
  std::optional<JumpLink> jump;
  std::optional<SplitLink> split;
  std::uint64_t lineages = 1;   // the most copies that one source ray can have here
  std::vector<int> tallies;     // those that it fills
  std::vector<int> ranges;      // the automatic limits that it asks for
  std::optional<Kernel> field;  // an external field in which rays may cross it
  std::string cpu_reason;       // why a GPU may not run it, if so
  double roulette_weight = 0;   // rays that leave it lighter than this play Russian roulette

  kernel::FrameChange<double> onward{};
  kernel::FrameChange<double> out_of_group{};
  Vector gravity{};

  bool in_group() const { return group_end > 0; }
  bool switched_off() const { return when && when->constant == false; }
  bool asks_each_ray() const { return when && !when->constant; }
  bool may_restore() const {
    return (kernel.traits & kernel::kRestores) != 0 || (extend && extend->may_restore);
  }
  // An Arm without scripts: not even SCATTERED changes.
  bool is_inert() const { return (kernel.traits & kernel::kInert) != 0 && !extend && !asks_each_ray(); }
  // Sorting rays by `when` asks it ahead of time, so it must have no effects; and a cheap link is not worth
  // it.
  bool can_be_sorted() const {
    const bool is_cheap =
        (kernel.traits & (kernel::kMasked | kernel::kBounces | kernel::kCostly)) == kernel::kMasked;
    return asks_each_ray() && !when->changes_ray && !when->prints && !is_cheap;
  }
  bool jumps_back() const { return jump && jump->rule.to <= jump->rule.from; }
  std::vector<const script::RayScript*> scripts() const;
  // Rather than scaling it, so that results depend on ncount.
  bool overwrites_weight() const;
  // Whether it would give another intensity for two rays of half the weight.
  bool sets_or_inspects_weight() const;
};

struct Chain {
  script::Program scripts;
  std::uint64_t ncount = 0;
  bool ncount_is_given = false;
  std::optional<std::uint64_t> resumed_ncount;  // as in RunOptions
  std::optional<std::uint64_t> most_rays;       // those of a file of particles; no run may go beyond them
  bool gravity = false;
  bool mcstas_rules = false;
  bool plays_roulette = false;  // whatever the pilot found, on which a GPU's kernel may not depend
  std::vector<ResolvedParameter> parameters;
  std::shared_ptr<const Catalogue> catalogue;  // It owns the types that the instrument has added.
  std::vector<Instance> instances;
  std::vector<Link> links;  // one for each instance
  TallyPlan plan;
  DataFiles files;
  Pools pools;
  std::set<std::string> corrections;  // see Arguments::note_correction
  std::set<std::string> said_once;    // the warnings that a later build must not repeat

  kernel::State<double> start{};  // of every ray, in the frame of the first link
  bool has_spin = false;          // otherwise it stays zero, and need not be turned
  // Each ray has cells: the user variables, its reach (see kernel::Split), a count for each jump, and those
  // of Arguments::cells.
  int reach_cell = 0;
  int cells_per_ray = 0;
  std::vector<std::pair<std::string, int>> named_cells;

  int size() const { return static_cast<int>(links.size()); }
  bool has_splits() const;
  bool has_loops() const;
  // The number of tallies that the links before this one fill.
  int tallies_before(int link) const;
  // The last link from which a ray may still come to a running one that `holds`; -1 if none does.
  int last_link_leading_to(const std::function<bool(const Link&)>& holds) const;
  // For each link, whether a jump back can take a ray through it again.
  std::vector<bool> links_in_loops() const;
};

// The copies of one source ray are numbered in 32 bits.
inline constexpr double kMaxLineages = 4294967295.0;

// Works out the rules of the splits from their `copies`, and which tallies they correlate.
void apply_splits(Chain& chain);

}  // namespace psim
