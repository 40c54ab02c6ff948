#include "lib/components/crystals/mosaic.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/core/neutron.hpp"

namespace psim {

ParameterTypes mosaic_parameters() {
  return {
      {"mosaich", "arcmin", 30.0, kPositive, "Horizontal mosaic (towards z), full width at half maximum"},
      {"mosaicv", "arcmin", 30.0, kPositive, "Vertical mosaic (towards y), full width at half maximum"},
      {"Q", "1/AA", 1.8734, kNonNegative, "Scattering vector of the first order"},
      {"DM", "AA", 0.0, kNonNegative, "Spacing of the lattice planes; replaces Q unless 0"},
  };
}

kernel::Mosaic<double> read_mosaic(const Arguments& arguments, std::string_view horizontal_name,
                                   std::string_view vertical_name) {
  const double q = arguments.flag("DM") ? 2 * kernel::kPi / arguments.number("DM") : arguments.number("Q");
  if (q == 0) arguments.refuse("Q", "the crystal has no lattice planes. Give Q or DM above 0.");
  const double vertical = arguments.number(vertical_name);
  const double horizontal = arguments.number(horizontal_name);
  // A reflection takes about as many trials as this ratio.
  if (std::max(vertical, horizontal) > 100 * std::min(vertical, horizontal)) {
    arguments.warn(
        "mosaich and mosaicv differ more than 100-fold, which is slow to trace. Widen the narrower.");
  }
  if (horizontal != vertical)
    arguments.correct_mcstas("whose monochromators lose intensity where mosaich and mosaicv differ");
  const std::optional<Vector> origin = arguments.origin_of_beam();
  if (origin && std::abs(origin->x) > length(*origin) * std::sin(80 * kernel::kDegree))
    arguments.correct_mcstas("whose monochromators lose intensity at Bragg angles above 80 degrees");
  const double to_spread = kernel::kDegree / 60 / kernel::kFwhmPerSigma;
  return {q / 2 * kernel::kSpeedPerWavenumber, vertical * to_spread, horizontal * to_spread};
}

}  // namespace psim
