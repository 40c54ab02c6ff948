#pragma once

#include <optional>

#include "lib/runner/beam/cut.hpp"
#include "lib/runner/beam/fingerprint.hpp"

namespace psim::beam {

// This watches the simulations that a runner traces, and says where keeping their beam will pay. It takes
// what changed between the last two for what will change next.
class Policy {
 public:
  struct Decision {
    int cut = 0;          // With 0, the simulation neither uses a beam nor leaves one.
    bool is_new = false;  // Any beam that was kept before is then of no more use.
    double bytes_per_source = 0;
  };

  // The simulation is to be traced with so many rays.
  Decision decide(Simulation& simulation, Backend backend, std::uint64_t rays, bool has_events);
  // Says that the next simulation will be followed by this one.
  void expect(const Simulation& simulation);
  // Says that the kept beam is gone.
  void forget();

 private:
  struct Seen {
    Fingerprint fingerprint;
    std::pair<std::uint64_t, std::uint64_t>
        stream;  // These are the seed and the point of the random numbers.
  };

  static Seen seen_in(const Simulation& simulation);
  bool pays_to_start(const CutYield& yield, Backend backend, std::uint64_t rays, bool is_expected);

  std::optional<Seen> last_, kept_;
  bool is_last_expected_ = false;
  int cut_ = 0;
  std::pair<Backend, bool> kept_on_{};  // The second says whether the kept beam has its events.
  bool was_reused_ = false, has_compiled_ = false;
  // These measure what a cut, or a later one, would have saved in the last simulations.
  double forgone_seconds_ = 0, forgone_work_ = 0;
};

}  // namespace psim::beam
