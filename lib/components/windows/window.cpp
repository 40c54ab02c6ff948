#include "kernels/windows/window.hpp"

#include <vector>

#include "lib/components/make_kernel.hpp"
#include "lib/components/rectangle.hpp"
#include "lib/components/windows/aluminium.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

// Each piece goes through the cross-section at the two Gauss points of its range. The first range reaches to
// any wavelength, and the last to any energy.
std::vector<kernel::AttenuationPiece<double>> aluminium_pieces() {
  constexpr int kPieces = 512;
  constexpr double kGaussPoint = 0.2113;
  const auto piece_through = [](double first_index, double second_index) {
    const double first = 2 * kAluminiumLattice / std::sqrt(first_index),
                 second = 2 * kAluminiumLattice / std::sqrt(second_index);
    const double at_first = aluminium_attenuation(first);
    const double slope = (aluminium_attenuation(second) - at_first) / (second - first);
    return kernel::AttenuationPiece<double>{at_first - slope * first, slope};
  };
  std::vector pieces{piece_through(0.05, 1 - kGaussPoint)};
  for (int index = 1; index < kPieces; ++index)
    pieces.push_back(piece_through(index + kGaussPoint, index + 1 - kGaussPoint));
  pieces.push_back(piece_through(kPieces, 16 * kPieces));
  return pieces;
}

Kernel build_al_window(Arguments& arguments) {
  static const std::vector<kernel::AttenuationPiece<double>> pieces = aluminium_pieces();
  if (arguments.flag("thickness")) {
    arguments.note_correction("Al_window's cross-section");
    arguments.correct_mcstas(
        "whose Al_window has no Bragg scattering, and so passes up to 0.9 % more for each millimetre");
  }
  return make_kernel(kernel::Window<double>{
      arguments.number("thickness"), kernel::square(2 * kAluminiumLattice / kernel::kSpeedTimesWavelength),
      arguments.pools().add(pieces)});
}

Kernel build_filter_graphite(Arguments& arguments) {
  const std::vector<double> angstroms = {0.87, 1.0, 1.1, 1.2, 1.3, 1.4, 1.6,
                                         1.8,  1.9, 2.0, 2.2, 2.3, 2.4, 2.6};
  const std::vector<double> per_metre = {47, 52, 89, 98, 53, 27, 25, 23, 61, 34, 22, 9, 5, 6};
  return make_kernel(kernel::BlockFilter<double>{read_rectangle(arguments), arguments.number("length"),
                                                 make_curve(arguments.pools(), angstroms, per_metre)});
}

}  // namespace

ComponentType al_window_type() {
  return {
      .name = "Al_window",
      .summary = "An endless sheet of aluminium that attenuates by its total cross-section",
      .parameters = {{"thickness", "m", 0.001, kNonNegative, "From z = 0 onward"}},
      .example = "thickness = 0.002\n",
      .build = build_al_window,
      .starts_at_z0 = true,
  };
}

ComponentType filter_graphite_type() {
  return {
      .name = "Filter_graphite",
      .summary = "A block of pyrolytic graphite in an absorbing frame, to remove higher orders",
      .parameters = rectangle_parameters(0.16, 0.16) +
                    ParameterTypes{{"length", "m", 0.05, kNonNegative, "Thickness, from z = 0 onward"}},
      .example = "xwidth = 0.1\nyheight = 0.1\nlength = 0.05\n",
      .build = build_filter_graphite,
      .role = Role::kOther,
      .outline = draw::block,
      .starts_at_z0 = true,
  };
}

}  // namespace psim
