// These tables say how each beamport of the ESS sees the butterfly moderator.
#pragma once

#include <array>
#include <string_view>

namespace psim::ess {

// The widths are those seen from the beamport, in metres.
struct Beamport {
  double degrees;  // The angle lies between the beamline and the thermal moderator's normal.
  double cold_width, thermal_width;
};

using Beamports = std::array<Beamport, 11>;

inline constexpr Beamports kNorthAndEast = {{{60, 0.07, 0.054},
                                             {54, 0.0745, 0.062},
                                             {48, 0.083, 0.072},
                                             {42, 0.086, 0.082},
                                             {36, 0.087, 0.085},
                                             {30, 0.088, 0.091},
                                             {24, 0.088, 0.096},
                                             {18, 0.087, 0.1},
                                             {12, 0.086, 0.103},
                                             {6, 0.083, 0.105}}};

inline constexpr Beamports kSouthAndWest = {{{60, 0.07, 0.054},
                                             {54.7, 0.0745, 0.062},
                                             {48, 0.083, 0.072},
                                             {42.7, 0.086, 0.082},
                                             {36, 0.087, 0.085},
                                             {30.7, 0.088, 0.091},
                                             {24, 0.088, 0.096},
                                             {18.7, 0.088, 0.0995},
                                             {12, 0.086, 0.1025},
                                             {6.7, 0.084, 0.1045},
                                             {0, 0.069, 0.105}}};

using ByBeamline = std::array<double, 11>;

// These shifts, in metres, are added to a place on the moderator before its horizontal fit is read.
inline constexpr ByBeamline kColdShift = {0.01, 0.01, 0.002, -0.004};
inline constexpr ByBeamline kThermalShift = {0.002, 0.003, 0.002, 0.007, 0.007, 0.007,
                                             0.007, 0.007, 0.007, 0.007, 0.007};

struct Sector {
  std::string_view name;
  int beamlines;
  double thermal_side;  // This is the sign of x on the thermal moderator.
  const Beamports& beamports;
  ByBeamline cold_scale, thermal_scale;  // These scale the fits to the brightness of the moderator as built.
};

inline constexpr std::array<Sector, 4> kSectors = {{
    {"north",
     10,
     1,
     kNorthAndEast,
     {0.98788, 1.0009, 0.99335, 0.95997, 0.90717, 0.91646, 0.91028, 0.91773, 0.92537, 0.91727},
     {0.86782, 0.78627, 0.76528, 0.79469, 0.73645, 0.73012, 0.72755, 0.7175, 0.71973, 0.70459}},
    {"east",
     10,
     -1,
     kNorthAndEast,
     {0.99032, 1.002, 0.99647, 0.96885, 0.90713, 0.91787, 0.9119, 0.92113, 0.92786, 0.92146},
     {0.86838, 0.78295, 0.76719, 0.79431, 0.73989, 0.73107, 0.72811, 0.72201, 0.72097, 0.70307}},
    {"south",
     11,
     1,
     kSouthAndWest,
     {0.8655, 1.0071, 0.99401, 0.96243, 0.90398, 0.89299, 0.9083, 0.9245, 0.9227, 0.92373, 0.82508},
     {0.8691, 0.79964, 0.76365, 0.79922, 0.73479, 0.73836, 0.72773, 0.72202, 0.71667, 0.70149, 0.70084}},
    {"west",
     11,
     -1,
     kSouthAndWest,
     {0.99017, 1.0069, 0.99366, 0.97144, 0.90624, 0.89379, 0.91022, 0.92847, 0.92812, 0.92703, 0.83098},
     {0.87232, 0.80007, 0.76853, 0.80251, 0.73728, 0.73761, 0.72808, 0.72151, 0.71797, 0.69857, 0.6961}},
}};

}  // namespace psim::ess
