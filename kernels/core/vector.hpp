#pragma once

#include "kernels/core/number.hpp"

namespace psim::kernel {

template <class R>
struct Vec3 {
  R x, y, z;

  friend PSIM_FN Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend PSIM_FN Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend PSIM_FN Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
  friend PSIM_FN Vec3 operator*(const Vec3& a, const R& s) { return {a.x * s, a.y * s, a.z * s}; }

  // Returns the same vector in another precision, or in every lane of a pack.
  template <class Other>
  PSIM_FN Vec3<Other> as() const {
    return {Other(x), Other(y), Other(z)};
  }
};

template <class R>
PSIM_FN R dot(const Vec3<R>& a, const Vec3<R>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class R>
PSIM_FN Vec3<R> cross(const Vec3<R>& a, const Vec3<R>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class R>
PSIM_FN R length(const Vec3<R>& a) {
  return sqrt(dot(a, a));
}

template <class R>
PSIM_FN Vec3<R> normalized(const Vec3<R>& a) {
  return a * inverse_sqrt(dot(a, a));
}

template <class R>
PSIM_FN Vec3<R> blend(const Mask<R>& mask, const Vec3<R>& if_true, const Vec3<R>& if_false) {
  return {select(mask, if_true.x, if_false.x), select(mask, if_true.y, if_false.y),
          select(mask, if_true.z, if_false.z)};
}

// A rotation holds the axes of a new frame, written in the old one. It gives a vector's new coordinates.
template <class T>
struct Rotation {
  Vec3<T> x, y, z;

  template <class R>
  PSIM_FN Vec3<R> operator()(const Vec3<R>& v) const {
    return {dot(x.template as<R>(), v), dot(y.template as<R>(), v), dot(z.template as<R>(), v)};
  }

  PSIM_FN Rotation inverse() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
};

}  // namespace psim::kernel
