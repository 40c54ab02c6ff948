#include "lib/components/monitors/nd_variables.hpp"

#include <algorithm>
#include <limits>

namespace psim::nd {

std::span<const VariableType> variable_types() {
  using enum kernel::Quantity;
  using enum VariableType::Kind;
  constexpr double kLargest = std::numeric_limits<float>::max();
  static constexpr VariableType kTypes[] = {
      {"x", "x", "m", "x", 0, 0, kX, kCoordinate},
      {"y", "y", "m", "y", 0, 0, kY, kCoordinate},
      {"z", "z", "m", "z", 0, 0, kZ, kCoordinate},
      {"radius r", "radius", "m", "Distance from the origin", 0, 0, kRadius, kDistance},
      {"xy", "radius_xy", "m", "Distance from the z axis", 0, 0, kRadiusXY, kDistance},
      {"yz", "radius_yz", "m", "Distance from the x axis", 0, 0, kRadiusYZ, kDistance},
      {"xz", "radius_xz", "m", "Distance from the y axis", 0, 0, kRadiusXZ, kDistance},
      {"theta longitude th", "longitude", "deg", "Longitude", -180, 180, kLongitude},
      {"phi latitude lattitude ph", "latitude", "deg", "Latitude", -90, 90, kLatitude},
      {"vx", "vx", "m/s", "Velocity along x", -1000, 1000, kVx},
      {"vy", "vy", "m/s", "Velocity along y", -1000, 1000, kVy},
      {"vz", "vz", "m/s", "Velocity along z", -10000, 10000, kVz},
      {"v", "v", "m/s", "Speed", 0, 10000, kSpeed},
      {"vxy", "vxy", "m/s", "Speed in the xy plane", 0, 2000, kSpeedXY},
      {"vyz", "vyz", "m/s", "Speed in the yz plane", 0, 2000, kSpeedYZ},
      {"vxz", "vxz", "m/s", "Speed in the xz plane", 0, 2000, kSpeedXZ},
      {"kx", "kx", "1/angstrom", "Wavevector along x", -1, 1, kVx, kWavevector},
      {"ky", "ky", "1/angstrom", "Wavevector along y", -1, 1, kVy, kWavevector},
      {"kz", "kz", "1/angstrom", "Wavevector along z", -10, 10, kVz, kWavevector},
      {"k wavevector", "k", "1/angstrom", "Wavenumber", 0, 10, kSpeed, kWavevector},
      {"kxy", "kxy", "1/angstrom", "Wavenumber in the xy plane", 0, 2, kSpeedXY, kWavevector},
      {"kyz", "kyz", "1/angstrom", "Wavenumber in the yz plane", 0, 2, kSpeedYZ, kWavevector},
      {"kxz", "kxz", "1/angstrom", "Wavenumber in the xz plane", 0, 2, kSpeedXZ, kWavevector},
      {"lambda wavelength l", "wavelength", "angstrom", "Wavelength", 0, 100, kWavelength},
      {"energy omega e", "energy", "meV", "Energy", 0, 100, kEnergy},
      {"hdiv divergence xdiv hd dx", "divergence_x", "deg", "Horizontal divergence", -5, 5, kDivergenceX},
      {"vdiv ydiv vd dy", "divergence_y", "deg", "Vertical divergence", -5, 5, kDivergenceY},
      {"angle a", "angle", "deg", "Angle from z", -50, 50, kAngle},
      {"sx", "sx", "1", "Spin along x", -1, 1, kSx},
      {"sy", "sy", "1", "Spin along y", -1, 1, kSy},
      {"sz", "sz", "1", "Spin along z", -1, 1, kSz},
      {"time tof t", "time", "s", "Time of flight", 0, 1, kTime},
      {"intensity flux p i", "p", "1/s", "Weight", 0, kLargest, kWeight, kIntensity},
      {"neutron ncounts n", "neutron", "1", "Ray number", 0, 0, {}, kRayNumber},
      {"pixel id", "pixel_id", "1", "Pixel", 0, 0, {}, kPixel},
      {"user0 u0", "user0", "1", "", -1e10, 1e10, {}, kUser},
      {"user1 u1 user", "user1", "1", "", -1e10, 1e10, {}, kUser},
      {"user2 u2", "user2", "1", "", -1e10, 1e10, {}, kUser},
      {"user3 u3", "user3", "1", "", -1e10, 1e10, {}, kUser},
      {"user4 u4", "user4", "1", "", -1e10, 1e10, {}, kUser},
      {"user5 u5", "user5", "1", "", -1e10, 1e10, {}, kUser},
      {"user6 u6", "user6", "1", "", -1e10, 1e10, {}, kUser},
      {"user7 u7", "user7", "1", "", -1e10, 1e10, {}, kUser},
      {"user8 u8", "user8", "1", "", -1e10, 1e10, {}, kUser},
      {"user9 u9", "user9", "1", "", -1e10, 1e10, {}, kUser},
  };
  return kTypes;
}

const VariableType* find_variable(std::string_view word) {
  for (const VariableType& type : variable_types()) {
    for (std::string_view rest = type.words; !rest.empty();) {
      const std::string_view spelling = rest.substr(0, rest.find(' '));
      if (spelling == word) return &type;
      rest.remove_prefix(std::min(spelling.size() + 1, rest.size()));
    }
  }
  return nullptr;
}

}  // namespace psim::nd
