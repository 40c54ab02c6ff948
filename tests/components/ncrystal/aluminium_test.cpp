// This compares Al_window's model of aluminium with NCrystal, which has a phonon spectrum for Debye's.
#include "lib/components/windows/aluminium.hpp"

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "lib/components/ncrystal/medium.hpp"
#include "tests/components/ncrystal/with_arguments.hpp"

namespace psim::test {

TEST(AluminiumModel, AgreesWithNCrystalAtAllWavelengths) {
  with_arguments("Al_sg225.ncmat", [](const Arguments& arguments) {
    const auto medium = ncrystal::read_medium(arguments, "reflections");
    const auto sampler = medium->sampler([] { return 0.5; });
    for (int step = 0; step < 200; ++step) {
      const double wavelength = 0.05 * std::pow(2000, step / 199.0);
      const auto [scattering, absorption] =
          sampler->attenuation({0, 0, kernel::kSpeedTimesWavelength / wavelength});
      EXPECT_NEAR(aluminium_attenuation(wavelength) / (scattering + absorption), 1, 0.02) << wavelength;
    }
  });
}

}  // namespace psim::test
