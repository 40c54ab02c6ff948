#include "kernels/xray/lenses.hpp"

#include "lib/components/drawing/drawing.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/xray/material.hpp"

namespace psim::xray {
namespace {

using Lenses = kernel::ParabolicLenses<double>;

kernel::Opening<double> centred_opening(const Arguments& arguments) {
  const double x = arguments.number("xwidth") / 2, y = arguments.number("yheight") / 2;
  return {{-x, x, -y, y}, 0};
}

Kernel build_lens_simple(Arguments& arguments) {
  arguments.correct_mcstas("whose Lens_simple focuses only along y");
  kernel::ThinLens<double> lens{.aperture = centred_opening(arguments),
                                .transmission = arguments.number("T")};
  if (!arguments.flag("xwidth") || !arguments.flag("yheight") ||
      (arguments.given("radius") && arguments.flag("radius"))) {
    lens.aperture.radius = arguments.number("radius");
    if (lens.aperture.radius == 0)
      arguments.refuse("radius", "the lens has no aperture. Give radius, or xwidth and yheight.");
  }
  if (arguments.flag("f")) {
    lens.power = 1 / arguments.number("f");
  } else {
    lens.material = read_optical_constants(arguments, "material_datafile", Needs::kRefraction);
    lens.power = arguments.number("N") / arguments.number("r");
  }
  return make_kernel(lens);
}

// Each face is as deep as its parabola at the aperture's edge.
Kernel make_lenses(const Arguments& arguments, const kernel::Opening<double>& aperture, double half_height,
                   bool is_round) {
  const double curvature = 1 / arguments.number("r"), web = arguments.number("d");
  if (arguments.flag("rough_xy")) arguments.correct_mcstas("whose lenses have no slope errors");
  return make_kernel(
      Lenses{aperture, read_optical_constants(arguments, "material_datafile", Needs::kRefraction),
             is_round ? curvature : 0, curvature, web, web + half_height * half_height * curvature,
             arguments.integer("N"), arguments.number("rough_xy")});
}

Kernel build_lens_parab(Arguments& arguments) {
  return make_lenses(arguments, {{}, arguments.number("r_ap")}, arguments.number("r_ap"), true);
}

Kernel build_lens_parab_cyl(Arguments& arguments) {
  return make_lenses(arguments, centred_opening(arguments), arguments.number("yheight") / 2, false);
}

void draw_lenses(const draw::Subject& of, draw::Drawing& drawing) {
  const std::optional<Lenses> lenses = of.kernel_as<Lenses>();
  if (!lenses) return;
  const auto rim = [&](double z) {
    const auto [left, right, bottom, top] = lenses->aperture.rectangle;
    return lenses->aperture.radius > 0 ? draw::circle_line(lenses->aperture.radius, 0, z)
                                       : draw::rectangle_line(left, right, bottom, top, z);
  };
  const double front = (lenses->web - lenses->pitch) / 2;
  drawing.outline.add_wall(rim(front), rim(front + lenses->count * lenses->pitch), 4);
}

ParameterTypes lens_material_parameters() {
  return {{"material_datafile", "", "Be.txt", kText, "Formula or table of the material"}, kDensityParameter};
}

ParameterTypes stack_parameters() {
  return ParameterTypes{
             {"r", "m", 0.5e-3, kPositive, "Radius of curvature at each apex"},
             {"d", "m", 0.1e-3, kNonNegative, "Thickness of a lens between its apexes"},
             {"N", "1", 1.0, kInteger, "Number of lenses"},
             {"rough_xy", "rad", 0.0, kNonNegative, "Standard deviation of the faces' slopes"},
             {"rough_z", "rad", 0.0, kAny, "No effect"},
         } +
         lens_material_parameters();
}

}  // namespace

ComponentType lens_simple_type() {
  const ParameterTypes own = {
      {"radius", "m", 1e-3, kNonNegative, "Radius of the aperture"},
      {"xwidth", "m", 0.0, kNonNegative, "Width of a rectangular aperture, unless a radius is given"},
      {"yheight", "m", 0.0, kNonNegative, "Height of that aperture"},
      {"r", "m", 3e-4, kPositive, "Radius of curvature of each face"},
      {"N", "1", 1.0, kInteger, "Number of lenses, of two faces each"},
      {"f", "m", 0.0, kAny, "Unless 0, the focal length at every energy"},
      {"T", "1", 1.0, kFraction, "Transmission"},
      {"verbose", "1", 0.0, kAny, "No effect"},
  };
  return {.name = "Lens_simple",
          .summary = "A thin refractive lens in an absorbing sheet",
          .parameters = own + lens_material_parameters(),
          .example = "N = 10\n",
          .build = build_lens_simple,
          .role = Role::kOther,
          .outline = draw::aperture,
          .starts_at_z0 = true};
}

ComponentType lens_parab_type() {
  return {.name = "Lens_parab",
          .summary = "A row of round parabolic lenses, which refract and absorb",
          .parameters =
              ParameterTypes{{"r_ap", "m", 1.4e-3, kPositive, "Radius of the aperture"}} + stack_parameters(),
          .example = "N = 10\n",
          .build = build_lens_parab,
          .role = Role::kOther,
          .outline = draw_lenses};
}

ComponentType lens_parab_cyl_type() {
  const ParameterTypes own = {{"xwidth", "m", 1.2e-3, kPositive, "Width of the aperture"},
                              {"yheight", "m", 1.2e-3, kPositive, "Height of the aperture"}};
  return {.name = "Lens_parab_Cyl",
          .summary = "A row of parabolic lenses that focus only along y",
          .parameters = own + stack_parameters(),
          .example = "N = 10\n",
          .build = build_lens_parab_cyl,
          .role = Role::kOther,
          .outline = draw_lenses};
}

}  // namespace psim::xray
