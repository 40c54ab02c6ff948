#include "lib/components/monitors/nd_variables.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <vector>

namespace psim::nd {

namespace {

std::span<const VariableType> neutron_variables() {
  using enum kernel::Quantity;
  using enum VariableType::Kind;
  constexpr double kLargest = std::numeric_limits<float>::max();
  static constexpr VariableType kTypes[] = {
      {"x", "x", "m", "x", "x", "x [m]", "Position", 0, 0, kX, kCoordinate},
      {"y", "y", "m", "y", "y", "y [m]", "Position", 0, 0, kY, kCoordinate},
      {"z", "z", "m", "z", "z", "z [m]", "Position", 0, 0, kZ, kCoordinate},
      {"radius r", "radius", "m", "Distance from the origin", "xy", "Radius [m]", "Radius", 0, 0, kRadius,
       kDistance},
      {"xy", "radius_xy", "m", "Distance from the z axis", "xy", "Radius (xy) [m]", "Radius", 0, 0, kRadiusXY,
       kDistance},
      {"yz", "radius_yz", "m", "Distance from the x axis", "yz", "Radius (yz) [m]", "Radius", 0, 0, kRadiusYZ,
       kDistance},
      {"xz", "radius_xz", "m", "Distance from the y axis", "xz", "Radius (xz) [m]", "Radius", 0, 0, kRadiusXZ,
       kDistance},
      {"theta longitude th", "longitude", "deg", "Longitude", "th", "Longitude [deg]", "Angle", -180, 180,
       kLongitude},
      {"phi latitude lattitude ph", "latitude", "deg", "Latitude", "ph", "Latitude [deg]", "Angle", -90, 90,
       kLatitude},
      {"vx", "vx", "m/s", "Velocity along x", "vx", "vx [m/s]", "Velocity", -1000, 1000, kVx},
      {"vy", "vy", "m/s", "Velocity along y", "vy", "vy [m/s]", "Velocity", -1000, 1000, kVy},
      {"vz", "vz", "m/s", "Velocity along z", "vz", "vz [m/s]", "Velocity", -10000, 10000, kVz},
      {"v", "v", "m/s", "Speed", "v", "Velocity [m/s]", "Velocity", 0, 10000, kSpeed},
      {"vxy", "vxy", "m/s", "Speed in the xy plane", "Vxy", "Radial Velocity (xy) [m]", "Velocity", 0, 2000,
       kSpeedXY},
      {"vyz", "vyz", "m/s", "Speed in the yz plane", "Vyz", "Radial Velocity (yz) [m]", "Velocity", 0, 2000,
       kSpeedYZ},
      {"vxz", "vxz", "m/s", "Speed in the xz plane", "Vxz", "Radial Velocity (xz) [m]", "Velocity", 0, 2000,
       kSpeedXZ},
      {"kx", "kx", "1/angstrom", "Wavevector along x", "kx", "kx [Angs-1]", "Wavevector", -1, 1, kVx,
       kWavevector},
      {"ky", "ky", "1/angstrom", "Wavevector along y", "ky", "ky [Angs-1]", "Wavevector", -1, 1, kVy,
       kWavevector},
      {"kz", "kz", "1/angstrom", "Wavevector along z", "kz", "kz [Angs-1]", "Wavevector", -10, 10, kVz,
       kWavevector},
      {"k wavevector", "k", "1/angstrom", "Wavenumber", "k", "|k| [Angs-1]", "Wavevector", 0, 10, kSpeed,
       kWavevector},
      {"kxy", "kxy", "1/angstrom", "Wavenumber in the xy plane", "Kxy", "Radial Wavevector (xy) [Angs-1]",
       "Wavevector", 0, 2, kSpeedXY, kWavevector},
      {"kyz", "kyz", "1/angstrom", "Wavenumber in the yz plane", "Kyz", "Radial Wavevector (yz) [Angs-1]",
       "Wavevector", 0, 2, kSpeedYZ, kWavevector},
      {"kxz", "kxz", "1/angstrom", "Wavenumber in the xz plane", "Kxz", "Radial Wavevector (xz) [Angs-1]",
       "Wavevector", 0, 2, kSpeedXZ, kWavevector},
      {"lambda wavelength l", "wavelength", "angstrom", "Wavelength", "L", "Wavelength [Angs]", "Wavelength",
       0, 100, kWavelength},
      {"energy omega e", "energy", "meV", "Energy", "E", "Energy [meV]", "Energy", 0, 100, kEnergy},
      {"hdiv divergence xdiv hd dx", "divergence_x", "deg", "Horizontal divergence", "hd",
       "Hor. Divergence [deg]", "Divergence", -5, 5, kDivergenceX},
      {"vdiv ydiv vd dy", "divergence_y", "deg", "Vertical divergence", "vd", "Vert. Divergence [deg]",
       "Divergence", -5, 5, kDivergenceY},
      {"angle a", "angle", "deg", "Angle from z", "A", "Angle [deg]", "Angle", -50, 50, kAngle},
      {"sx", "sx", "1", "Spin along x", "sx", "sx [1]", "Spin", -1, 1, kSx},
      {"sy", "sy", "1", "Spin along y", "sy", "sy [1]", "Spin", -1, 1, kSy},
      {"sz", "sz", "1", "Spin along z", "sz", "sz [1]", "Spin", -1, 1, kSz},
      {"time tof t", "time", "s", "Time of flight", "t", "TOF [s]", "Time_Of_Flight", 0, 1, kTime},
      {"intensity flux p i", "p", "1/s", "Weight", "I", "Intensity [n/s]", "Intensity", 0, kLargest, kWeight,
       kIntensity},
      {"neutron ncounts n",
       "neutron",
       "1",
       "Ray number",
       "n",
       "Neutron ID [1]",
       "Neutron_ID",
       0,
       0,
       {},
       kRayNumber},
      {"pixel id", "pixel_id", "1", "Pixel", "id", "Pixel ID [1]", "Pixel_ID", 0, 0, {}, kPixel},
      {"user0 u0", "user0", "1", "", "U0", "", "", -1e10, 1e10, {}, kUser},
      {"user1 u1 user", "user1", "1", "", "U1", "", "", -1e10, 1e10, {}, kUser},
      {"user2 u2", "user2", "1", "", "U2", "", "", -1e10, 1e10, {}, kUser},
      {"user3 u3", "user3", "1", "", "U3", "", "", -1e10, 1e10, {}, kUser},
      {"user4 u4", "user4", "1", "", "U4", "", "", -1e10, 1e10, {}, kUser},
      {"user5 u5", "user5", "1", "", "U5", "", "", -1e10, 1e10, {}, kUser},
      {"user6 u6", "user6", "1", "", "U6", "", "", -1e10, 1e10, {}, kUser},
      {"user7 u7", "user7", "1", "", "U7", "", "", -1e10, 1e10, {}, kUser},
      {"user8 u8", "user8", "1", "", "U8", "", "", -1e10, 1e10, {}, kUser},
      {"user9 u9", "user9", "1", "", "U9", "", "", -1e10, 1e10, {}, kUser},
  };
  return kTypes;
}

// Each of these takes the place of the neutron's variable that is named before it.
std::vector<VariableType> photon_variables() {
  using enum kernel::Quantity;
  const std::map<std::string_view, VariableType> replacements = {
      {"wavelength",
       {"lambda wavelength l", "wavelength", "angstrom", "Wavelength", "L", "Wavelength [Angs]", "Wavelength",
        0, 100, kPhotonWavelength}},
      {"energy",
       {"energy omega e", "energy", "keV", "Energy", "E", "Energy [keV]", "Energy", 0, 100, kPhotonEnergy}},
      {"sx", {"ex", "Ex", "1", "Electric field along x", "Ex", "Ex [1]", "Polarisation", -1, 1, kSx}},
      {"sy", {"ey", "Ey", "1", "Electric field along y", "Ey", "Ey [1]", "Polarisation", -1, 1, kSy}},
      {"sz", {"ez", "Ez", "1", "Electric field along z", "Ez", "Ez [1]", "Polarisation", -1, 1, kSz}},
      {"time", {"time tof t", "time", "s", "Time", "t", "TOF [s]", "Time_Of_Flight", 0, 0.1, kTime}},
      {"neutron",
       {"photon ncounts n",
        "photon",
        "1",
        "Ray number",
        "n",
        "Photon ID [1]",
        "Photon_ID",
        0,
        0,
        {},
        VariableType::Kind::kRayNumber}},
  };
  std::vector<VariableType> types = {
      {"phase", "phase", "rad", "Phase", "pha", "phase [rad]", "Phase", 0, 2 * kernel::kPi, kPhase}};
  for (const VariableType& type : neutron_variables())
    types.push_back(replacements.contains(type.name) ? replacements.at(type.name) : type);
  return types;
}

}  // namespace

std::span<const VariableType> variable_types(Particle particle) {
  if (particle == Particle::kNeutron) return neutron_variables();
  static const std::vector<VariableType> types = photon_variables();
  return types;
}

const VariableType* find_variable(std::string_view word, Particle particle) {
  for (const VariableType& type : variable_types(particle)) {
    for (std::string_view rest = type.words; !rest.empty();) {
      const std::string_view spelling = rest.substr(0, rest.find(' '));
      if (spelling == word) return &type;
      rest.remove_prefix(std::min(spelling.size() + 1, rest.size()));
    }
  }
  return nullptr;
}

}  // namespace psim::nd
