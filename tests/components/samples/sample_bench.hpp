// In this instrument, every parameter of an Incoherent sample can be set without changing the chain's shape.
#pragma once

#include "tests/components/samples/probes.hpp"

namespace psim::test {

// These are for vanadium, the default material, in 1/m. Absorption is at the beam's 2 angstrom.
inline constexpr double kVanadiumScattering = 508 / 13.827;
inline constexpr double kVanadiumAbsorption = kVanadiumScattering * 2200 / 1978.017;
inline constexpr double kVanadiumTotal = kVanadiumScattering + kVanadiumAbsorption;

// A square beam along z, of half width `spread`, meets the sample at the origin. `tilt` turns the sample by
// 10, 20 and 30 degrees, and `twice` repeats it. The uservar n counts the scatterings.
inline std::string sample_bench(const std::string& probes, const std::string& between_copies = "") {
  Settings defaults = {{"p_interact", 0.7}, {"pack", 1},       {"sigma_abs", 5.08}, {"sigma_inc", 5.08},
                       {"Vc", 13.827},      {"target_x", 0.3}, {"target_y", 0.1},   {"target_z", 0.2}};
  for (const char* name :
       {"radius", "xwidth", "yheight", "zdepth", "thickness", "concentric", "order", "focus_r", "focus_xw",
        "focus_yh", "focus_aw", "focus_ah", "f_QE", "gamma", "Etrans", "deltaE"}) {
    defaults[name] = 0;
  }
  std::string keys =
      "relative = 'absolute'\nrotated = ['10 * tilt', '20 * tilt', '30 * tilt']\nextend = 'n += "
      "SCATTERED;'\n";
  for (const auto& [name, value] : defaults) keys += fmt::format("{0} = '{0}'\n", name);
  defaults.insert({{"spread", 0}, {"tilt", 0}, {"twice", 0}});
  return "[instrument]\nuservars = ['n']\n" + parameter_table(defaults) +
         beam(2, "x = spread * randpm1(); y = spread * randpm1(); z = -1; sy = 1;") +
         component("sample", "Incoherent", keys) + between_copies +
         component("again", "Incoherent", keys + "when = 'twice'\n") + probes;
}

// The monitors sort the rays by their number of scatterings, by direction and by energy.
inline Outcome run_sample(const Settings& settings, Precision precision = Precision::kDouble,
                          std::uint64_t ncount = 50000) {
  return run(sample_bench(count_where("direct", "n == 0") + count_where("once", "n == 1") +
                          count_where("more", "n > 1") + count_where("thrice", "n > 2") +
                          count_where("rising", "n > 0 && vy > 0.8 * fabs(vx)") +
                          count_where("slow", "energy() < 19") + count_where("all", "1")),
             options_with(settings, ncount, precision));
}

// Returns the settings with others added.
inline Settings operator+(Settings settings, const Settings& more) {
  for (const auto& [name, value] : more) settings[name] = value;
  return settings;
}

inline Settings plate(double depth) { return {{"xwidth", 4}, {"yheight", 4}, {"zdepth", depth}}; }

}  // namespace psim::test
