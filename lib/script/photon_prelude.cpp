#include <fmt/core.h>

#include "kernels/core/photon.hpp"
#include "lib/script/prelude.hpp"

namespace psim::script {

std::string photon_constants() {
  using namespace kernel;
  std::string text;
  for (const auto& [name, value] : {std::pair{"M_C", kLightSpeed},
                                    {"E2K", kWavenumberPerEnergy},
                                    {"K2E", kEnergyPerWavenumber},
                                    {"RE", kElectronRadius},
                                    {"CELE", kElementaryCharge},
                                    {"MELECTRON", kElectronMass},
                                    {"ALPHA", kFineStructure}})
    text += fmt::format("#define {} {:#}\n", name, value);
  return text;
}

// The first four are the values of Fluorescence's `type`.
const std::string_view kPhotonMacros = R"(
#define FLUORESCENCE 0
#define RAYLEIGH 1
#define COMPTON 2
#define TRANSMISSION 3
#define RESTORE_XRAY RESTORE_NEUTRON
#define PROP_DL(distance) PROP_DT((distance) / M_C)
)";

// The intersections give distances, where their twins for neutrons give times.
const std::string_view kPhotonFunctions =
    R"(int __photon_sphere_intersect(double* enter, double* leave, double x, double y, double z, double kx, double ky,
                              double kz, double radius) {
  NORM(kx, ky, kz);
  return sphere_intersect(enter, leave, x, y, z, kx, ky, kz, radius);
}

int __photon_cylinder_intersect(double* enter, double* leave, double x, double y, double z, double kx, double ky,
                                double kz, double radius, double height) {
  NORM(kx, ky, kz);
  return cylinder_intersect(enter, leave, x, y, z, kx, ky, kz, radius, height);
}

int __photon_box_intersect(double* enter, double* leave, double x, double y, double z, double kx, double ky,
                           double kz, double width, double height, double depth) {
  NORM(kx, ky, kz);
  return box_intersect(enter, leave, x, y, z, kx, ky, kz, width, height, depth);
}

// A ray that is on a surface, within rounding, does not meet it again at once.
int __photon_solve_2nd_order(double* first, double* second, double a, double b, double c) {
  return solve_2nd_order(first, second, a, b, fabs(c) < DBL_EPSILON ? 0 : c);
}

// The ellipsoid is a unit sphere, stretched along the columns of `axes`. A half axis of 0 is endless.
int __photon_ellipsoid_intersect(double* enter, double* leave, double x, double y, double z, double kx, double ky,
                                 double kz, double a, double b, double c, Rotation axes) {
  NORM(kx, ky, kz);
  Rotation rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  if (axes) rot_transpose(axes, rows);
  for (int i = 0; i < 3; ++i) {
    double half = i == 0 ? a : i == 1 ? b : c;
    for (int j = 0; j < 3; ++j) rows[i][j] = half == 0 ? 0 : rows[i][j] / half;
  }
  Coords place = rot_apply(rows, coords_set(x, y, z)), step = rot_apply(rows, coords_set(kx, ky, kz));
  return sphere_intersect(enter, leave, place.x, place.y, place.z, step.x, step.y, step.z, 1);
}

// The paraboloid has sign z = x^2 / a^2 + y^2 / b^2, without the term of an a or b that is 0.
int __photon_paraboloid_intersect(double* first, double* second, double x, double y, double z, double kx, double ky,
                                  double kz, double a, double b, int sign) {
  NORM(kx, ky, kz);
  double across = a == 0 ? 0 : sign / (a * a), up = b == 0 ? 0 : sign / (b * b);
  *first = *second = 0;
  return solve_2nd_order(first, second, across * kx * kx + up * ky * ky, 2 * (across * x * kx + up * y * ky) - kz,
                         across * x * x + up * y * y - z);
}

int __photon_paraboloid_normal(double* nx, double* ny, double* nz, double x, double y, double z, double a, double b,
                               int sign) {
  Coords slope = coords_set(a == 0 ? 0 : -2 * sign * x / (a * a), b == 0 ? 0 : -2 * sign * y / (b * b), 1);
  coords_get(coords_scale(slope, 1 / coords_len(slope)), nx, ny, nz);
  return 1;
})";

}  // namespace psim::script
