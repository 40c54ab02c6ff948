#include "kernels/xray/mirror.hpp"
#include "lib/components/drawing/drawing.hpp"
#include "lib/components/drawing/subject.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/xray/optics/coating.hpp"
#include "lib/data/lookup.hpp"

namespace psim::xray {
namespace {

using Mirror = kernel::XrayMirror<double>;
using Surface = kernel::MirrorSurface<double>;

double curvature_of(double radius) { return radius != 0 ? 1 / radius : 0; }

Kernel make_mirror(Surface surface, double width, double length, const kernel::XrayCoating<double>& coating,
                   bool upright = false) {
  surface.half_width = width / 2;
  surface.half_length = length / 2;
  return make_kernel(Mirror{surface, coating, upright});
}

Kernel build_mirror(Arguments& arguments) {
  return make_mirror({}, arguments.number_or("yheight", arguments.number("xwidth")),
                     arguments.number("zdepth"), read_coating(arguments), arguments.flag("yheight"));
}

Kernel build_mirror_curved(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Mirror_curved reaches from far before its centre to its whole length behind it");
  const double curvature = curvature_of(arguments.number("radius"));
  return make_mirror(
      {.yy = curvature, .zz = curvature}, arguments.number_or("width", arguments.number("yheight")),
      arguments.number_or("length", arguments.number("zdepth")), read_coating(arguments), true);
}

Kernel build_mirror_toroid(Arguments& arguments) {
  arguments.correct_mcstas(
      "whose Mirror_toroid is an ellipsoid, with another curvature along z than the toroid's");
  const double along = -curvature_of(arguments.number("radius") + arguments.number("radius_o"));
  return make_mirror(
      {.xx = -curvature_of(arguments.number("radius")), .yy = along, .zz = along, .is_toroid = true},
      arguments.number("xwidth"), arguments.number("zdepth"), read_coating(arguments));
}

Kernel build_mirror_elliptic(Arguments& arguments) {
  const auto half_axis = [&](const char* name) {
    return arguments.number_or("radius", arguments.number(name));
  };
  const double b = half_axis("y_b");
  if (b == 0) arguments.refuse("y_b", "the ellipsoid has no height. Give its half axis along y.");
  const auto size = [&](const char* name, const char* old_name) {
    return arguments.given(name) && arguments.flag(name)
               ? arguments.number(name)
               : arguments.number_or(old_name, arguments.number(name));
  };
  return make_mirror({b * kernel::square(curvature_of(half_axis("x_a"))), 1 / b,
                      b * kernel::square(curvature_of(half_axis("z_c")))},
                     size("xwidth", "width"), size("zdepth", "length"), read_coating(arguments));
}

Kernel build_mirror_parabolic(Arguments& arguments) {
  arguments.correct_mcstas("whose Mirror_parabolic reflects rays at the plane y = 0");
  const auto curvature = [&](const char* focus, const char* scale) {
    const double length = arguments.number_or(
        "radius", arguments.number_or(focus, kernel::square(arguments.number(scale)) / 4));
    return curvature_of(2 * length);
  };
  return make_mirror({.xx = curvature("focusx", "a"), .zz = curvature("focusz", "b")},
                     arguments.number("xwidth"), arguments.number("zdepth"), read_coating(arguments));
}

// The foci lie below the surface. From its centre c, an ellipse with the foci at +e and -e and the half axis
// a has a^2 r^2 - (e . r)^2 constant.
Surface ellipse_between(double source, double image, double angle) {
  const Vector to_source = Vector{0, -std::sin(angle), -std::cos(angle)} * source,
               to_image = Vector{0, -std::sin(angle), std::cos(angle)} * image;
  const Vector e = (to_image - to_source) * 0.5, c = (to_image + to_source) * 0.5;
  const double a2 = kernel::square((source + image) / 2), scale = a2 * c.y - dot(e, c) * e.y;
  return {.yy = (a2 - e.y * e.y) / scale,
          .zz = a2 * kernel::square(std::sin(angle)) / scale,
          .yz = -e.y * e.z / scale};
}

kernel::XrayCoating<double> read_multilayer(const Arguments& arguments) {
  if (!arguments.flag("Gamma") && !arguments.flag("Lambda")) {
    const double low = arguments.number("Emin"), high = arguments.number("Emax"),
                 steps = std::round((high - low) / arguments.number("Estep"));
    const bool has_energies = low >= 0 && high > low && steps >= 1 && steps < 1e5;
    kernel::XrayCoating<double> coating =
        read_coating(arguments, has_energies ? evenly_spaced(low, high, static_cast<std::size_t>(steps) + 1)
                                             : std::vector<double>{});
    coating.scale = arguments.number("R0");
    return coating;
  }
  if (arguments.number("Lambda") < 1)
    arguments.refuse("Lambda", "the period is in angstrom. Give at least 1.");
  if (arguments.number("N") < 1) arguments.refuse("N", "the multilayer has no bilayers. Give their number.");
  arguments.correct_mcstas(
      "whose kinematic multilayer multiplies a ray's weight by the amplitude, in place of its square");
  return {.scale = arguments.number("R0"),
          .multilayer = {arguments.number("N"), arguments.number("Lambda"), arguments.number("Gamma"),
                         arguments.number("rho_AB") * kernel::kElectronRadius}};
}

Kernel build_multilayer_elliptic(Arguments& arguments) {
  if (arguments.number("theta") >= 90)
    arguments.refuse("theta", "it is the glancing angle. Give less than 90.");
  return make_mirror(ellipse_between(arguments.number("s1"), arguments.number("s2"),
                                     arguments.number("theta") * kernel::kDegree),
                     arguments.number_or("xwidth", arguments.number("width")),
                     arguments.number_or("zdepth", arguments.number("length")), read_multilayer(arguments));
}

void draw_mirror(const draw::Subject& of, draw::Drawing& drawing) {
  const std::optional<Mirror> mirror = of.kernel_as<Mirror>();
  if (!mirror) return;
  const Surface& surface = mirror->surface;
  constexpr int kSteps = 8;
  const auto line_at = [&](int strip) {
    draw::Line line;
    for (int i = 0; i <= kSteps; ++i) {
      const double x = surface.half_width * (2.0 * strip / kSteps - 1),
                   z = surface.half_length * (2.0 * i / kSteps - 1);
      const double sag = surface.xx * x * x + surface.zz * z * z, slope = 1 - surface.yz * z;
      line.push_back(mirror->facing(
          Vector{x, sag / (slope + std::sqrt(std::max(slope * slope - surface.yy * sag, 0.0))), z}));
    }
    return line;
  };
  for (int strip = 0; strip < kSteps; ++strip) drawing.outline.add_sheet(line_at(strip), line_at(strip + 1));
}

ComponentType mirror_type_of(ComponentType type) {
  type.role = Role::kReflector;
  type.outline = draw_mirror;
  return type;
}

constexpr ParameterType kOtherLength{"length", "m", 0.0, kNonNegative, "Another name for zdepth"};

}  // namespace

ComponentType mirror_type() {
  const ParameterTypes own = {
      {"zdepth", "m", 0.1, kPositive, "Length"},
      {"xwidth", "m", 0.01, kNonNegative, "Width of a mirror in the plane y = 0"},
      {"yheight", "m", 0.0, kNonNegative, "Height of a mirror in the plane x = 0, in place of that"},
      {"geometry", "", "", kText, "A surface of polygons", kLeftOut},
  };
  return mirror_type_of({.name = "Mirror",
                         .summary = "A flat mirror",
                         .parameters = own + coating_parameters("", 0),
                         .example = "coating = \"Rh\"\n",
                         .build = build_mirror});
}

ComponentType mirror_curved_type() {
  const ParameterTypes own = {
      {"radius", "m", 1.0, kRadius, "Radius about an upright axis at x = radius; 0 for flat"},
      {"zdepth", "m", 0.2, kPositive, "Length"},
      {"yheight", "m", 0.2, kPositive, "Height"},
      kOtherLength,
      {"width", "m", 0.0, kNonNegative, "Another name for yheight"},
  };
  return mirror_type_of({.name = "Mirror_curved",
                         .summary = "A cylindrical mirror that faces x",
                         .parameters = own + coating_parameters("Be.txt", 1),
                         .example = "radius = 2000\ncoating = \"Rh\"\n",
                         .build = build_mirror_curved});
}

ComponentType mirror_toroid_type() {
  const ParameterTypes own = {
      {"radius", "m", kRequired, kAny, "Radius across the beam: positive if convex, negative if concave"},
      {"radius_o", "m", kRequired, kAny, "With radius added, this is the radius along the beam"},
      {"zdepth", "m", 0.1, kPositive, "Length"},
      {"xwidth", "m", 0.01, kPositive, "Width"},
  };
  return mirror_type_of({.name = "Mirror_toroid",
                         .summary = "A toroidal mirror that faces y",
                         .parameters = own + coating_parameters("", 0),
                         .example = "radius = -0.06\nradius_o = -6000\ncoating = \"Rh\"\n",
                         .build = build_mirror_toroid});
}

ComponentType mirror_elliptic_type() {
  const ParameterTypes own = {
      {"x_a", "m", 0.0, kAny, "Half axis along x; 0 for an elliptic cylinder"},
      {"y_b", "m", 1.0, kAny, "Half axis along y, and the y of the centre"},
      {"z_c", "m", 1.0, kAny, "Half axis along z; 0 for a cylinder along z"},
      {"radius", "m", 0.0, kAny, "Radius of a sphere, in place of those three"},
      {"zdepth", "m", 0.2, kNonNegative, "Length"},
      {"xwidth", "m", 0.2, kNonNegative, "Width"},
      kOtherLength,
      {"width", "m", 0.0, kNonNegative, "Another name for xwidth"},
  };
  return mirror_type_of({.name = "Mirror_elliptic",
                         .summary = "The part of an ellipsoid about the end of its axis along y",
                         .parameters = own + coating_parameters("Be.txt", 1),
                         .example = "y_b = 0.03\nz_c = 10\ncoating = \"Rh\"\n",
                         .build = build_mirror_elliptic});
}

ComponentType mirror_parabolic_type() {
  const ParameterTypes own = {
      {"a", "m^0.5", 1.0, kAny, "The surface is y = (x / a)^2 + (z / b)^2; 0 for flat along x"},
      {"b", "m^0.5", 1.0, kAny, "See a; 0 for flat along z"},
      {"focusx", "m", 0.0, kNonNegative, "Focal length along x, in place of a"},
      {"focusz", "m", 0.0, kNonNegative, "Focal length along z, in place of b"},
      {"radius", "m", 0.0, kNonNegative, "Both focal lengths"},
      {"xwidth", "m", 0.1, kPositive, "Width"},
      {"zdepth", "m", 0.1, kPositive, "Length"},
      {"yheight", "m", 0.0, kAny, "No effect: the mirror is thin"},
  };
  return mirror_type_of({.name = "Mirror_parabolic",
                         .summary = "The part of a paraboloid about its apex, which faces y",
                         .parameters = own + coating_parameters("", 1),
                         .example = "radius = 1\n",
                         .build = build_mirror_parabolic});
}

ComponentType multilayer_elliptic_type() {
  const ParameterTypes own = {
      {"s1", "m", kRequired, kPositive, "Distance from the source"},
      {"s2", "m", kRequired, kPositive, "Distance to the focus"},
      {"theta", "deg", 1.2, kPositive, "Glancing angle of the central ray"},
      {"length", "m", 0.5, kPositive, "Length"},
      {"width", "m", 0.2, kPositive, "Width"},
      {"zdepth", "m", 0.0, kNonNegative, "Another name for length"},
      {"xwidth", "m", 0.0, kNonNegative, "Another name for width"},
      {"N", "1", 0.0, kInteger, "Number of bilayers of a kinematic multilayer, in place of the coating"},
      {"Lambda", "AA", 0.0, kNonNegative, "Thickness of a bilayer"},
      {"Gamma", "1", 0.0, kFraction, "Share of it that the dense layer has"},
      {"rho_AB", "1/AA^3", 0.0, kAny, "Difference of the two layers' densities of electrons"},
      {"Emin", "keV", -1.0, kAny, "Energy of the first column of reflectivities, in a table against q"},
      {"Emax", "keV", -1.0, kAny, "Energy of its last column"},
      {"Estep", "keV", -1.0, kAny,
       "Step between them. If the columns do not fit these, only the first counts"},
  };
  ParameterTypes coating = coating_parameters("Ref_W_B4C.txt", 1);
  coating.back().doc =
      "Multiplies a table's or multilayer's reflectivity, or stands for it if coating is \"\"";
  return mirror_type_of({.name = "Multilayer_elliptic",
                         .summary = "An elliptic cylinder that faces -y, and images one focus on the other",
                         .parameters = own + coating,
                         .example = "s1 = 30\ns2 = 1\ntheta = 0.17\ncoating = \"Rh\"\n",
                         .build = build_multilayer_elliptic});
}

}  // namespace psim::xray
