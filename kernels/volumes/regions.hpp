// Finds which of several overlapping volumes a straight flight is in. The one of highest priority counts.
#pragma once

#include "kernels/volumes/solid.hpp"

namespace psim::kernel {

// Faces that lie closer than this many metres are one face, so rounding opens no gap between volumes.
template <class T>
inline constexpr T kFaceTolerance = T(sizeof(T) == 8 ? 1e-10 : 1e-6);

// Region 0 is the space outside all volumes, and has no solid.
inline constexpr int kOutside = 0;

// A region is the shape of one volume. Its solids are its own, then any cavity, and then its masks.
struct RegionShape {
  int first_solid, solids;
  bool is_hollow;
  bool in_any_mask;  // One of the masks suffices. Otherwise the region lies within them all.
  int parent;        // This region has a lower priority, and encloses the present one.
  // These boxes are a hierarchy over the regions of higher priority that reach into this one. A region
  // within one of those is left out, since a ray meets the enclosing one first.
  int first_box, end_box;
};

// A flight is in one region from a given time until this one.
template <class T>
struct Stay {
  int region;
  T until;
  int next;  // The search for the following stay does best to start at this region.
};

// The boxes of a hierarchy are listed depth first, as a Mesh's are. They only rule regions out, so single
// precision serves.
struct RegionBox {
  Bounds<float> bounds;
  int skip;    // This is the next box that is not inside this one.
  int region;  // A leaf holds one region. Any other box has kOutside here.
};

template <class T>
struct Regions {
  Pooled<RegionShape> regions;
  Pooled<PlacedSolid<T>> solids;
  Pooled<RegionBox> boxes;  // The hierarchies of all regions follow each other.

  template <class Features, class Context>
  PSIM_FN Presence<T> presence(const RegionShape& region, const StraightFlight<T>& flight, T after,
                               const Context& context) const {
    const int first_mask = region.is_hollow ? 2 : 1;
    Presence<T> found{!region.in_any_mask, T(kForever)};
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = 0; i < region.solids; ++i) {
      const Presence<T> part =
          solids.in(context)[region.first_solid + i].template presence<Features>(flight, after, context);
      if (i >= first_mask) {
        found.inside = region.in_any_mask ? found.inside || part.inside : found.inside && part.inside;
      } else if (part.inside != (i == 0)) {
        return {false, part.until};
      }
      found.until = min(found.until, part.until);
    }
    return found;
  }

  // Returns the region in which the flight is just after that time. The search starts at any region, climbs
  // to its parents until one holds the ray, and then follows the intruders. It decides by times along the
  // line and never by a point's place, so a ray that grazes a face or runs along one cannot be lost. Among
  // the first 64 regions, `behind` has a bit for each that the flight is known not to enter again.
  template <class Features, class Context>
  PSIM_FN Stay<T> locate(int start, const StraightFlight<T>& flight, T after, U64& behind,
                         const Context& context) const {
    Stay<T> stay{};
    int box = 0, end_box = 0;
    bool climbs = true;
    for (int tested = start;;) {
      const RegionShape& region = regions.in(context)[tested];
      const U64 bit = tested < 64 ? U64(1) << tested : 0;
      Presence<T> found{false, T(kForever)};
      if ((behind & bit) == 0) found = presence<Features>(region, flight, after, context);
      if (found.inside) {
        stay = {tested, found.until, region.parent};
        climbs = false;
        box = region.first_box, end_box = region.end_box;
      } else {
        behind |= found.until < T(kForever) ? 0 : bit;
        if (climbs) {
          tested = region.parent;
          continue;
        }
        if (found.until < stay.until) stay.until = found.until, stay.next = tested;
      }
      const auto from = float(after), until = float(stay.until);
      for (tested = kOutside; tested == kOutside;) {
        if (box == end_box) return stay;
        const RegionBox next = boxes.in(context)[box];
        const Span<float> span = overlap(flight.rough_finder.span_in(next.bounds), {from, until});
        const bool is_met = span.enter <= span.leave;
        tested = is_met ? next.region : kOutside;
        box = is_met ? box + 1 : next.skip;
      }
    }
  }

  // A face of the cavity or of a mask counts as a cut.
  template <class Features, class Context>
  PSIM_FN NearestFace<T> nearest_face(int index, const Vec3<T>& position, const Vec3<T>& velocity,
                                      const Context& context) const {
    const RegionShape& region = regions.in(context)[index];
    NearestFace<T> nearest{T(kForever), {}, kCut};
    for (int i = 0; i < region.solids; ++i) {
      const NearestFace<T> face = solids.in(context)[region.first_solid + i].template nearest_face<Features>(
          position, velocity, context);
      if (face.distance + (i == 0 ? 0 : kFaceTolerance<T>) < nearest.distance)
        nearest = {face.distance, face.normal, i == 0 ? face.face : int(kCut)};
    }
    return nearest;
  }
};

}  // namespace psim::kernel
