#include "lib/components/inelastic/structure_factor.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/inelastic/units.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

using kernel::square;
using Window = kernel::LossWindow<double>;

// At one q^2, the integral of q S(q) takes a step and changes its slope.
struct IntegralChange {
  double q2, step, slope;
};

// This class sums S(q, w) along its rows, with energy as the fall in k^2.
class RowSums {
 public:
  RowSums(const SqwCells& cells, double norm) : q_edges_(cells.q_edges) {
    for (const double energy : cells.energy_edges) loss_edges_.push_back(energy / kernel::kMeVPerWavenumber2);
    sums_.reserve(rows() * loss_edges_.size());
    const double* value = cells.values.data();
    for (std::size_t row = 0; row < rows(); ++row) {
      double sum = 0;
      sums_.push_back(sum);
      for (std::size_t column = 0; column < cells.columns(); ++column) {
        sum += norm * *value++ * (cells.energy_edges[column + 1] - cells.energy_edges[column]);
        sums_.push_back(sum);
      }
    }
  }

  std::size_t rows() const { return q_edges_.size() - 1; }
  const std::vector<double>& loss_edges() const { return loss_edges_; }
  const std::vector<double>& sums() const { return sums_; }

  // Returns the integral of q S over a window.
  double content(std::size_t row, const Window& window) const {
    return std::max(window.high - window.low, 0.0) * (square(q_edges_[row + 1]) - square(q_edges_[row])) / 2;
  }

  Window whole(std::size_t row) const { return {0, sums_[(row + 1) * loss_edges_.size() - 1]}; }

  // Returns the losses that are in reach at some q of the row.
  Window cover(std::size_t row, double k) const {
    const double low = q_edges_[row], high = q_edges_[row + 1];
    return window(row, least_loss(high, k), most_loss(std::clamp(k, low, high), k));
  }

  // Returns the integral of q S over what is in reach, to within `tolerance`.
  double reached(std::size_t row, double k, const Window& covered, double tolerance) const {
    const double low = q_edges_[row], high = q_edges_[row + 1];
    const double most = content(row, covered);
    if (most == 0) return 0;
    const double least =
        content(row, window(row, least_loss(low, k), std::min(most_loss(low, k), most_loss(high, k))));
    if (least == most) return most;
    const int points = 2 + static_cast<int>((most - least) / tolerance);
    const double step = (high - low) / points;
    double sum = 0;
    for (int point = 0; point < points; ++point) {
      const double q = low + (point + 0.5) * step;
      const Window exact = window(row, least_loss(q, k), most_loss(q, k));
      sum += q * step * (exact.high - exact.low);
    }
    return sum;
  }

 private:
  static double least_loss(double q, double k) { return -q * (q + 2 * k); }
  static double most_loss(double q, double k) { return q * (2 * k - q); }

  Window window(std::size_t row, double from, double to) const {
    return {sum_to(row, from), sum_to(row, to)};
  }

  double sum_to(std::size_t row, double loss) const {
    if (loss <= loss_edges_.front()) return 0;
    if (loss >= loss_edges_.back()) return whole(row).high;
    const int cell = kernel::count_below(&loss_edges_[1], static_cast<int>(loss_edges_.size()) - 2, loss);
    const double* pair = &sums_[row * loss_edges_.size() + cell];
    return pair[0] +
           (pair[1] - pair[0]) * (loss - loss_edges_[cell]) / (loss_edges_[cell + 1] - loss_edges_[cell]);
  }

  std::vector<double> q_edges_, loss_edges_, sums_;
};

// A table that is wide in q is outrun once a neutron that gains all it can gets beyond the last q. One that
// is wide in energy serves up to twice its largest transfer.
double top_wavenumber(const SqwCells& cells) {
  const double loss = cells.energy_max / kernel::kMeVPerWavenumber2;
  const double q2 = square(cells.q_max);
  return q2 > 4 * loss ? (q2 - loss) / (2 * cells.q_max) : std::sqrt(2 * loss);
}

}  // namespace

kernel::ScatteringPart<double> make_elastic_part(Pools& pools, const std::vector<ElasticBand>& bands) {
  std::vector<IntegralChange> changes;
  for (const ElasticBand& band : bands) {
    const double low = square(band.q_low), high = square(band.q_high);
    // The slope of a narrower band would leave its rounding error in all that follows.
    if (high - low < 1e-8 * high) {
      changes.push_back({low, band.content, 0});
    } else {
      changes.push_back({low, 0, band.content / (high - low)});
      changes.push_back({high, 0, -band.content / (high - low)});
    }
  }
  std::ranges::stable_sort(changes, {}, &IntegralChange::q2);
  std::vector<double> q2{changes.front().q2}, integral{0};
  double slope = 0;
  for (auto change = changes.begin(); change != changes.end();) {
    const double here = change->q2;
    if (here > q2.back()) {
      integral.push_back(integral.back() + std::max(slope, 0.0) * (here - q2.back()));
      q2.push_back(here);
    }
    double step = 0;
    for (; change != changes.end() && change->q2 == here; ++change) {
      step += change->step;
      slope += change->slope;
    }
    if (step > 0) {
      integral.push_back(integral.back() + step);
      q2.push_back(here);
    }
  }
  // As in McStas, the cross-section falls to half of what it is at the last q before it is held.
  return {.top_k = std::sqrt(q2.back() / 2),
          .elastic = {make_curve(pools, q2, integral), make_curve(pools, integral, q2)}};
}

kernel::ScatteringPart<double> make_inelastic_part(Pools& pools, const SqwCells& cells, double norm) {
  constexpr std::size_t kRungs = 512;
  constexpr double kPrecision = 1e-3;
  const RowSums table(cells, norm);
  const double top_k = top_wavenumber(cells);
  const std::vector<double> root_k = evenly_spaced(0, std::sqrt(top_k), kRungs);
  std::vector<double> integral_per_k(kRungs), window_sums;
  std::vector<Window> windows;
  const auto add_rung = [&](const auto& window_of) {
    double sum = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      sum += table.content(row, windows.emplace_back(window_of(row)));
      window_sums.push_back(sum);
    }
  };
  for (std::size_t rung = 1; rung < kRungs; ++rung) {
    const double k = square(root_k[rung]);
    add_rung([&](std::size_t row) { return table.cover(row, k); });
    const Window* covers = &windows[(rung - 1) * table.rows()];
    for (std::size_t row = 0; row < table.rows(); ++row)
      integral_per_k[rung] += table.reached(row, k, covers[row], kPrecision * window_sums.back()) / k;
  }
  integral_per_k[0] = integral_per_k[1];  // A neutron that can only gain energy follows the 1/v law.
  add_rung([&](std::size_t row) { return table.whole(row); });

  std::vector<double> q2_edges = cells.q_edges;
  for (double& edge : q2_edges) edge *= edge;
  return {.top_k = top_k,
          .inelastic = {make_curve(pools, root_k, integral_per_k), pools.add(q2_edges),
                        pools.add(table.loss_edges()), pools.add(table.sums()), pools.add(windows),
                        pools.add(window_sums)}};
}

}  // namespace psim
