// ISIS_moderator, ViewModISIS and Commodus_I3 all read the same kind of table.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <cstdlib>

#include "lib/components/moderators/isis_table.hpp"
#include "lib/components/sources/parts.hpp"

namespace psim {
namespace {

// ISIS's components use this value, in meV angstrom^2. It is 1.3e-4 below the modern one.
constexpr double kIsisEnergyTimesWavelength2 = 81.793936;
constexpr double kProtonsPerMicroampere = 6.2415093e12;  // per second

// The named faces have one size, in metres.
struct IsisFaces {
  int station;
  double width, height;
  std::vector<std::string> names;
};

const std::vector<IsisFaces>& isis_faces() {
  static const std::vector<IsisFaces> faces = {
      {1, 0.12, 0.115, {"water", "polaris", "het", "tosca", "maps", "evs", "sxd"}},
      {1, 0.12, 0.115, {"ch4", "mari", "gem", "hrpd", "pearl", "sandals", "prisma"}},
      {1, 0.12, 0.11, {"h2", "surf", "crisp", "iris"}},
      {2, 0.08333, 0.03, {"groove", "e1", "e2", "e3", "e4", "e5"}},
      {2, 0.12, 0.12, {"broad", "e6", "e7", "e8", "e9"}},
      {2, 0.12, 0.12, {"narrow", "w1", "w2", "w3", "w4"}},
      {2, 0.12, 0.11, {"hydrogen", "w5", "w6", "w7", "w8", "w9"}},
  };
  return faces;
}

const IsisFaces& find_isis_face(const Arguments& arguments, const std::string& name) {
  std::vector<std::string> known;
  for (const IsisFaces& faces : isis_faces()) {
    if (std::ranges::find(faces.names, name) != faces.names.end()) return faces;
    known.insert(known.end(), faces.names.begin(), faces.names.end());
  }
  arguments.refuse("Face",
                   fmt::format("give one of {}.{}", fmt::join(known, ", "), did_you_mean(name, known)));
}

// Reads the table from the first of the usual places of McStas's users that has it.
const IsisTable& open_isis_table(const Arguments& arguments, std::string_view face) {
  const std::string name(face);
  std::vector<std::string> places = {name, name + ".mcstas", "ISIS_tables/" + name};
  if (const char* folder = std::getenv("MCTABLES")) places.insert(places.begin(), folder + ("/" + name));
  for (const std::string& place : places) {
    if (arguments.files().has(place)) return arguments.read<IsisTable>("Face", place);
  }
  try {
    return arguments.read<IsisTable>("Face", name);  // Its refusal lists the folders.
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{} The table may be called '{}'.", error.what(), fmt::join(places, "' or '")));
  }
}

double isis_energy(double wavelength) { return kIsisEnergyTimesWavelength2 / (wavelength * wavelength); }

// The two limits may come in either order.
EnergyRange isis_range(const Arguments& arguments, std::string_view name, double one, double other) {
  if (one == other) arguments.refuse(name, "the range is empty. Give two different limits.");
  return {std::min(one, other), std::max(one, other)};
}

EnergyRange read_isis_moderator_range(const Arguments& arguments) {
  if (arguments.flag("Lmin") && arguments.flag("Lmax")) {
    return isis_range(arguments, "Lmin", isis_energy(arguments.number("Lmin")),
                      isis_energy(arguments.number("Lmax")));
  }
  for (const char* name : {"Lmin", "Lmax"}) {
    if (arguments.flag(name))
      arguments.object_to(name, "one limit alone has no effect. Give both Lmin and Lmax.");
  }
  const double low = arguments.number("Emin");
  const double high = arguments.number("Emax");
  if (low < 0 && high < 0) return isis_range(arguments, "Emin", isis_energy(low), isis_energy(high));
  if (low < 0 || high < 0) {
    arguments.refuse(low < 0 ? "Emin" : "Emax",
                     "a negative limit is a wavelength. Make both negative, or neither.");
  }
  return isis_range(arguments, "Emin", low, high);
}

// Returns the face's area in cm^2, times the solid angle in which it sees the focus, without cosines.
double isis_etendue(const ModeratorView& view) {
  return 1e4 * view.width * view.height * view.focus_width * view.focus_height * view.mean_inverse_square();
}

Kernel make_isis_moderator(const Arguments& arguments, const TabulatedSource& source, const IsisTable& table,
                           const EnergyRange& range) {
  const Emission emission = table.emission(range);
  // Over a wider range, the shape of the spectrum within the two outer bins hardly moves the total.
  if (emission.bands.size() <= 2)
    arguments.correct_mcstas("whose ISIS spectra have another shape within one bin of the table");
  return make_tabulated_moderator(arguments, source, emission, range, "Face");
}

Kernel build_isis_moderator(Arguments& arguments) {
  std::string name = arguments.text("Face");
  name = boost::to_lower_copy(name.substr(0, name.find(' ')));
  const IsisFaces& face = find_isis_face(arguments, name);
  const auto size = [&](const char* parameter, double own) {
    return arguments.number(parameter) > 0 ? arguments.number(parameter) : own;
  };
  const double foreshortening = std::cos(arguments.number("CAngle"));
  if (foreshortening <= 0)
    arguments.refuse("CAngle", "the face looks away. Give radians, from -pi/2 to pi/2.");
  const double height = size("yheight", face.height);
  const double dist = arguments.number("dist");
  const bool is_aimed = dist > 0 || (dist == 0 && arguments.flag("target_index"));

  if (!is_aimed)
    arguments.correct_mcstas("whose ISIS_moderator without a distance makes oblique rays too fast");

  TabulatedSource source;
  source.view = {size("xwidth", face.width), height * foreshortening,
                 is_aimed ? length(read_focus_centre(arguments)) : 1, arguments.number("focus_xw"),
                 arguments.number("focus_yh")};
  // These older tables were normalised to a cone of this many sr.
  constexpr double kTallyCone = 1.1879451;
  source.scale = (face.station == 1 ? 160 : 40) * kProtonsPerMicroampere * kTallyCone;
  if (!arguments.flag("SAC")) {
    source.scale *= 1e4 * source.view.width * height;
    source.dims_obliquely = is_aimed;
  } else if (is_aimed) {
    source.scale *= isis_etendue(source.view);
  }
  const EnergyRange range = read_isis_moderator_range(arguments);
  const IsisTable& table = open_isis_table(arguments, fmt::format("TS{}.{}", face.station, name));
  return make_isis_moderator(arguments, source, table, range);
}

// The two newer types differ only in what they call the sizes.
struct IsisSizeNames {
  const char *width, *height, *focus_width, *focus_height;
};
constexpr IsisSizeNames kViewModSizes{"xwidth", "yheight", "focus_xw", "focus_yh"};
constexpr IsisSizeNames kCommodusSizes{"modXsize", "modZsize", "xw", "yh"};

Kernel build_isis_view(const Arguments& arguments, const IsisSizeNames& names) {
  const auto energy = [&](const char* name) {
    const double limit = arguments.number(name);
    if (limit == 0)
      arguments.object_to(name, "0 is read as a wavelength, of infinite energy. Give a small energy.");
    return limit > 0 ? limit : isis_energy(limit);
  };
  const double first = energy("E0");
  const EnergyRange range = isis_range(arguments, "E0", first, energy("E1"));
  if (arguments.text("Face").empty()) arguments.refuse("Face", "name one of ISIS's moderator tables.");
  const IsisTable& table = open_isis_table(arguments, arguments.text("Face"));
  const auto window_for = [&](const char* name) {
    if (!table.window())
      arguments.refuse(name, "that needs a table with 'rdum' and 'TimeOffset' in its header.");
    return *table.window();
  };
  const auto size = [&](const char* name) {
    if (arguments.number(name) == 0) arguments.refuse(name, "give a length other than 0.");
    return std::abs(arguments.number(name));
  };

  constexpr double kRounding = 1e-6;  // metres
  if (std::abs(arguments.placement().to_local({}).z) > kRounding)
    arguments.correct_mcstas("in which this moderator starts a ray at the z that it had before");

  TabulatedSource source;
  ModeratorView& view = source.view;
  if (arguments.flag("modPosition")) {
    const IsisTable::Window window = window_for("modPosition");
    view = {window.width, window.height};
    source.flown = window.distance;
  } else {
    view = {size(names.width), size(names.height)};
  }
  view.distance = arguments.number("dist") < 0 ? window_for("dist").distance : size("dist");
  view.focus_width = size(names.focus_width);
  view.focus_height = size(names.focus_height);
  source.scale = arguments.number("beamcurrent") * kProtonsPerMicroampere * isis_etendue(view);
  return make_isis_moderator(arguments, source, table, range);
}

ParameterTypes isis_view_parameters(const IsisSizeNames& names) {
  return {
      {"Face", "", "TS1_S04_Merlin.mcstas", kFile, "The beamline's table; also sought in ISIS_tables/"},
      {"E0", "meV", kRequired, kAny, "One limit of the energy; if negative, a wavelength in angstrom"},
      {"E1", "meV", kRequired, kAny, "The other limit, in the same way"},
      {"modPosition", "1", 0.0, kFlag,
       "Start at the shutter's window, with its size and the time of flight to it"},
      {names.width, "m", 0.12, kAny, "Width of the moderator; its sign is ignored"},
      {names.height, "m", 0.12, kAny, "Height of the moderator; its sign is ignored"},
      {"dist", "m", 1.7, kAny, "Distance to the rectangle that rays are aimed at; if negative, the window's"},
      {names.focus_width, "m", 0.094, kPositive, "Width of that rectangle"},
      {names.focus_height, "m", 0.094, kPositive, "Height of that rectangle"},
      {"beamcurrent", "uA", 1.0, kNonNegative, "Proton current"},
      {"verbose", "1", 0.0, kAny, "No effect"},
  };
}

}  // namespace

ComponentType isis_moderator_type() {
  return {
      .name = "ISIS_moderator",
      .summary = "A moderator of ISIS from its older tables: TS1 at 160 uA, or TS2 at 40 uA",
      .parameters =
          {
              {"Face", "", "hydrogen", kFile, "A moderator or beamline, whose table is TS1.NAME or TS2.NAME"},
              {"Emin", "meV", 49.0, kAny, "One limit of the energy; if negative, a wavelength in angstrom"},
              {"Emax", "meV", 51.0, kAny, "The other limit, with the same sign"},
              {"Lmin", "angstrom", 0.0, kNonNegative,
               "Shortest wavelength; with Lmax, it replaces the energies"},
              {"Lmax", "angstrom", 0.0, kNonNegative, "Longest wavelength"},
              {"xwidth", "m", 0.074, kAny, "Width; if not positive, that of the real face"},
              {"yheight", "m", 0.074, kAny, "Height; if not positive, that of the real face"},
              {"CAngle", "rad", 0.0, kAny, "Its cosine multiplies the height"},
              {"dist", "m", 1.0, kAny,
               "Distance to the rectangle that rays are aimed at; if negative, 1 m, and intensity is per sr"},
              {"target_index", "1", 1.0, kInteger, "If dist is 0, the component this many places on sets it"},
              {"focus_xw", "m", 0.01, kPositive, "Width of that rectangle"},
              {"focus_yh", "m", 0.01, kPositive, "Height of that rectangle"},
              {"SAC", "1", 1.0, kFlag, "Multiply by that rectangle's solid angle. If 0, intensity is per sr"},
              {"verbose", "1", 0.0, kAny, "No effect"},
          },
      .example = "Face = \"hydrogen\"\nLmin = 1\nLmax = 10\ndist = 1.7\n",
      .build = build_isis_moderator,
      .role = Role::kSource,
      .outline = draw::face,
  };
}

ComponentType view_mod_isis_type() {
  return {
      .name = "ViewModISIS",
      .summary = "A moderator of ISIS as one beamline sees it, from that beamline's table",
      .parameters = isis_view_parameters(kViewModSizes),
      .example = "Face = \"TS1_S04_Merlin.mcstas\"\nE0 = 10\nE1 = 100\n",
      .build = [](Arguments& arguments) { return build_isis_view(arguments, kViewModSizes); },
      .role = Role::kSource,
      .outline = draw::face,
  };
}

ComponentType commodus_i3_type() {
  return {
      .name = "Commodus_I3",
      .summary = "ViewModISIS with other names for the sizes",
      .parameters = isis_view_parameters(kCommodusSizes),
      .example = "Face = \"TS1_S04_Merlin.mcstas\"\nE0 = 10\nE1 = 100\n",
      .build = [](Arguments& arguments) { return build_isis_view(arguments, kCommodusSizes); },
      .role = Role::kSource,
      .outline = draw::face,
  };
}

}  // namespace psim
