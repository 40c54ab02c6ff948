#include "lib/chain/backprop.hpp"

#include <fmt/core.h>

#include "lib/script/lexer.hpp"

namespace psim::backprop {

bool is_left_allowed_by(const ComponentSpec& component) {
  if (!component.extend) return false;
  bool is_allowed = false;
  for (const script::Token& token : script::tokenize(component.extend->text)) {
    if (token.text == "ALLOW_BACKPROP") is_allowed = true;
    if (token.text == "DISALLOW_BACKPROP" || token.text.starts_with("PROP_")) is_allowed = false;
  }
  return is_allowed;
}

bool is_heeded_by(std::string_view type) {
  constexpr std::string_view kTypes =
      " Slit Diaphragm Guide Guide_simple Guide_channeled Guide_tapering Elliptic_guide_gravity Guide_curved "
      "Bender Pol_guide_vmirror Collimator_linear DiskChopper MultiDiskChopper Selector Al_window Filter_gen "
      "Filter_graphite Monitor L_monitor E_monitor TOF_monitor PSD_monitor TOFLambda_monitor PSDlin_monitor "
      "PSD_monitor_rad Divergence_monitor Div1D_monitor DivLambda_monitor DivPos_monitor Brilliance_monitor "
      "Res_monitor Pol_monitor PolLambda_monitor MeanPolLambda_monitor ";
  return kTypes.find(fmt::format(" {} ", type)) != std::string_view::npos;
}

}  // namespace psim::backprop
