// This file searches the reciprocal lattice of a mosaic crystal for the points that lie on the Ewald sphere.
// Wavevectors are in 1/angstrom, in the lattice's own frame.
#pragma once

#include "kernels/core/random.hpp"
#include "kernels/core/vector.hpp"
#include "kernels/tables/pooled.hpp"

namespace psim::kernel {

// A reflection is dark beyond this many standard deviations. That loses 6e-7 of it.
inline constexpr double kSpotReach = 5;

// Each lattice point is a Gaussian cloud: stretched by the spread of d, and turned about three axes by the
// mosaic. The Ewald sphere is taken to be flat across it.
template <class T>
struct SpotShape {
  T stretch;                // This is the standard deviation of delta d / d.
  Array<Vec3<T>, 3> turns;  // Each axis is scaled by its standard deviation in radians.
  T widest_turn;            // No axis has a larger standard deviation than this.

  // Returns how far one standard deviation of each of the four causes moves the point along `normal`.
  PSIM_FN Array<T, 4> shifts(const Vec3<T>& tau, const Vec3<T>& normal) const {
    const Vec3<T> lever = cross(tau, normal);
    return {{stretch * dot(tau, normal), dot(turns[0], lever), dot(turns[1], lever), dot(turns[2], lever)}};
  }

  PSIM_FN static T variance(const Array<T, 4>& shift) {
    return square(shift[0]) + square(shift[1]) + square(shift[2]) + square(shift[3]);
  }

  // Returns the direction of the reflected ray, from a point of the cloud that is drawn to lie on the sphere.
  PSIM_FN Vec3<T> reflect(const Vec3<T>& k, const Vec3<T>& tau, const Array<T, 4>& uniforms) const {
    const Vec3<T> centre = k - tau;
    const T distance = length(centre);
    const T gap = dot(tau, k + centre) / (length(k) + distance);
    const Array<T, 4> shift = shifts(tau, centre * (1 / distance));
    const Array<T, 2> a = normals(uniforms[0], uniforms[1]);
    const Array<T, 2> b = normals(uniforms[2], uniforms[3]);
    const T missing =
        (gap - shift[0] * a[0] - shift[1] * a[1] - shift[2] * b[0] - shift[3] * b[1]) / variance(shift);
    const Vec3<T> turn = turns[0] * (a[1] + missing * shift[1]) + turns[1] * (b[0] + missing * shift[2]) +
                         turns[2] * (b[1] + missing * shift[3]);
    return normalized(centre + tau * (stretch * (a[0] + missing * shift[0])) + cross(turn, tau));
  }
};

template <class T>
struct LatticePoint {
  Vec3<T> tau;
  T strength;  // The strength is (2 pi)^(5/2) |F|^2 / V^2, in 1/(m angstrom^3).
};

struct IndexRange {
  int first, end;
};

// Returns the whole numbers from `low` to `high` that are among 0 to count - 1.
template <class T>
PSIM_FN IndexRange indices_between(T low, T high, int count) {
  return {int(min(max(-floor(-low), T(0)), T(count))), int(min(max(floor(high) + 1, T(0)), T(count)))};
}

// The points are filed in cells, as a rule one for each h, k and l. Cells make rows along z, and rows make
// planes of constant x. A sphere meets a row in two places, which a square root gives, so a search visits
// only the rows that the sphere meets: their number grows as the 2/3 power of the points within its reach.
template <class T>
struct LatticeCells {
  Vec3<T> corner;  // The first cell is centred here.
  Vec3<T> plane_step, row_step;
  T cell_step;
  int planes, rows, cells;  // A plane has `rows` rows, and a row has `cells` cells.
  T slack;                  // A point may lie this far from the centre of its cell.
  PooledIntegers starts;    // This lists each cell's first point, and then the number of points.

  // Calls visit(point) for all within `margin` of the sphere and for some others, until it returns false.
  template <class Context, class Visit>
  PSIM_FN void near_sphere(const Vec3<T>& centre, T radius, T margin, const Context& context,
                           const Visit& visit) const {
    const Vec3<T> from_corner = centre - corner;
    const T outer = radius + margin + slack;
    const T inner = max(radius - margin - slack, T(0));
    const T per_plane = 1 / plane_step.x, per_row = 1 / row_step.y, per_cell = 1 / cell_step;
    const IndexRange met_planes =
        indices_between((from_corner.x - outer) * per_plane, (from_corner.x + outer) * per_plane, planes);
    for (int plane = met_planes.first; plane < met_planes.end; ++plane) {
      const Vec3<T> from_plane = from_corner - plane_step * T(plane);
      const T outer2 = outer * outer - square(from_plane.x);
      const T inner2 = inner * inner - square(from_plane.x);
      const T reach = sqrt(max(outer2, T(0)));
      const IndexRange met_rows =
          indices_between((from_plane.y - reach) * per_row, (from_plane.y + reach) * per_row, rows);
      for (int row = met_rows.first; row < met_rows.end; ++row) {
        const T aside2 = square(from_plane.y - row_step.y * T(row));
        const T middle = (from_plane.z - row_step.z * T(row)) * per_cell;
        const T far = sqrt(max(outer2 - aside2, T(0))) * per_cell;
        const T near = sqrt(max(inner2 - aside2, T(0))) * per_cell;
        if (floor(middle + far) < middle + near && floor(middle - near) < middle - far) continue;
        const int* row_starts = starts.in(context) + (plane * rows + row) * cells;
        const IndexRange below = indices_between(middle - far, middle - near, cells);
        const IndexRange above = indices_between(middle + near, middle + far, cells);
        const int gap_first = row_starts[below.end];
        const int gap = above.first > below.end ? row_starts[above.first] - gap_first : 0;
        for (int i = row_starts[below.first], end = row_starts[above.end] - gap; i < end; ++i) {
          if (!visit(i < gap_first ? i : i + gap)) return;
        }
      }
    }
  }
};

// A search multiplies each point's strength by a factor, which for neutrons is this.
struct Unscaled {
  PSIM_FN int operator()(int /*point*/) const { return 1; }
};

template <class T>
struct ReciprocalLattice {
  Pooled<LatticePoint<T>> points;
  LatticeCells<T> cells;
  SpotShape<T> spot;
  T longest_tau;

  // Calls visit(point, sum) for each point that reflects, with the sum of the macroscopic cross-sections so
  // far in 1/m, until it returns false.
  template <class Context, class Factor, class Visit>
  PSIM_FN void for_each_reflecting(const Vec3<T>& k, const Context& context, const Factor& factor_of,
                                   const Visit& visit) const {
    const T k2 = dot(k, k);
    const T wavenumber = sqrt(k2);
    const T tau_limit = 2 * wavenumber / (1 - T(kSpotReach) * spot.stretch);
    const T tau_bound = min(tau_limit, longest_tau);
    const T widest =
        sqrt(square(spot.stretch * tau_bound) + square(spot.widest_turn * min(wavenumber, tau_bound)));
    const T per_k2 = 1 / k2;
    T sum = 0;
    cells.near_sphere(k, wavenumber, T(kSpotReach) * widest, context, [&](int index) {
      const LatticePoint<T> point = points.in(context)[index];
      const Vec3<T> centre = k - point.tau;
      const T shortfall = dot(point.tau, k + centre);  // This is k^2 - |centre|^2, without the cancellation.
      const T variance = spot.variance(spot.shifts(point.tau, centre));  // This is scaled by |centre|^2.
      if (!(square(shortfall) < T(4 * kSpotReach * kSpotReach) * variance) ||
          dot(point.tau, point.tau) > square(tau_limit))
        return true;
      const T distance = length(centre);
      const T sharpness = distance * inverse_sqrt(variance);
      const T deviation = shortfall / (wavenumber + distance) * sharpness;
      sum += point.strength * T(factor_of(index)) * per_k2 * sharpness * exp(T(-0.5) * square(deviation));
      return visit(index, sum);
    });
  }
};

// This search keeps no list of the reflecting points, so it runs again to choose any but the last.
template <class T>
struct RepeatedSearch {
  int last = 0;
  T before_last = 0;

  // Returns the cross-section in 1/m. `order` counts the ray's scatterings so far.
  template <class Context, class Factor = Unscaled>
  PSIM_FN T cross_section(const ReciprocalLattice<T>& lattice, const Vec3<T>& k, int /*order*/,
                          const Context& context, const Factor& factor_of = {}) {
    T total = 0;
    lattice.for_each_reflecting(k, context, factor_of, [&](int index, T sum) {
      last = index;
      before_last = total;
      total = sum;
      return true;
    });
    return total;
  }

  // Returns the first point at which the sum of cross-sections exceeds `share`.
  template <class Context, class Factor = Unscaled>
  PSIM_FN int pick(const ReciprocalLattice<T>& lattice, const Vec3<T>& k, T share, const Context& context,
                   const Factor& factor_of = {}) const {
    int chosen = last;
    if (share < before_last) {
      lattice.for_each_reflecting(k, context, factor_of, [&](int index, T sum) {
        chosen = index;
        return sum <= share;
      });
    }
    return chosen;
  }
};

}  // namespace psim::kernel
