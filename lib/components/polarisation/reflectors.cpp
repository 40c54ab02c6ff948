// This file builds the polarising mirror, V cavity and crystal.
#include <numbers>

#include "kernels/polarisation/v_cavity.hpp"
#include "lib/components/guides/coating.hpp"
#include "lib/components/make_kernel.hpp"

namespace psim {
namespace {

// Reads the list R0, Qc, alpha, m, W. McStas allows a sixth number, and makes no use of it.
Supermirror read_listed_mirror(const Arguments& arguments, std::string_view name, const Supermirror& usual) {
  const std::vector<double>& list = arguments.list(name);
  if (list.empty()) return usual;
  if (list.size() != 5 && list.size() != 6) {
    arguments.refuse(name,
                     fmt::format("there are {} numbers. Give five: R0, Qc, alpha, m and W.", list.size()));
  }
  if (std::min({list[0], list[1], list[3], list[4]}) < 0)
    arguments.refuse(name, "of R0, Qc, alpha, m and W, only alpha may be negative.");
  return {list[0], list[1], list[2], list[3], list[4]};
}

// Returns the column for the parameters whose names begin with this prefix.
Column reflectivity_column(const std::string& prefix) {
  if (prefix == "r") return Column::kReflectivity;
  return prefix == "rUp" ? Column::kUpReflectivity : Column::kDownReflectivity;
}

kernel::Plate<double> read_plate(const Arguments& arguments) {
  return {arguments.number("zwidth") / 2, arguments.number("yheight") / 2};
}

// A component whose two spin states may have different reflectivities calls this.
void note_spin_across_axis(const Arguments& arguments) {
  if (!arguments.may_arrive_polarised()) return;
  arguments.note_correction("the spin across the axis of a polarising mirror or crystal");
  arguments.correct_mcstas("whose polarising mirrors and crystals leave no spin across their y axis");
}

Kernel build_pol_mirror(Arguments& arguments) {
  const auto face = [&](const std::string& prefix) {
    constexpr Supermirror kUsual{0.99, 0.0219, 6.07, 2, 0.003};
    return kernel::MirrorFace<double>{
        make_coating(arguments, read_listed_mirror(arguments, prefix + "Par", kUsual)),
        read_reflectivity(arguments, prefix + "Data", reflectivity_column(prefix))};
  };
  if (arguments.text("rUpData").empty() != arguments.text("rDownData").empty())
    arguments.warn("only one spin state has a table, so the other follows the formula.");
  if (arguments.list("rUpPar") != arguments.list("rDownPar") || !arguments.text("rUpData").empty() ||
      !arguments.text("rDownData").empty())
    note_spin_across_axis(arguments);
  const double forced = arguments.number("p_reflect");
  return make_kernel(kernel::PolarisingMirror<double>{read_plate(arguments), face("rUp"), face("rDown"),
                                                      forced > 1 ? -1 : forced});
}

enum CavityInput { kFromLists, kFromFiles, kFromNumbers };

constexpr Supermirror kCavityWall{1, 0.0217, 6.5, 2, 0.00157};
constexpr Supermirror kCavityUp{1, 0.0217, 2.47, 4, 0.0014};
constexpr Supermirror kCavityDown{1, 0.0217, 1, 0.65, 0.003};

// Reads the parameters whose names begin with this prefix.
kernel::MirrorFace<double> read_cavity_face(const Arguments& arguments, const std::string& prefix,
                                            const Supermirror& usual) {
  const int input = arguments.integer("inputType");
  const auto is_used = [&](CavityInput with, const std::string& name) {
    if (input != with && arguments.may_differ_from_default(name))
      arguments.warn(fmt::format("{} has no effect unless inputType = {}.", name, static_cast<int>(with)));
    return input == with;
  };
  Supermirror mirror = usual;
  if (is_used(kFromLists, prefix + "Par")) mirror = read_listed_mirror(arguments, prefix + "Par", usual);
  for (const auto& [suffix, value] : {std::pair{"R0", &mirror.r0},
                                      {"Qc", &mirror.qc},
                                      {"alpha", &mirror.alpha},
                                      {"mSM", &mirror.m},
                                      {"W", &mirror.width}}) {
    if (is_used(kFromNumbers, prefix + suffix)) *value = arguments.number(prefix + suffix);
  }
  const std::string file = prefix + "ParFile";
  if (arguments.text(file).empty() && input == kFromFiles)
    arguments.refuse(file, "inputType = 1 needs a table here. Name a file.");
  if (arguments.text(file).empty() || !is_used(kFromFiles, file))
    return {make_coating(arguments, mirror), {}};
  return {{}, read_reflectivity(arguments, file, reflectivity_column(prefix))};
}

Kernel build_pol_guide_vmirror(Arguments& arguments) {
  const int input = arguments.integer("inputType");
  if (input < kFromLists || input > kFromNumbers)
    arguments.refuse("inputType", "give 0 for lists, 1 for files or 2 for single numbers.");
  note_spin_across_axis(arguments);
  arguments.correct_mcstas(
      "whose Pol_guide_vmirror lets a ray that has met one arm of a V pass the other unseen");
  const Vector size{arguments.number("xwidth"), arguments.number("yheight"), arguments.number("length")};
  const double pitch = size.x / arguments.integer("nvs");
  const double arm = std::hypot(pitch / 2, size.z);
  return make_kernel(kernel::VCavity<double>{
      size * 0.5, pitch, pitch / 2 / arm, size.z / arm, read_cavity_face(arguments, "r", kCavityWall),
      read_cavity_face(arguments, "rUp", kCavityUp), read_cavity_face(arguments, "rDown", kCavityDown),
      arguments.flag("allow_inside_start")});
}

double read_peak_reflectivity(const Arguments& arguments, std::string_view name) {
  const double reflectivity = std::abs(arguments.number(name));
  if (reflectivity > 1) arguments.refuse(name, "a reflectivity lies between -1 and 1.");
  return reflectivity;
}

Kernel build_monochromator_pol(Arguments& arguments) {
  // This is the square of the FWHM over the variance.
  constexpr double kWidthsPerVariance = 8 * std::numbers::ln2;
  if (!arguments.flag("mosaic") && !arguments.flag("dspread"))
    arguments.object_to("mosaic", "a crystal with neither mosaic nor dspread reflects nothing. Give one.");
  if (!arguments.flag("DM") && !arguments.flag("Q"))
    arguments.refuse("Q", "the crystal has no spacing. Give Q or DM.");
  const double spacing =
      arguments.flag("DM") ? arguments.number("DM") : 2 * kernel::kPi / arguments.number("Q");
  note_spin_across_axis(arguments);
  const double up = arguments.number("Rup"), down = arguments.number("Rdown");
  if (std::abs(up) != std::abs(down))
    arguments.correct_mcstas("whose Monochromator_pol does not polarise the beam that it transmits");
  const double threshold = arguments.number("pThreshold");
  return make_kernel(kernel::PolarisingCrystal<double>{
      read_plate(arguments),
      {read_peak_reflectivity(arguments, "Rup"), read_peak_reflectivity(arguments, "Rdown"), up * down < 0},
      2 * spacing,
      kernel::square(arguments.number("mosaic") / 60 * kernel::kDegree) / kWidthsPerVariance,
      kernel::square(arguments.number("dspread")) / kWidthsPerVariance,
      threshold > 0 ? threshold : kernel::kForever});
}

constexpr ParameterType kPolDebugParameter{"debug", "1", 0.0, kInteger, "No effect: see --trace-ray"};

}  // namespace

ComponentType pol_mirror_type() {
  return {
      .name = "Pol_mirror",
      .summary = "A polarising mirror in the y-z plane, which transmits what it does not reflect; up is +y",
      .parameters =
          {
              {"zwidth", "m", kRequired, kPositive, "Length"},
              {"yheight", "m", kRequired, kPositive, "Height"},
              {"rUpPar", "", kUnset, kList,
               "R0, Qc, alpha, m and W for spin up, as in Guide; by default 0.99, 0.0219, 6.07, 2, 0.003"},
              {"rDownPar", "", kUnset, kList, "The same for spin down, with the same default"},
              {"rUpData", "", "", kFile, "Table of reflectivity against q in 1/angstrom, in place of rUpPar"},
              {"rDownData", "", "", kFile, "The same, in place of rDownPar"},
              {"p_reflect", "1", -1.0, kAny,
               "Share of rays that is reflected, with weights to make up for it; outside 0 to 1, the natural "
               "share"},
          },
      .example =
          "zwidth = 0.5\nyheight = 0.1\nrUpPar = [0.99, 0.0219, 3, 3, 0.003]\n"
          "rDownPar = [0.99, 0.0219, 3, 0.5, 0.003]\n",
      .build = build_pol_mirror,
      .role = Role::kReflector,
      .outline = draw::crystal,
  };
}

ComponentType pol_guide_vmirror_type() {
  return {
      .name = "Pol_guide_vmirror",
      .summary = "A straight guide with V-shaped polarising mirrors, which transmits spin down, along -y",
      .parameters =
          {
              {"xwidth", "m", 0.1, kPositive, "Width"},
              {"yheight", "m", 0.1, kPositive, "Height"},
              {"length", "m", 0.5, kPositive, "Length"},
              {"nvs", "1", 1.0, kCount, "Number of Vs side by side"},
              {"allow_inside_start", "1", 0.0, kFlag, "A ray that is past the entrance goes on from there"},
              {"inputType", "1", 0.0, kInteger,
               "The coatings come from 0: the lists, 1: the files, 2: the single numbers"},
              {"rPar", "", kUnset, kList,
               "R0, Qc, alpha, m and W of the walls, as in Guide; by default as the single numbers"},
              {"rUpPar", "", kUnset, kList, "The same for each face of a mirror, for spin up"},
              {"rDownPar", "", kUnset, kList, "The same for spin down"},
              {"rParFile", "", "", kFile, "Table of the walls' reflectivity against q in 1/angstrom"},
              {"rUpParFile", "", "", kFile, "The same for each face of a mirror, for spin up"},
              {"rDownParFile", "", "", kFile, "The same for spin down"},
              {"rR0", "1", kCavityWall.r0, kNonNegative, "R0 of the walls"},
              {"rQc", "1/angstrom", kCavityWall.qc, kNonNegative, "Qc of the walls"},
              {"ralpha", "angstrom", kCavityWall.alpha, kAny, "alpha of the walls"},
              {"rmSM", "1", kCavityWall.m, kNonNegative, "m of the walls"},
              {"rW", "1/angstrom", kCavityWall.width, kNonNegative, "W of the walls"},
              {"rbeta", "angstrom^2", 80.0, kAny, "No effect, as in McStas"},
              {"rUpR0", "1", kCavityUp.r0, kNonNegative, "R0 for spin up"},
              {"rUpQc", "1/angstrom", kCavityUp.qc, kNonNegative, "Qc for spin up"},
              {"rUpalpha", "angstrom", kCavityUp.alpha, kAny, "alpha for spin up"},
              {"rUpmSM", "1", kCavityUp.m, kNonNegative, "m for spin up"},
              {"rUpW", "1/angstrom", kCavityUp.width, kNonNegative, "W for spin up"},
              {"rUpbeta", "angstrom^2", 0.0, kAny, "No effect, as in McStas"},
              {"rDownR0", "1", kCavityDown.r0, kNonNegative, "R0 for spin down"},
              {"rDownQc", "1/angstrom", kCavityDown.qc, kNonNegative, "Qc for spin down"},
              {"rDownalpha", "angstrom", kCavityDown.alpha, kAny, "alpha for spin down"},
              {"rDownmSM", "1", kCavityDown.m, kNonNegative, "m for spin down"},
              {"rDownW", "1/angstrom", kCavityDown.width, kNonNegative, "W for spin down"},
              {"rDownbeta", "angstrom^2", 0.0, kAny, "No effect, as in McStas"},
              kPolDebugParameter,
          },
      .example = "xwidth = 0.04\nyheight = 0.06\nlength = 1\n",
      .build = build_pol_guide_vmirror,
      .role = Role::kGuide,
      .outline = draw::v_cavity,
      .starts_at_z0 = true,
  };
}

ComponentType monochromator_pol_type() {
  return {
      .name = "Monochromator_pol",
      .summary = "A thin polarising crystal in the y-z plane, in first order; up is +y",
      .parameters =
          {
              {"zwidth", "m", 0.1, kPositive, "Width"},
              {"yheight", "m", 0.1, kPositive, "Height"},
              {"mosaic", "arcmin", 30.0, kNonNegative, "Mosaic spread, full width at half maximum"},
              {"dspread", "1", 0.0, kNonNegative,
               "Relative spread of the spacing, full width at half maximum"},
              {"Q", "1/angstrom", 1.8734, kNonNegative, "Length of the scattering vector"},
              {"DM", "angstrom", 0.0, kNonNegative, "Spacing of the planes; replaces Q unless 0"},
              {"Rup", "1", 1.0, kAny, "Peak reflectivity for spin up; its sign is that of the amplitude"},
              {"Rdown", "1", 1.0, kAny, "The same for spin down"},
              {"pThreshold", "1", 0.0, kAny,
               "If positive, a ray with a greater chance is always reflected, and is missing from the direct "
               "beam"},
              kPolDebugParameter,
          },
      .example = "DM = 3.437\nRup = 0.02\nRdown = 0.6\n",
      .build = build_monochromator_pol,
      .role = Role::kReflector,
      .outline = draw::crystal,
  };
}

}  // namespace psim
