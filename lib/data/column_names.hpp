// The title of a curve's table may say what its columns hold.
#pragma once

#include <cstddef>

namespace psim {

struct Table;

enum class Column {
  kUnknown,
  // A curve is a function of one of these quantities.
  kMomentumTransfer,
  kWavenumber,
  kWavelength,
  kEnergy,
  // A curve's values are one of these quantities.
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

// Returns the columns that the title names, or else the first two. Throws an InputError if the names
// contradict what is wanted. kUnknown accepts any quantity on that axis.
CurveColumns find_curve_columns(const Table& table, Column x, Column y);

}  // namespace psim
