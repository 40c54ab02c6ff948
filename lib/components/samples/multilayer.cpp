#include "kernels/samples/multilayer.hpp"

#include "lib/components/make_kernel.hpp"
#include "lib/data/pools.hpp"

namespace psim {
namespace {

// A C array may be longer than it needs to be.
std::vector<double> read_layer_list(const Arguments& arguments, std::string_view name, std::size_t needed,
                                    const std::vector<double>& usual) {
  std::vector<double> values = arguments.given(name) ? arguments.list(name) : usual;
  const std::string mismatch = fmt::format("nlayer = {} needs {} values, and it has {}.",
                                           arguments.integer("nlayer"), needed, values.size());
  if (values.size() < needed) arguments.refuse(name, mismatch + " Give the others.");
  if (values.size() > needed && needed > 0)
    arguments.warn(fmt::format("in {}, {} The rest have no effect.", name, mismatch));
  return values;
}

kernel::FilmStack<double> read_film_stack(const Arguments& arguments) {
  if (arguments.integer("nlayer") < 0)
    arguments.refuse("nlayer", "it must not be negative. Give 0 for a bare substrate.");
  const std::size_t layers = arguments.integer("nlayer");
  const int repeats = std::max(arguments.integer("nrepeats"), 1);
  if (layers * repeats > kernel::kMaxBounces) {
    arguments.refuse("nrepeats",
                     fmt::format("a stack may have {} films in all. Give fewer.", kernel::kMaxBounces));
  }
  const std::vector<double> densities = read_layer_list(arguments, "sldPar", layers + 2, {0, 2e-6, 0});
  const std::vector<double> thicknesses = read_layer_list(arguments, "dPar", layers, {20});
  const std::vector<double> roughnesses = read_layer_list(arguments, "sigmaPar", layers + 1, {5, 5});
  std::vector<kernel::Film<double>> films;
  for (std::size_t i = 0; i <= layers; ++i) {
    films.push_back({4 * kernel::kPi * (densities[i + 1] - densities[0]), i < layers ? thicknesses[i] : 0,
                     2 * kernel::square(roughnesses[i])});
    if (films.back().thickness < 0) arguments.refuse("dPar", "a thickness is negative. Give 0 or more.");
  }
  return {arguments.pools().add(films), repeats};
}

kernel::Aim<double> read_substrate_aim(const Arguments& arguments) {
  if (!arguments.flag("target_index") || !arguments.flag("focus_xw") || !arguments.flag("focus_yh")) {
    if (arguments.flag("focus_xw") || arguments.flag("focus_yh"))
      arguments.warn("a focus has no effect unless target_index, focus_xw and focus_yh are all given.");
    return {kernel::AimShape::kAnywhere};
  }
  return {kernel::AimShape::kRectangle, arguments.target_by_index("target_index"),
          arguments.placement().rotation(Vector{0, 1, 0}), arguments.number("focus_xw"),
          arguments.number("focus_yh")};
}

Kernel build_multilayer_sample(Arguments& arguments) {
  if (arguments.flag("frac_inc") && !(arguments.flag("ythick") && arguments.flag("mu_inc"))) {
    arguments.refuse("frac_inc", "the substrate cannot scatter. Give ythick and mu_inc, or set this to 0.");
  }
  if (arguments.number("nrepeats") > 1)
    arguments.correct_mcstas("whose Multilayer_Sample leaves out some repeats");
  if (arguments.flag("frac_inc"))
    arguments.correct_mcstas("whose Multilayer_Sample scatters too little incoherently");
  const Vector size{arguments.number("xwidth"), arguments.number("ythick"), arguments.number("zlength")};
  return make_kernel(kernel::Multilayer<double>{size * 0.5, read_film_stack(arguments),
                                                arguments.number("frac_inc"), arguments.number("mu_inc"),
                                                read_substrate_aim(arguments)});
}

}  // namespace

ComponentType multilayer_sample_type() {
  return {
      .name = "Multilayer_Sample",
      .summary = "Films on a substrate at y = 0, which reflect by the exact optics of a rough stack",
      .parameters =
          {
              {"xwidth", "m", 0.2, kPositive, "Width"},
              {"zlength", "m", 0.2, kPositive, "Length"},
              {"nlayer", "1", 1.0, kInteger, "Number of films"},
              {"nrepeats", "1", 1.0, kInteger, "How often they are repeated"},
              {"sldPar", "1/AA^2", kUnset, kList,
               "Scattering length densities of top medium, films and substrate; [0, 2e-6, 0] if not given"},
              {"dPar", "angstrom", kUnset, kList,
               "Thicknesses of the films, from the top; [20] if not given"},
              {"sigmaPar", "angstrom", kUnset, kList,
               "Roughness (rms) on top of each film and of the substrate; [5, 5] if not given"},
              {"frac_inc", "1", 0.0, kFraction, "Share of the rays that is made to scatter in the substrate"},
              {"ythick", "m", 0.0, kNonNegative, "Thickness of the substrate"},
              {"mu_inc", "1/m", 5.62, kNonNegative, "Its incoherent scattering coefficient"},
              {"target_index", "1", 0.0, kInteger,
               "Aim those rays at the component so many places further on"},
              {"focus_xw", "m", 0.0, kNonNegative,
               "Width of a rectangle there; without it, rays go everywhere"},
              {"focus_yh", "m", 0.0, kNonNegative, "Height of that rectangle"},
          },
      .example = "nlayer = 1\nsldPar = [0, 9.4e-6, 2.07e-6]\ndPar = [500]\nsigmaPar = [5, 3]\n",
      .build = build_multilayer_sample,
      .role = Role::kReflector,
      .outline = draw::multilayer,
  };
}

}  // namespace psim
