// What the title of a curve's table says its columns hold.
#pragma once

#include <cstddef>

namespace psim {

struct Table;

enum class Column {
  kUnknown,
  // What a curve is a function of.
  kMomentumTransfer,
  kWavenumber,
  kWavelength,
  kEnergy,
  // Its values.
  kReflectivity,
  kUpReflectivity,
  kDownReflectivity,
  kTransmission,
  kFlux,
};

struct CurveColumns {
  std::size_t x = 0, y = 1;

  bool operator==(const CurveColumns&) const = default;
};

// The columns that the title names or, where it names none, the first two. It is an InputError if the names
// contradict what is wanted. kUnknown takes any place, or any value.
CurveColumns find_curve_columns(const Table& table, Column x, Column y);

}  // namespace psim
