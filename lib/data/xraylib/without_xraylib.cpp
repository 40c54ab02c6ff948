#include "lib/base/error.hpp"
#include "lib/data/xraylib/atoms.hpp"

namespace psim::atoms {
namespace {

[[noreturn]] void refuse() {
  throw InputError("this psim was built without xraylib. Install libxrl-dev or xraylib, and build it again.");
}

}  // namespace

bool has_xraylib() { return false; }
Compound compound(const std::string& /*formula*/) { refuse(); }
CrossSections cross_sections(int /*z*/, double /*energy*/) { refuse(); }
ScatteringFactors scattering_factors(int /*z*/, double /*energy*/) { refuse(); }
double form_factor(int /*z*/, double /*sine_per_wavelength*/) { refuse(); }
double incoherent_function(int /*z*/, double /*sine_per_wavelength*/) { refuse(); }
std::vector<double> edges(int /*z*/) { refuse(); }
Shell shell_of(int /*z*/, int /*shell*/) { refuse(); }
Compound element(int /*z*/) { refuse(); }
double fluorescence(int /*z*/, const EmissionLine& /*line*/, double /*energy*/) { refuse(); }

}  // namespace psim::atoms
