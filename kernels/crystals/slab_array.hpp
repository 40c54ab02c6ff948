// The crystals of a focusing monochromator are a grid of slabs whose centres lie in the plane x = 0, each
// turned as if it lay on a curved surface.
#pragma once

#include "kernels/core/neutron.hpp"
#include "kernels/tables/interpolation.hpp"

namespace psim::kernel {

// A row holds the slabs along y or z.
template <class T>
struct SlabRow {
  T half_span;  // This is half the width of all the slabs with their gaps, in m.
  T half_slab;  // m
  T pitch, inverse_pitch;
  T curvature;  // The curvature, in 1/m, is positive if the slabs face a point at x > 0.

  template <class R>
  PSIM_FN Mask<R> spans(const R& place) const {
    return abs(place) < R(half_span);
  }

  // Returns the centre of the slab at this place, or of the one below the gap there.
  template <class R>
  PSIM_FN R centre_at(const R& place) const {
    return floor((place + half_span) * inverse_pitch) * pitch + (half_slab - half_span);
  }

  // Returns the tilt of a slab's normal, away from x and towards the middle.
  template <class R>
  PSIM_FN SinCos<R> tilt_at(const R& centre) const {
    const R sine = centre * curvature;
    return {sine, sqrt(max(T(1) - sine * sine, R(0)))};
  }
};

template <class R>
struct TiltedSlab {
  R y, z;            // The slab is centred here.
  Rotation<R> axes;  // The x axis is the slab's normal.

  PSIM_FN Vec3<R> to_slab(const Vec3<R>& v) const { return {dot(axes.x, v), dot(axes.y, v), dot(axes.z, v)}; }
  PSIM_FN Vec3<R> from_slab(const Vec3<R>& v) const { return axes.x * v.x + axes.y * v.y + axes.z * v.z; }
};

template <class T>
struct SlabArray {
  SlabRow<T> across, upward;  // These rows run along z and y.

  template <class R>
  PSIM_FN Mask<R> spans(const Vec3<R>& place) const {
    return across.spans(place.z) && upward.spans(place.y);
  }

  template <class R>
  PSIM_FN Mask<R> on_slab(const R& y_from_centre, const R& z_from_centre) const {
    return abs(y_from_centre) < R(upward.half_slab) && abs(z_from_centre) < R(across.half_slab);
  }

  // A slab is turned about y first, then about its own z.
  template <class R>
  PSIM_FN TiltedSlab<R> slab_at(const Vec3<R>& place) const {
    const R y = upward.centre_at(place.y);
    const R z = across.centre_at(place.z);
    const SinCos<R> lean = upward.tilt_at(y);
    const SinCos<R> turn = across.tilt_at(z);
    return {y,
            z,
            {{turn.cos * lean.cos, -lean.sin, -turn.sin * lean.cos},
             {turn.cos * lean.sin, lean.cos, -turn.sin * lean.sin},
             {turn.sin, R(0), turn.cos}}};
  }
};

// A reflectivity or transmission is a factor, times a table against the wavenumber if there is one.
template <class T>
struct CrystalEfficiency {
  T factor;
  Curve<T> table;

  template <class R, class Context>
  PSIM_FN R at(const Vec3<R>& velocity, const Context& context) const {
    if (!table.exists()) return R(min(factor, T(1)));
    const R share = table.at(length(velocity) * T(kWavenumberPerSpeed), context) * factor;
    return min(max(share, R(0)), R(1));
  }
};

}  // namespace psim::kernel
