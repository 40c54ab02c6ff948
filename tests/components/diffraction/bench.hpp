// In these instruments, a powder's or a crystal's parameters can be set without changing the chain's shape.
#pragma once

#include <cmath>

#include "kernels/core/neutron.hpp"
#include "tests/components/samples/probes.hpp"
#include "tests/support/data_folder.hpp"

namespace psim::test {

inline constexpr double kAluminiumCell = 4.04932;

// The beam is a square of half width `spread` about x = `offset`, with wavelengths `lambda` +- `band`. The
// sample reads the file "list", and `turn` turns it about y. The monitor "histogram" has the scattering angle
// in 40 bins of `step` degrees from `origin`.
class DiffractionBench : public WithDataFolder {
 protected:
  static std::string bench(const std::string& type, Settings defaults, const std::string& more_keys,
                           const std::string& second_copy = "") {
    std::string keys = "relative = 'absolute'\nrotated = [0, 'turn', 0]\nreflections = 'list'\n" + more_keys +
                       "extend = 'n += SCATTERED; if (SCATTERED) { event = type; depth = z; }'\n";
    for (const auto& [name, value] : defaults) {
      if (name != "concentric") keys += fmt::format("{0} = '{0}'\n", name);
    }
    defaults.insert({{"lambda", 2},
                     {"band", 0},
                     {"spread", 0},
                     {"offset", 0},
                     {"turn", 0},
                     {"origin", 1},
                     {"step", 4.5}});
    const std::string samples = second_copy.empty()
                                    ? component("sample", type, keys)
                                    : component("sample", type, keys + "concentric = 'concentric'\n") +
                                          component("again", type, keys + second_copy);
    return "[instrument]\nuservars = ['n', 'event', 'depth']\n" + parameter_table(defaults) +
           beam(1,
                "x = offset + spread * randpm1(); y = spread * randpm1(); z = -1; vz /= lambda + band * "
                "randpm1();") +
           samples + component("target", "Arm", "relative = 'absolute'\nat = [-1, 0.5, 1]\nrepeat = 2\n") +
           count_where("direct", "n == 0") + count_where("scattered", "n > 0") +
           count_where("more", "n > 1") + count_where("bragg", "event == 99") +
           count_where("left", "n > 0 && vx > 0") +
           count_where("level", "n > 0 && fabs(vy) < 0.01 * hypot(vx, vz)") +
           count_where("rising", "n > 0 && vy > 0.3 * hypot(vx, vz)") +
           count_where("deep", "n > 0 && depth > 0.001") +
           histogram_of("(RAD2DEG * atan2(hypot(vx, vy), vz) - origin) / step", 0, 40);
  }

  static std::string powder_bench() {
    Settings defaults = {{"pack", 1},         {"nb_atoms", 1}, {"barns", 1},       {"order", 1},
                         {"p_interact", 0.8}, {"p_inc", 0.1},  {"p_transmit", 0.1}};
    for (const char* name : {"radius", "xwidth", "yheight", "zdepth", "thickness", "concentric", "Vc",
                             "density", "weight", "sigma_abs", "sigma_inc", "DW", "delta_d_d", "Strain",
                             "d_phi", "d_omega", "tth_sign", "focus_flip", "target_index"}) {
      defaults[name] = 0;
    }
    return bench("PowderN", defaults, "", "when = 'concentric'\n");
  }

  static std::string crystal_bench(const std::string& more_keys = "") {
    Settings defaults = {{"delta_d_d", 1e-4}, {"mosaic", 30}, {"barns", 1}, {"p_transmit", 0.2}};
    for (const char* name :
         {"radius",     "xwidth", "yheight", "zdepth",    "mosaic_a",  "mosaic_b", "mosaic_c",
          "recip_cell", "ax",     "ay",      "az",        "bx",        "by",       "bz",
          "cx",         "cy",     "cz",      "sigma_abs", "sigma_inc", "order",    "extra_order",
          "RX",         "RY",     "powder",  "PG"}) {
      defaults[name] = 0;
    }
    return bench("Single_crystal", defaults, more_keys);
  }

  // Later settings override earlier ones.
  RunOptions set_to(std::initializer_list<Settings> layers, Precision precision = Precision::kDouble,
                    std::uint64_t ncount = 30000) const {
    Settings all;
    for (const Settings& layer : layers) {
      for (const auto& [name, value] : layer) all[name] = value;
    }
    return finding_files(options_with(all, ncount), precision);
  }

  // Lists an fcc crystal's reflections up to the index 4, in rows of h, k, l, j, d and |F|^2. With j = 1 the
  // list serves for a powder too.
  static std::string fcc_list() {
    std::string text =
        "# lattice_a 4.04932\n# Vc 66.3967\n# multiplicity 4\n# sigma_abs 0.231\n# sigma_inc 0.3\n"
        "# column_j 4\n# column_d 5\n# column_F2 6\n";
    for (int i = 0; i < 9 * 9 * 9; ++i) {
      const int h = i / 81 - 4, k = i / 9 % 9 - 4, l = i % 9 - 4, sum = h * h + k * k + l * l;
      if (sum == 0 || (h + k) % 2 != 0 || (h + l) % 2 != 0) continue;
      text += fmt::format("{} {} {} 1 {:.6f} {:.6f}\n", h, k, l, kAluminiumCell / std::sqrt(sum),
                          1.9 * std::exp(-0.02 * sum));
    }
    return text;
  }

  static Settings slab(double depth) { return {{"xwidth", 1}, {"yheight", 1}, {"zdepth", depth}}; }
};

}  // namespace psim::test
