// A chain is an instrument with everything resolved: a flat list of links, ready for an engine.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/core/component.hpp"
#include "kernels/engine/boxes.hpp"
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
  std::optional<script::RayScript> condition;  // `iterate` has no condition.
  int count_cell = 0;
};

struct SplitLink {
  bool automatic = false;
  double copies = 1;  // For an automatic split, this is the mean.
  kernel::Split<double> rule{};
};

// A link is a component and its grammar. A ray arrives in the component's frame and leaves in the next's.
struct Link {
  Kernel kernel;
  std::optional<script::RayScript> when, extend;
  kernel::CompiledLink compiled{};  // This serves those of its scripts that are compiled C.
  int group_end = 0;                // This is the link after its group, or 0 outside groups.
  std::optional<JumpLink> jump;
  std::optional<SplitLink> split;
  std::optional<kernel::BoxChoice<double>> aim;
  std::uint64_t lineages = 1;   // One source ray has at most so many copies here.
  std::vector<int> tallies;     // The link fills these tallies.
  std::vector<int> ranges;      // The link asks for these automatic limits.
  std::optional<Kernel> field;  // Rays may cross the link in this external field.
  std::string cpu_reason;       // This says why a GPU may not run the link, and is empty if one may.
  double roulette_weight = 0;   // Rays that leave lighter than this play Russian roulette.

  kernel::FrameChange<double> onward{};
  kernel::FrameChange<double> out_of_group{};
  Vector gravity{};

  bool in_group() const { return group_end > 0; }
  bool switched_off() const { return when && when->constant == false; }
  bool asks_each_ray() const { return when && !when->constant; }
  bool may_restore() const {
    return (kernel.traits & kernel::kRestores) != 0 || (extend && extend->may_restore);
  }
  // An inert link is an Arm without scripts, which does not even change SCATTERED.
  bool is_inert() const { return (kernel.traits & kernel::kInert) != 0 && !extend && !asks_each_ray(); }
  // Sorting asks `when` ahead of time, so `when` must have no effects. A cheap link is not worth sorting.
  bool can_be_sorted() const {
    const bool is_cheap =
        (kernel.traits & (kernel::kMasked | kernel::kBounces | kernel::kCostly)) == kernel::kMasked;
    return asks_each_ray() && !aim && !when->changes_ray && !when->prints && !is_cheap;
  }
  // A master of volumes may score one ray many times.
  bool repeats_hits() const { return (kernel.traits & kernel::kRepeatsHits) != 0; }
  // A ray may pause within a master of volumes, unless its state from before the link will be needed.
  bool can_pause() const { return repeats_hits() && !may_restore() && !in_group() && !aim && !field; }
  bool jumps_back() const { return jump && jump->rule.to <= jump->rule.from; }
  std::vector<const script::RayScript*> scripts() const;
  // Returns whether the link sets the weight instead of scaling it, so that results depend on the ncount.
  bool overwrites_weight() const;
  // Returns whether the link would give another intensity for two rays of half the weight.
  bool sets_or_inspects_weight() const;
};

struct Chain {
  script::Program scripts;
  std::uint64_t ncount = 0;
  bool ncount_is_given = false;
  std::optional<std::uint64_t> resumed_ncount;  // This is copied from RunOptions.
  std::optional<std::uint64_t> most_rays;       // A file of particles limits any run to so many rays.
  Particle particle = Particle::kNeutron;
  bool gravity = false;
  bool mcstas_rules = false;
  bool plays_roulette = false;  // This ignores what the pilot found, on which a GPU's kernel may not depend.
  std::vector<ResolvedParameter> parameters;
  std::vector<ResolvedParameter> variables;    // These have the values that the setup left.
  std::shared_ptr<const Catalogue> catalogue;  // This owns the types that the instrument has added.
  std::vector<Instance> instances;
  std::vector<Link> links;  // Each instance has one link.
  TallyPlan plan;
  DataFiles files;
  Pools pools;
  std::set<std::string> corrections;  // See Arguments::note_correction.
  std::set<std::string> said_once;    // A later build must not repeat these warnings.

  kernel::State<double> start{};  // Every ray starts so, in the frame of the first link.
  bool has_spin = false;          // If this is false, the rays are neutrons whose spin stays zero.
  // A ray's cells hold its uservars, its reach (see kernel::Split), each jump's count, and Arguments::cells.
  int reach_cell = 0;
  int cells_per_ray = 0;
  std::vector<std::pair<std::string, int>> named_cells;

  // The program holds the C of .comp files, and of the instrument where scripts cannot run it. It may be
  // null.
  std::shared_ptr<compiled::Program> compiled;
  int magnet_cell = -1;  // See kernel::CompiledLink.
  bool traces_singly =
      false;  // The C passes values from link to link, so each ray must end before the next starts.
  std::string undivided;  // This says why one thread must trace all rays in order, and is empty if none must.

  int size() const { return static_cast<int>(links.size()); }
  bool has_splits() const;
  bool has_loops() const;
  // Returns the number of tallies that the links before this one fill.
  int tallies_before(int link) const;
  // Returns the last link from which a ray may still come to a running link that `holds`, or -1 if none does.
  int last_link_leading_to(const std::function<bool(const Link&)>& holds) const;
  // Returns the last link whose results are not in proportion to the weight that a ray brings, or -1.
  int last_nonlinear_link() const;
  // Returns, for each link, whether a jump back can take a ray through it again.
  std::vector<bool> links_in_loops() const;
};

// The copies of one source ray are numbered in 32 bits.
inline constexpr double kMaxLineages = 4294967295.0;

// Works out the rules of the splits from their `copies`, and which tallies they correlate.
void apply_splits(Chain& chain);

}  // namespace psim
