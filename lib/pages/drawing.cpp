#include "lib/pages/drawing.hpp"

#include <algorithm>
#include <cmath>

namespace psim::pages {
namespace {

struct DrawnTypes {
  Role role;
  Draw* draw;              // null for those that have no shape
  std::string_view names;  // each between spaces
  bool stands_anywhere = false;
};

using enum Role;
constexpr DrawnTypes kDrawnTypes[] = {
    {kSource, draw_face,
     " Source_simple Source_div Source_Maxwell_3 Moderator ISIS_moderator ViewModISIS Commodus_I3 "
     "SNS_source "},
    {kSource, draw_round_face, " Source_gen "},
    {kSource, draw_body, " Source_4PI "},
    {kSource, draw_butterfly, " ESS_butterfly "},
    {kSource, nullptr, " MCPL_input MCPL_input_once "},
    {kGuide, draw_straight_guide, " Guide Guide_simple Guide_channeled Guide_gravity "},
    {kGuide, draw_curved_guide, " Guide_curved "},
    {kGuide, draw_bender, " Bender "},
    {kGuide, draw_elliptic_guide, " Elliptic_guide_gravity "},
    {kGuide, draw_tapering_guide, " Guide_tapering "},
    {kGuide, draw_v_cavity, " Pol_guide_vmirror "},
    {kAperture, draw_aperture, " Slit Diaphragm "},
    {kAperture, draw_window, " Beamstop "},
    {kAperture, draw_block, " Collimator_linear "},
    {kAperture, draw_radial_collimator, " Collimator_radial Exact_radial_coll "},
    {kChopper, draw_disk_chopper, " DiskChopper "},
    {kChopper, draw_multi_disk_chopper, " MultiDiskChopper "},
    {kChopper, draw_fermi_chopper, " FermiChopper "},
    {kChopper, draw_slotted_drum, " Fermi_chop2a Vertical_T0a "},
    {kChopper, draw_v_selector, " V_selector "},
    {kChopper, draw_selector, " Selector "},
    {kReflector, draw_mirror, " Mirror "},
    {kReflector, draw_crystal, " Monochromator_flat Monochromator_pol Pol_mirror "},
    {kReflector, draw_slab_array, " Monochromator_curved Monochromator_2foc "},
    {kReflector, draw_multilayer, " Multilayer_Sample "},
    {kSample, draw_body,
     " Incoherent V_sample PowderN Single_crystal Isotropic_Sqw Phonon_simple Sans_spheres SANS_spheres2 "
     "NCrystal_sample "},
    {kSample, draw_round_body, " Powder1 Spot_sample Res_sample "},
    {kMonitor, draw_window,
     " Monitor L_monitor E_monitor TOF_monitor PSD_monitor TOFLambda_monitor PSDlin_monitor PSD_monitor_rad "
     "Divergence_monitor Div1D_monitor DivLambda_monitor DivPos_monitor Brilliance_monitor Pol_monitor "
     "PolLambda_monitor MeanPolLambda_monitor "},
    {kMonitor, draw_sphere_monitor, " PSD_monitor_4PI "},
    {kMonitor, draw_cylinder_monitor, " Cyl_monitor Sqw_monitor "},
    {kMonitor, draw_monitor_nd, " Monitor_nD Res_monitor "},
    {kMonitor, draw_gas_detector, " PSD_Detector "},
    {kOther, draw_window, " Filter_gen "},
    {kOther, draw_block, " Filter_graphite "},
    {kOther, draw_body, " Pol_SF_ideal Pol_Bfield Pol_Bfield_stop "},
    {kOther, draw_body, " Shape ", true},
    {kMarker, nullptr, " Arm Progress_bar ", true},
};
constexpr DrawnTypes kUnlistedTypes{kMarker, nullptr, ""};

const DrawnTypes& drawn_type(std::string_view type) {
  const std::string word = ' ' + std::string(type) + ' ';
  for (const DrawnTypes& types : kDrawnTypes) {
    if (types.names.find(word) != std::string_view::npos) return types;
  }
  return kUnlistedTypes;
}

}  // namespace

bool may_stand_anywhere(std::string_view type) { return drawn_type(type).stands_anywhere; }

Gate Gate::at(const Vector& place) const {
  const double upright = hub_y > 0 ? -1 : 1;
  const double turns = std::atan2(place.x * upright, (place.y - hub_y) * upright) / (2 * kernel::kPi);
  Gate there = *this;
  for (Opening& opening : there.openings) opening.centre += turns * turn;
  return there;
}

double Gate::time_off(double time) const {
  double least = period;
  for (const Opening& opening : openings)
    least = std::min(least, std::abs(std::remainder(time - opening.centre, period)) - opening.width / 2);
  return std::max(least, 0.0);
}

double Subject::number_or_zero(std::string_view name) const {
  const Instance& instance = chain.instances[link];
  for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
    if (instance.type->parameters[i].name == name && instance.arguments[i].value)
      return arguments.number(name);
  }
  return 0;
}

std::vector<Drawing> draw_components(const Chain& chain) {
  // The builders' own readers serve here too. What they add goes into these, and they warn no second time.
  TallyPlan plan;
  DataFiles files = chain.files;
  Pools pools;
  int cells = 0;
  std::vector<std::pair<std::string, int>> named_cells;
  Workshop workshop{.instances = chain.instances,
                    .scripts = chain.scripts,
                    .gravity = chain.gravity,
                    .quiet = true,
                    .ranges = nullptr,
                    .plan = plan,
                    .files = files,
                    .pools = pools,
                    .mcstas_rules = chain.mcstas_rules,
                    .cells_per_ray = cells,
                    .named_cells = named_cells};
  std::vector<Drawing> drawings(chain.size());
  for (int link = 0; link < chain.size(); ++link) {
    const DrawnTypes& type = drawn_type(chain.instances[link].type->name);
    drawings[link].role = type.role;
    if (type.draw != nullptr) type.draw({chain, link, Arguments(workshop, link)}, drawings[link]);
  }
  return drawings;
}

}  // namespace psim::pages
