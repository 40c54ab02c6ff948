#include "lib/formats/mcstas/export_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lib/components/catalogue.hpp"
#include "lib/formats/mcstas/export_names.hpp"

namespace psim::exporter {
namespace {

constexpr const char* kFieldType = "Pol_Bfield";
constexpr const char* kRatioName = "gyromagnetic_ratio";

bool is_field_strength(const std::string& name) { return name == "Bx" || name == "By" || name == "Bz"; }

Setting scaled_field(Setting field, const Setting& ratio, double mcstas_ratio) {
  const auto is_number = [](const Setting& setting) { return setting.form == Setting::Form::kNumber; };
  if (is_number(field) && is_number(ratio)) {
    if (field.number != 0) field.number *= ratio.number / mcstas_ratio;
    return field;
  }
  const auto factor = [&](const Setting& setting) {
    return is_number(setting) ? fmt::to_string(setting.number) : '(' + setting.source.text + ')';
  };
  field.source.text = fmt::format("{} / {} * {}", factor(ratio), mcstas_ratio, factor(field));
  field.form = Setting::Form::kExpression;
  return field;
}

// After the export, a script would find another value in a scaled field, and no ratio. The field's own
// `extend` sees its parameters by name, and any other script sees them through COMP_GETPAR.
void refuse_reading_of_field(const script::Source& script, bool is_own, bool is_scaled) {
  const Words words = words_of(script.text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& name = words[i].text;
    if (name != kRatioName && !(is_scaled && is_field_strength(name))) continue;
    if (!is_own && (i < 4 || words[i - 4].text != "COMP_GETPAR")) continue;
    throw InputError(
        script.where,
        fmt::format("this reads a field's {}, which an .instr file cannot keep, since McStas turns "
                    "spins the other way. Make it a variable, and use that in both places.",
                    name));
  }
}

void refuse_readings_of_fields(const Instrument& instrument, bool is_scaled) {
  for (const script::Source& part : instrument.finally) refuse_reading_of_field(part, false, is_scaled);
  for (const ComponentSpec& spec : instrument.components) {
    if (spec.extend) refuse_reading_of_field(*spec.extend, spec.type == kFieldType, is_scaled);
    if (spec.when) refuse_reading_of_field(*spec.when, false, is_scaled);
    for (const JumpSpec& jump : spec.jumps) {
      if (jump.when) refuse_reading_of_field(*jump.when, false, is_scaled);
    }
    std::vector<Setting> settings(spec.at.begin(), spec.at.end());
    settings.insert(settings.end(), spec.rotated.begin(), spec.rotated.end());
    for (const NamedSetting& parameter : spec.parameters) settings.push_back(parameter.value);
    for (const Setting& setting : settings) refuse_reading_of_field(setting.source, false, is_scaled);
  }
}

}  // namespace

Instrument with_mcstas_precession(Instrument instrument) {
  const double mcstas_ratio =
      *parameter_of(Catalogue::built_in().find(kFieldType), kRatioName)->mcstas_default;
  bool is_scaled = false;
  for (ComponentSpec& spec : instrument.components) {
    if (spec.type != kFieldType) continue;
    const auto given = std::ranges::find(spec.parameters, kRatioName, &NamedSetting::name);
    const Setting ratio = given->value;
    spec.parameters.erase(given);
    if (ratio.form == Setting::Form::kNumber && ratio.number == mcstas_ratio) continue;
    is_scaled = true;
    for (auto& [name, value] : spec.parameters) {
      if (is_field_strength(name)) value = scaled_field(value, ratio, mcstas_ratio);
    }
  }
  refuse_readings_of_fields(instrument, is_scaled);
  return instrument;
}

}  // namespace psim::exporter
