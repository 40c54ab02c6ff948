#include "lib/formats/dialect_defaults.hpp"

#include <algorithm>

#include "lib/components/catalogue.hpp"

namespace psim {
namespace {

Setting default_setting(const ParameterType& parameter, bool mcstas_rules, const Location& where) {
  Setting setting{.source = {"", where}};
  if (mcstas_rules) {
    setting.number = *parameter.mcstas_default;
  } else if (const auto* expression = std::get_if<std::string_view>(&parameter.default_value)) {
    setting.form = Setting::Form::kExpression;
    setting.source.text = *expression;
  } else {
    setting.number = std::get<double>(parameter.default_value);
  }
  return setting;
}

}  // namespace

Instrument with_dialect_defaults(Instrument instrument) {
  for (ComponentSpec& spec : instrument.components) {
    const ComponentType* type = catalogue_of(instrument).find(spec.type);
    if (type == nullptr) continue;
    for (const ParameterType& parameter : type->parameters) {
      if (!parameter.mcstas_default) continue;
      if (std::ranges::count(spec.parameters, parameter.name, &NamedSetting::name) > 0) continue;
      spec.parameters.push_back(
          {std::string(parameter.name), default_setting(parameter, instrument.mcstas_rules, spec.where)});
    }
  }
  return instrument;
}

}  // namespace psim
