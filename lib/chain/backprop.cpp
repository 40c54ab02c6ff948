#include "lib/chain/backprop.hpp"

#include "lib/script/lexer.hpp"

#include <algorithm>

namespace psim::backprop {

void declare_uservars(const Instrument& instrument, script::Program& scripts) {
  if (std::ranges::any_of(instrument.components, is_left_allowed_by))
    scripts.declare_uservar({"int __may_fly_back, __admitted", {}});
}

bool is_left_allowed_by(const ComponentSpec& component) {
  if (!component.extend) return false;
  bool is_allowed = false;
  for (const script::Token& token : script::tokenize(component.extend->text)) {
    if (token.text == "ALLOW_BACKPROP") is_allowed = true;
    if (token.text == "DISALLOW_BACKPROP" || token.text.starts_with("PROP_")) is_allowed = false;
  }
  return is_allowed;
}

}  // namespace psim::backprop
