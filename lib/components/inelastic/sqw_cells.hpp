// Completes a file's S(q, w): both signs of the energy transfer, detailed balance, and the sum rule.
#pragma once

#include <optional>
#include <vector>

#include "lib/data/sqw_file.hpp"

namespace psim {

// S(q, w) in 1/meV, constant within each cell. Each of the file's values is at the centre of one.
struct SqwCells {
  std::size_t rows() const { return q_edges.size() - 1; }
  std::size_t columns() const { return energy_edges.size() - 1; }

  std::vector<double> q_edges;       // 1/angstrom, from 0
  std::vector<double> energy_edges;  // meV that the neutron loses
  std::vector<double> values;        // row after row
  double q_max, energy_max;          // the file's last q, and its largest transfer of either sign
};

// How a classical, symmetric S(q, w) is made to obey detailed balance.
enum class QuantumCorrection { kFrommhold, kSchofield, kBader };

struct Balance {
  double temperature;             // K; at 0 there is no detailed balance
  std::optional<double> of_file;  // the temperature that the file's own asymmetry shows
  bool classical;
  QuantumCorrection correction;
};

// In K, from the ratio of the two sides; negative if the side of gain is the stronger. None if the file has
// one side, or is as good as symmetric.
std::optional<double> temperature_of_asymmetry(const SqwFile& file, double threshold);

// Values below the threshold count as 0.
SqwCells make_sqw_cells(const SqwFile& file, double threshold, const Balance& balance);

// The integral of q^2 S(q), to which the sum rule applies.
double second_moment_in_q(const SqwCells& cells);

// The mean of S(q) by the weight of lib/components/diffraction/sum_rule.hpp, with 0 beyond the table.
double sum_rule_mean(const SqwCells& cells);

// Halfway between rising centres, and as far beyond the first and the last.
std::vector<double> edges_between(const std::vector<double>& centres);

}  // namespace psim
