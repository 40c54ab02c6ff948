// This header completes a file's S(q, w) with both signs of energy, detailed balance and the sum rule.
#pragma once

#include <optional>
#include <vector>

#include "lib/data/sqw_file.hpp"

namespace psim {

// S(q, w) is in 1/meV and constant within each cell. Each of the file's values is at the centre of one.
struct SqwCells {
  std::size_t rows() const { return q_edges.size() - 1; }
  std::size_t columns() const { return energy_edges.size() - 1; }

  std::vector<double> q_edges;       // These run from 0, in 1/angstrom.
  std::vector<double> energy_edges;  // These are the neutron's energy losses, in meV.
  std::vector<double> values;        // The values are stored row after row.
  double q_max, energy_max;          // These are the file's last q, and its largest transfer of either sign.
};

// A correction makes a classical, symmetric S(q, w) obey detailed balance.
enum class QuantumCorrection { kFrommhold, kSchofield, kBader };

struct Balance {
  double temperature;             // The unit is K. At 0 there is no detailed balance.
  std::optional<double> of_file;  // The file's own asymmetry shows this temperature.
  bool classical;
  QuantumCorrection correction;
};

// Returns kelvin from the ratio of the two sides, negative if the side of gain is the stronger. Returns
// nothing if the file has one side, or is nearly symmetric.
std::optional<double> temperature_of_asymmetry(const SqwFile& file, double threshold);

// Values below the threshold count as 0.
SqwCells make_sqw_cells(const SqwFile& file, double threshold, const Balance& balance);

// Returns the integral of q^2 S(q), to which the sum rule applies.
double second_moment_in_q(const SqwCells& cells);

// Returns the mean of S(q) by the weight of diffraction/sum_rule.hpp, with S = 0 beyond the table.
double sum_rule_mean(const SqwCells& cells);

// The edges lie halfway between rising centres, and as far beyond the first and the last.
std::vector<double> edges_between(const std::vector<double>& centres);

}  // namespace psim
