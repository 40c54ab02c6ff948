#include "lib/components/diffraction/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/data/equivalents.hpp"

namespace psim {
namespace {

MillerIndices indices_of(const LatticeReflection& reflection) {
  return {reflection.h, reflection.k, reflection.l};
}

Vector lattice_vector(const CellVectors& cell, const MillerIndices& indices) {
  return cell[0] * indices[0] + cell[1] * indices[1] + cell[2] * indices[2];
}

// This box of cells holds a list of reflections. Each cell is `stride` Miller indices wide.
struct IndexBox {
  MillerIndices lowest, counts;
  double stride = 1;

  // A sparse list with high indices gets wide cells, so that the empty ones do not fill the memory.
  explicit IndexBox(const std::vector<LatticeReflection>& reflections)
      : lowest(indices_of(reflections.front())), counts(lowest) {
    MillerIndices highest = lowest;
    for (const LatticeReflection& reflection : reflections) {
      const MillerIndices indices = indices_of(reflection);
      for (int axis = 0; axis < 3; ++axis) {
        lowest[axis] = std::min(lowest[axis], std::floor(indices[axis]));
        highest[axis] = std::max(highest[axis], indices[axis]);
      }
    }
    const double most_cells = std::min(4096 + 64 * static_cast<double>(reflections.size()), 1e9);
    for (;; stride *= 2) {
      counts = cell_of(highest);
      for (double& count : counts) ++count;
      if (counts[0] * counts[1] * counts[2] <= most_cells) return;
    }
  }

  MillerIndices cell_of(MillerIndices indices) const {
    for (int axis = 0; axis < 3; ++axis)
      indices[axis] = std::floor((indices[axis] - lowest[axis]) / stride + 0.5);
    return indices;
  }
};

// The frame has z along the rows, and y within the planes.
kernel::Rotation<double> frame_for_rows(const Vector& plane_step, const Vector& row_step,
                                        const Vector& cell_step) {
  const Vector z = normalized(cell_step);
  const Vector y = normalized(row_step - z * dot(row_step, z));
  return {cross(y, z) * std::copysign(1.0, dot(cross(y, z), plane_step)), y, z};
}

}  // namespace

CellVectors cell_with(const std::array<double, 3>& lengths, const std::array<double, 3>& degrees) {
  const auto cosine = [&](int i) { return std::cos(degrees[i] * kernel::kDegree); };
  const double sin_gamma = std::sin(degrees[2] * kernel::kDegree);
  const double y = (cosine(0) - cosine(1) * cosine(2)) / sin_gamma;
  return {Vector{0, 0, lengths[0]}, Vector{0, sin_gamma, cosine(2)} * lengths[1],
          Vector{std::sqrt(1 - y * y - cosine(1) * cosine(1)), y, cosine(1)} * lengths[2]};
}

double volume_of(const CellVectors& cell) { return std::abs(dot(cell[0], cross(cell[1], cell[2]))); }

CellVectors reciprocal_of(const CellVectors& cell) {
  const double scale = 2 * kernel::kPi / volume_of(cell);
  return {cross(cell[1], cell[2]) * scale, cross(cell[2], cell[0]) * scale, cross(cell[0], cell[1]) * scale};
}

IndexedLattice index_lattice(Pools& pools, const CellVectors& reciprocal,
                             std::vector<LatticeReflection> reflections, double strength_per_f2,
                             kernel::SpotShape<double> spot) {
  std::erase_if(reflections, [](const LatticeReflection& reflection) { return reflection.f2 <= 0; });
  if (reflections.empty())
    return {{.cells = {{}, {1, 0, 0}, {0, 1, 0}, 1}}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const IndexBox box(reflections);
  // Rows run along the axis with the most cells, which makes them fewest.
  std::array<int, 3> order{0, 1, 2};
  std::ranges::stable_sort(order, [&](int a, int b) { return box.counts[a] < box.counts[b]; });
  const kernel::Rotation<double> axes =
      frame_for_rows(reciprocal[order[0]], reciprocal[order[1]], reciprocal[order[2]]);
  const CellVectors basis{axes(reciprocal[0]), axes(reciprocal[1]), axes(reciprocal[2])};
  for (Vector& turn : spot.turns.elements) turn = axes(turn);
  const auto count = [&](int level) { return static_cast<int>(box.counts[order[level]]); };
  const auto step = [&](int level) { return basis[order[level]] * box.stride; };
  kernel::LatticeCells<double> cells{
      lattice_vector(basis, box.lowest), step(0), step(1), step(2).z, count(0), count(1), count(2)};

  const auto place_of = [&](const MillerIndices& cell) {
    return static_cast<std::size_t>((cell[order[0]] * cells.rows + cell[order[1]]) * cells.cells +
                                    cell[order[2]]);
  };
  std::vector<int> starts(static_cast<std::size_t>(cells.planes) * cells.rows * cells.cells + 1);
  for (const LatticeReflection& reflection : reflections)
    ++starts[place_of(box.cell_of(indices_of(reflection)))];
  // This gives each cell's end, which becomes its start as the cell is filled.
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<kernel::LatticePoint<double>> points(reflections.size());
  std::vector<int> numbers(reflections.size());
  double longest = 0;
  for (const LatticeReflection& reflection : reflections) {
    const MillerIndices cell = box.cell_of(indices_of(reflection));
    const Vector tau = lattice_vector(basis, indices_of(reflection));
    const int point = --starts[place_of(cell)];
    points[point] = {tau, reflection.f2 * strength_per_f2};
    numbers[point] = static_cast<int>(&reflection - reflections.data());
    cells.slack =
        std::max(cells.slack, length(tau - cells.corner - lattice_vector(basis, cell) * box.stride));
    longest = std::max(longest, length(tau));
  }
  cells.slack += 1e-6 * longest;  // This allows for rounding in single precision.
  cells.starts = pools.add(starts);
  return {{pools.add(points), cells, spot, longest}, axes, std::move(numbers)};
}

}  // namespace psim
