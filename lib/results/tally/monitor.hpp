// What a monitor records, and its sums.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/tally/bin.hpp"

namespace psim {

struct AxisLayout {
  std::string name, unit, label;
  double low = 0, high = 1;
  int bins = 1;
};

struct EventColumn {
  std::string name, unit;
  bool is_integer = false;    // its cells hold integers
  bool is_weight = false;     // like a row's own weight, they are yet to be divided by ncount
  bool is_logarithm = false;  // to base 10, of such a weight

  // A real cell's value in a run of so many rays, and the reverse.
  double value_of(double cell, double ncount) const;
  double cell_of(double value, double ncount) const;
};

// An MCPL file, which takes the rows of an event list. The NeXus file then has the totals alone.
struct ParticleFile {
  std::string name;
  bool double_precision = false;
  bool divides_weights = true;  // by ncount; otherwise that is left to whoever reads the file
  std::string flags_comment;
  std::string origin;  // which rays made it, so that no other file can pass for it
  std::string flags_uservar{};
};

struct MonitorLayout {
  enum class Kind { kHistogram, kMean, kEvents };

  std::string name;  // of the NeXus group
  std::string title;
  Kind kind = Kind::kHistogram;
  std::string unit = "1/s";
  std::vector<AxisLayout> axes;      // none, one or two; the first varies slowest
  std::vector<EventColumn> columns;  // of an event list
  int tally = 0;                     // a mean has three from here: of w, of a, and of a + w
  int event_list = -1;
  std::optional<ParticleFile> particle_file{};  // gives a histogram without axes an event list

  std::size_t bin_count() const;
};

struct Estimate {
  double value = 0;
  double error = 0;  // one standard deviation between seeds
};

// The sums of one bin, or of a whole monitor. Those with `a` belong to means, sum(a) / sum(w).
struct Sums {
  std::uint64_t rays = 0;
  double w = 0, w2 = 0;
  double a = 0, a2 = 0, aw = 0;

  Sums& operator+=(const Sums& part) {
    return *this = {rays + part.rays, w + part.w, w2 + part.w2, a + part.a, a2 + part.a2, aw + part.aw};
  }
};

// Of a run that replays a file of particles. How many source rays reached the file was itself a matter of
// chance, which every intensity shares.
struct ReplayedRays {
  double in_file = 0;  // source rays that left particles there; 0 if the run reads no file
  double emitted = 0;  // by the run that wrote it; 0 if that is unknown, and taken to be many more

  // The relative variance of a binomial count.
  double variance() const { return in_file == 0 ? 0 : 1 / in_file - (emitted > 0 ? 1 / emitted : 0); }
};

struct MonitorResult {
  MonitorLayout layout;
  std::vector<Sums> bins;  // one where there are no axes
  Sums total;
  double under = 0, over = 0;  // weight that fell outside the axes
  std::uint64_t ncount = 0;
  ReplayedRays replayed{};

  // The intensity, or the mean; a mean of nothing is 0.
  Estimate estimate(const Sums& sums) const;
};

}  // namespace psim
