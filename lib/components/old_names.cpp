#include "lib/components/old_names.hpp"

#include <algorithm>
#include <sstream>

namespace psim {
namespace {

// Each line has an old name, and then the names that it has become in one type or another.
constexpr const char* kSuccessors[] = {
    "len length",
    "xw focus_xw xwidth",
    "yh focus_yh yheight",
    "width xwidth zwidth",
    "height yheight",
    "w xwidth w1",
    "h yheight h1",
    "zthick zdepth",
    "radius_o radius",
    "radius_i thickness",
    "R radius",
    "nh ndiv nx",
    "nv ndiv ny",
    "nchan nL nE nt",
    "nlam nL",
    "h_maxdiv maxdiv_h maxdiv",
    "v_maxdiv maxdiv_v maxdiv",
    "hdiv focus_aw",
    "vdiv focus_ah",
    "E_smear v_smear",
    "Lambda0 lambda0",
    "dLambda dlambda",
    "lambda_0 Lmin",
    "lambda_1 Lmax",
    "L_0 Lmin",
    "L_1 Lmax",
    "l_low Lmin",
    "l_high Lmax",
    "E0 Emin",
    "E1 Emax",
    "t0 tmin",
    "t1 tmax",
    "t_0 delay",
    "omega nu",
    "n nslit",
    "k nslit",
    "kh nhslit",
    "IsFirst isfirst",
    "sig_a sigma_abs",
    "sig_i sigma_inc",
    "V0 Vc",
    "frac p_interact p_inc",
    "tfrac p_transmit",
    "Delta_d delta_d_d",
    "absorbtion sigma_abs",
    "incoherent sigma_inc",
    "file filename reflections",
};

}  // namespace

std::string successor_of(std::string_view old_name, const ComponentType& type) {
  for (const char* line : kSuccessors) {
    std::istringstream names(line);
    std::string name;
    if (names >> name; name != old_name) continue;
    while (names >> name) {
      if (std::ranges::count(type.parameters, name, &ParameterType::name) > 0) return name;
    }
  }
  return "";
}

}  // namespace psim
