#include "lib/components/inelastic/sqw_cells.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/inelastic/units.hpp"
#include "lib/components/diffraction/sum_rule.hpp"

namespace psim {
namespace {

// This is one column of the completed table.
struct SqwColumn {
  double energy;
  std::size_t source;  // The values come from this column of the file.
  double factor;
};

// x is the energy that the neutron loses, over kT.
double quantum_factor(QuantumCorrection correction, double x) {
  if (correction == QuantumCorrection::kSchofield) return std::exp(x / 2);
  if (correction == QuantumCorrection::kBader) return x == 0 ? 1 : -x / std::expm1(-x);
  return 2 / (1 + std::exp(-x));
}

double balance_factor(const Balance& balance, double energy, bool is_mirrored) {
  const auto over_kt = [&](double kelvin) {
    return kelvin > 0 ? energy * kernel::kKelvinPerMeV / kelvin : 0;
  };
  if (balance.classical) return quantum_factor(balance.correction, over_kt(balance.temperature));
  const double own = over_kt(balance.of_file.value_or(balance.temperature));
  const double wanted = balance.temperature > 0 ? over_kt(balance.temperature) : own;
  return std::exp((is_mirrored ? own : 0) + (wanted - own) / 2);
}

// Returns the file's columns, and the mirror images of those whose opposite it lacks.
std::vector<SqwColumn> columns_on_both_sides(const std::vector<double>& energy, const Balance& balance) {
  const std::size_t last = energy.size() - 1;
  const double rounding = 0.01 * (energy[last] - energy[0]) / static_cast<double>(last);
  std::vector<SqwColumn> columns;
  for (std::size_t i = 0; i <= last; ++i) {
    columns.push_back({energy[i], i, balance_factor(balance, energy[i], false)});
    if (-energy[i] < energy[0] - rounding || -energy[i] > energy[last] + rounding)
      columns.push_back({-energy[i], i, balance_factor(balance, -energy[i], true)});
  }
  // A file that begins well away from the elastic line has nothing in between.
  const double gap = energy[0] > 0 ? 2 * energy[0] - energy[1] : energy[last - 1] - 2 * energy[last];
  if (energy[0] * energy[last] > 0 && gap > rounding)
    columns.insert(columns.end(), {{-gap, 0, 0}, {gap, 0, 0}});
  std::ranges::sort(columns, {}, &SqwColumn::energy);
  return columns;
}

// Integrates S(q) over a measure of q, for which `below` gives the integral from 0.
template <class Measure>
double integral_over_q(const SqwCells& cells, const Measure& below) {
  double sum = 0;
  const double* value = cells.values.data();
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    double structure = 0;
    for (std::size_t column = 0; column < cells.columns(); ++column)
      structure += *value++ * (cells.energy_edges[column + 1] - cells.energy_edges[column]);
    sum += structure * (below(cells.q_edges[row + 1]) - below(cells.q_edges[row]));
  }
  return sum;
}

}  // namespace

std::vector<double> edges_between(const std::vector<double>& centres) {
  std::vector<double> edges(centres.size() + 1);
  for (std::size_t i = 1; i < centres.size(); ++i) edges[i] = (centres[i - 1] + centres[i]) / 2;
  edges.front() = 2 * centres.front() - edges[1];
  edges.back() = 2 * centres.back() - edges[centres.size() - 1];
  return edges;
}

// Fits log(S(w) / S(-w)) = w / kT. Each point is weighted by the smaller S, so that noisy tails do not count.
std::optional<double> temperature_of_asymmetry(const SqwFile& file, double threshold) {
  constexpr double kHottest = 3000;
  const std::vector<double>& energy = file.energy;
  double squares = 0, products = 0;
  for (std::size_t column = 0; column < energy.size(); ++column) {
    const double w = energy[column];
    if (w <= 0 || -w < energy[0]) continue;
    const std::size_t above = std::ranges::upper_bound(energy, -w) - energy.begin();
    const double fraction = (-w - energy[above - 1]) / (energy[above] - energy[above - 1]);
    for (std::size_t row = 0; row < file.q.size(); ++row) {
      const double loss = file.table.at(row, column);
      const double gain = std::lerp(file.table.at(row, above - 1), file.table.at(row, above), fraction);
      const double weight = std::min(loss, gain);
      if (weight <= threshold) continue;
      squares += weight * w * w;
      products += weight * w * std::log(loss / gain);
    }
  }
  if (squares * kernel::kKelvinPerMeV >= std::abs(products) * kHottest) return std::nullopt;
  return kernel::kKelvinPerMeV * squares / products;
}

SqwCells make_sqw_cells(const SqwFile& file, double threshold, const Balance& balance) {
  const std::vector<SqwColumn> columns = columns_on_both_sides(file.energy, balance);
  std::vector<double> centres;
  centres.reserve(columns.size());
  for (const SqwColumn& column : columns) centres.push_back(column.energy);
  SqwCells cells{edges_between(file.q), edges_between(centres), {}, file.q.back(), centres.back()};
  cells.q_edges.front() = 0;
  cells.values.reserve(cells.rows() * cells.columns());
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    for (const SqwColumn& column : columns) {
      const double value = file.table.at(row, column.source);
      cells.values.push_back(value > 0 && value >= threshold ? value * column.factor : 0);
    }
  }
  return cells;
}

double second_moment_in_q(const SqwCells& cells) {
  return integral_over_q(cells, [](double q) { return std::pow(q, 3); }) / 3;
}

double sum_rule_mean(const SqwCells& cells) { return integral_over_q(cells, sum_rule_weight_below); }

}  // namespace psim
