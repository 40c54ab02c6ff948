// These types describe what a monitor records, and hold its sums.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/tally/bin.hpp"

namespace psim {

struct AxisLayout {
  std::string name, unit, label;
  double low = 0, high = 1;
  int bins = 1;

  double step() const { return (high - low) / bins; }
  double centre(std::size_t bin) const { return low + (static_cast<double>(bin) + 0.5) * step(); }
};

struct EventColumn {
  std::string name, unit;
  bool is_integer = false;
  bool is_weight = false;     // Like a row's own weight, the cells are yet to be divided by ncount.
  bool is_logarithm = false;  // The cells hold the logarithm, to base 10, of such a weight.

  // These two convert between a real-valued cell and its value in a run of so many rays.
  double value_of(double cell, double ncount) const;
  double cell_of(double value, double ncount) const;
};

// An MCPL file takes the rows of an event list. The NeXus file then has only the totals.
struct ParticleFile {
  std::string name;
  bool double_precision = false;
  bool divides_weights = true;  // If this is false, the file's reader must divide the weights by ncount.
  std::string flags_comment;
  std::string origin;  // This says which rays made the file, so that no other can pass for it.
  std::string flags_uservar{};
};

// This holds the names and units that McStas's output has for a monitor. psim's own stand in for empty texts.
struct McCodeHeader {
  std::string title;
  std::array<std::string, 2> labels{};  // These are xlabel and ylabel, with their units.
  std::string variable{};               // This is the xvar of a monitor that has one axis.
  double axis_scale = 1;                // It is 100 where McStas has centimetres for psim's metres.
  std::string file{};
  // An event list has these columns, in this order. Each is named in McStas's way, and then in psim's.
  std::vector<std::array<std::string, 2>> columns{};
  std::string peak_file{};  // This file, if named, gets the highest bin along the first of two axes.
  bool is_written = true;
};

struct Pixels;

struct MonitorLayout {
  // An amplitude and a phase are those of a coherent sum, whose real part is w and whose imaginary part is a.
  enum class Kind { kHistogram, kMean, kEvents, kAmplitude, kPhase };
  static constexpr bool has_two_sums(Kind kind) { return kind != Kind::kHistogram && kind != Kind::kEvents; }

  std::string name;  // This names the NeXus group.
  std::string title;
  Kind kind = Kind::kHistogram;
  std::string unit = "1/s";
  std::vector<AxisLayout> axes;      // There are at most two, and the first varies slowest.
  std::vector<EventColumn> columns;  // Only an event list has columns.
  int tally = 0;                     // Two sums take three tallies from here: of w, of a, and of a + w.
  int event_list = -1;
  std::optional<ParticleFile> particle_file{};  // This gives an event list to a histogram without axes.
  std::string component{};                      // The results of psim 0.1 do not name it.
  McCodeHeader mccode{};
  std::shared_ptr<const Pixels> pixels{};  // This is set if an event list's pixel ids have places.

  std::size_t bin_count() const;
  // Returns the place of a column in an event list's rows. "ray_id" and "intensity" count as columns.
  std::optional<std::size_t> cell_named(const std::string& column) const;
  std::size_t row_cells() const { return kernel::kEventHeaderCells + columns.size(); }
  // Returns what the cell at that place in a row holds.
  EventColumn column_at(std::size_t cell) const;
};

struct Estimate {
  double value = 0;
  double error = 0;  // This is one standard deviation between seeds.
};

// These are the sums of one bin, or of a whole monitor. Those with `a` belong to means, sum(a) / sum(w),
// and to coherent sums.
struct Sums {
  std::uint64_t rays = 0;
  double w = 0, w2 = 0;
  double a = 0, a2 = 0, aw = 0;

  Sums& operator+=(const Sums& part) {
    return *this = {rays + part.rays, w + part.w, w2 + part.w2, a + part.a, a2 + part.a2, aw + part.aw};
  }
};

// This describes the file of particles that a run replays. How many source rays reached the file was itself a
// matter of chance, and every intensity shares that error.
struct ReplayedRays {
  double in_file = 0;  // So many source rays left particles in the file. It is 0 if the run reads none.
  double emitted = 0;  // The run that wrote the file emitted so many. 0 means unknown, and many more.

  // Returns the relative variance of a binomial count.
  double variance() const { return in_file == 0 ? 0 : 1 / in_file - (emitted > 0 ? 1 / emitted : 0); }
};

struct MonitorResult {
  MonitorLayout layout;
  std::vector<Sums> bins;  // A monitor without axes has one bin.
  Sums total;
  double under = 0, over = 0;  // This weight fell outside the axes.
  std::uint64_t ncount = 0;
  ReplayedRays replayed{};

  // Returns the intensity, mean, amplitude or phase. A mean of nothing is 0.
  Estimate estimate(const Sums& sums) const;
};

}  // namespace psim
