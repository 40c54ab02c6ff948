#include <boost/algorithm/string/case_conv.hpp>

#include "kernels/sources/butterfly.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/moderators/ess_beamlines.hpp"
#include "lib/components/moderators/ess_fits.hpp"
#include "lib/components/sources/parts.hpp"
#include "lib/data/lookup.hpp"

namespace psim {
namespace {

constexpr double kEssFrequency = 14;  // Hz
constexpr double kEssPower = 5;       // MW
constexpr double kThinButterfly = 0.03;
constexpr double kThickButterfly = 0.06;

// This is one of the two moderators, as a beamline sees it.
struct SeenModerator {
  const ess::ModeratorFit& fit;
  kernel::ButterflyWing<double> wing;
  double first_place, last_place;  // The wing's ends have these places in the horizontal fit.
  double area;  // This is the projected area per height, in metres, times the beamline's own factor.
};

const ess::Sector& read_ess_sector(const Arguments& arguments) {
  const std::string name = boost::to_lower_copy(arguments.text("sector"));
  for (const ess::Sector& sector : ess::kSectors) {
    if (name.empty() || !sector.name.starts_with(name)) continue;
    if (arguments.integer("beamline") > sector.beamlines) {
      arguments.refuse("beamline",
                       fmt::format("the {} sector has beamlines 1 to {}.", sector.name, sector.beamlines));
    }
    return sector;
  }
  arguments.refuse("sector", "give N, E, S or W.");
}

// The origin is where the two moderators meet. The thermal one's face recedes from there.
SeenModerator see_thermal(const ess::Sector& sector, int beamline, double around_corner) {
  const ess::Beamport& port = sector.beamports[beamline];
  const kernel::SinCos<double> turn = kernel::sin_cos(port.degrees * kernel::kDegree);
  const double length = 1.1 * port.thermal_width / turn.cos;  // This leaves room for the soft edge.
  const Vector span = Vector{sector.thermal_side * turn.cos, 0, -turn.sin} * length;
  const double fitted_width = (port.thermal_width + 0.007) / turn.cos;
  const double first = ess::kThermalShift[beamline] - around_corner * length;
  return {ess::kThermal,
          {span * -around_corner, span, turn.cos},
          first / fitted_width,
          (first + length) / fitted_width,
          0.108 * turn.cos * sector.thermal_scale[beamline]};
}

SeenModerator see_cold(const ess::Sector& sector, int beamline) {
  constexpr double kSweep = 24.24 * kernel::kDegree;  // This is the angle between the two faces.
  const ess::Beamport& port = sector.beamports[beamline];
  const kernel::SinCos<double> turn = kernel::sin_cos(port.degrees * kernel::kDegree - kSweep);
  const double length = port.cold_width / turn.cos;
  const Vector span = Vector{-sector.thermal_side * turn.cos, 0, turn.sin} * length;
  const double first = ess::kColdShift[beamline] / length;
  return {ess::kCold,
          {{}, span, turn.cos},
          first,
          first - std::cos(kSweep),
          0.072 * turn.cos * sector.cold_scale[beamline]};
}

kernel::LongPulse<double> read_long_pulse(const Arguments& arguments) {
  const bool is_focused = arguments.flag("tfocus_width");
  for (const char* name : {"tfocus_dist", "tfocus_time"}) {
    if (arguments.flag(name) != is_focused) {
      arguments.refuse(name, "give all of tfocus_dist, tfocus_time and tfocus_width, or none.");
    }
  }
  const double duration = arguments.number("pulse_duration");
  return {duration,
          duration * arguments.number("tmax_multiplier"),
          1 / kEssFrequency,
          std::floor(arguments.number("n_pulses")),
          arguments.number("tfocus_dist"),
          arguments.number("tfocus_time"),
          arguments.number("tfocus_width")};
}

// `value` takes one of the two moderators, and a fraction from 0 to 1.
template <class Function>
kernel::ButterflyProfile<double> tabulate_both(Pools& pools, const std::array<SeenModerator, 2>& moderators,
                                               const Function& value) {
  constexpr int kPoints = kernel::ButterflyProfile<double>::kPoints;
  std::vector<double> values;
  for (const SeenModerator& moderator : moderators) {
    for (const double fraction : evenly_spaced(0, 1, kPoints)) values.push_back(value(moderator, fraction));
  }
  return {make_curve(pools, evenly_spaced(0, 2 * kPoints - 1, values.size()), values)};
}

Kernel build_ess_butterfly(Arguments& arguments) {
  const ess::Sector& sector = read_ess_sector(arguments);
  const int beamline = arguments.integer("beamline") - 1;
  const int view = ess::nearest_view(sector.beamports[beamline].degrees);
  const double height = arguments.number("yheight");
  const bool is_thin = std::abs(height - kThinButterfly) < 1e-9;
  if (!is_thin && std::abs(height - kThickButterfly) > 1e-9)
    arguments.refuse("yheight", "give 0.03 or 0.06.");
  const double shortest = arguments.number("Lmin");
  const double longest = arguments.number("Lmax");
  arguments.require_less("Lmin", "Lmax");
  const double cold_share = arguments.number("cold_frac");
  if (cold_share > 1) arguments.object_to("cold_frac", "a share above 1 divides the cold intensity. Give 1.");
  const Vector target = read_focus_centre(arguments);

  kernel::Butterfly<double> source{};
  source.height = height;
  source.cold_share = std::min(cold_share, 1.0);
  source.around_corner = beamline < 3 ? 0.072 : 0;
  source.focus = read_rectangle_focus(arguments, target);
  source.shortest = shortest;
  source.relative_range = (longest - shortest) / shortest;
  source.per_logarithmic_range = 1 / std::log1p(source.relative_range);
  source.pulse = read_long_pulse(arguments);

  std::array moderators{see_thermal(sector, beamline, source.around_corner), see_cold(sector, beamline)};
  auto& [thermal, cold] = moderators;
  source.thermal = thermal.wing;
  source.cold = cold.wing;
  const auto per_ray = [](double share) { return share > 0 ? 1 / share : 0; };
  thermal.area *= arguments.number("t_performance") * per_ray(1 - cold_share);
  cold.area *= arguments.number("c_performance") * per_ray(cold_share);
  const double scale = 1e4 * height * length(source.focus.area) / dot(target, target) * (longest - shortest) *
                       arguments.number("acc_power") / kEssPower;

  Pools& pools = arguments.pools();
  const auto wavelength_at = [&](double fraction) {
    return shortest * std::pow(longest / shortest, fraction);
  };
  source.spectrum = tabulate_both(pools, moderators, [&](const SeenModerator& one, double fraction) {
    return scale * one.area * one.fit.brightness(wavelength_at(fraction), view);
  });
  source.lifetime = tabulate_both(pools, moderators, [&](const SeenModerator& one, double fraction) {
    // This is in seconds. The fits fall below what single precision can divide by.
    constexpr double kInstant = 1e-12;
    return std::max(one.fit.lifetime(wavelength_at(fraction)), kInstant);
  });
  source.across = tabulate_both(pools, moderators, [&](const SeenModerator& one, double fraction) {
    return one.fit.across(std::lerp(one.first_place, one.last_place, fraction), view);
  });
  source.up = tabulate_both(pools, moderators, [&](const SeenModerator& one, double fraction) {
    return (is_thin ? one.fit.up_thin : one.fit.up_thick)(100 * height * (fraction - 0.5));
  });
  return make_kernel(source);
}

}  // namespace

ComponentType ess_butterfly_type() {
  return {
      .name = "ESS_butterfly",
      .summary = "The cold and thermal moderators of the ESS, as one beamport sees them",
      .parameters =
          {
              {"sector", "", "N", kText, "N, E, S or W"},
              {"beamline", "1", 1.0, kCount, "Up to 10 in N and E, and 11 in S and W"},
              {"yheight", "m", kThinButterfly, kPositive, "Height of the moderators: 0.03 or 0.06"},
              {"Lmin", "angstrom", kRequired, kPositive, "Shortest wavelength"},
              {"Lmax", "angstrom", kRequired, kPositive, "Longest wavelength"},
              {"cold_frac", "1", 0.5, kNonNegative,
               "Share of rays from the cold moderator; 0 or 1 turns one off"},
              {"c_performance", "1", 1.0, kPositive, "Multiplies the cold brightness"},
              {"t_performance", "1", 1.0, kPositive, "Multiplies the thermal brightness"},
              {"acc_power", "MW", kEssPower, kNonNegative, "Power of the proton beam"},
              {"dist", "m", 0.0, kNonNegative, "Distance along z to the rectangle that rays are aimed at"},
              {"target_index", "1", 0.0, kInteger,
               "If dist is 0, it is at the component this many places on"},
              {"focus_xw", "m", 0.0, kNonNegative, "Width of that rectangle"},
              {"focus_yh", "m", 0.0, kNonNegative, "Height of that rectangle"},
              {"pulse_duration", "s", 2.857e-3, kPositive,
               "Of the proton pulse, at the same power. Not in McStas"},
              {"tmax_multiplier", "1", 3.0, kPositive, "Emission ends this many durations after it began"},
              {"n_pulses", "1", 1.0, kNonNegative,
               "The intensity is shared among this many pulses, at 14 Hz"},
              {"tfocus_dist", "m", 0.0, kAny, "Emit only the rays that pass this z within a window of time"},
              {"tfocus_time", "s", 0.0, kAny, "Middle of that window"},
              {"tfocus_width", "s", 0.0, kNonNegative, "Length of that window"},
          },
      .example =
          "sector = \"W\"\nbeamline = 5\nLmin = 1\nLmax = 10\ndist = 2\nfocus_xw = 0.05\nfocus_yh = 0.05\n",
      .build = build_ess_butterfly,
      .outputs = {"iscold", "surf_sign", "lambda", "cos_cold", "cos_thermal"},
      .role = Role::kSource,
      .outline = draw::butterfly,
  };
}

}  // namespace psim
