// Finds out from NCrystal which kinds of scattering a material has, and reads the data of each.
#pragma once

#include <optional>
#include <vector>

#include "lib/components/ncrystal/sab_integral.hpp"
#include "lib/data/reflections.hpp"

namespace psim::ncrystal {

class Session;

// Every strength is a macroscopic cross-section in 1/m, for the whole material.
struct Constituents {
  struct Elastic {
    double strength;      // This is the limit at long wavelengths.
    double displacement;  // This is the mean square along one axis, in Å².
  };
  struct Gas {
    double strength;       // This is the limit at short wavelengths.
    double mass;           // The unit is the neutron's mass.
    double thermal_speed;  // A neutron of this speed in m/s has the energy kT.
    double least_speed;    // If the gas continues a table, this is the table's highest speed.
  };
  struct Table {
    double strength;  // This is for bound atoms.
    SabIntegral integral;
  };

  std::vector<PowderLine> lines;  // Each f2 is scaled to a cell of 1 Å³ that fills the material.
  std::vector<Elastic> elastic;
  std::vector<Gas> gases;
  std::vector<Table> tables;
};

// Returns nothing if NCrystal has a process for the material that is none of these.
std::optional<Constituents> read_constituents(const Session& session);

}  // namespace psim::ncrystal
