#include "lib/components/compiled/runtime_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "lib/script/library.hpp"
#include "lib/script/prelude.hpp"

namespace psim::compiled {
namespace {

// McStas's library for the ESS defines its own constants.
std::string constants_text() {
  std::string text = "#define UNSET NAN\n";
  for (const std::string& name : script::library_names()) {
    const std::optional<double> value = script::library_constant(name);
    if (value && std::isfinite(*value) && !name.starts_with("ESS_"))
      text += fmt::format("#ifndef {0}\n#define {0} {1:#}\n#endif\n", name, *value);
  }
  return text;
}

// The runtime is written with a neutron's names. For a photon, macros replace them while it is read.
const std::map<std::string, std::string> kPhotonNames = {
    {"vx", "kx"}, {"vy", "ky"}, {"vz", "kz"}, {"sx", "Ex"}, {"sy", "Ey"}, {"sz", "Ez"}, {"_phase", "phi"}};

std::string with_names_of(Particle particle, const std::string& text) {
  if (particle == Particle::kNeutron) return text;
  std::string before, after;
  for (const auto& [name, for_photons] : kPhotonNames) {
    before += fmt::format("#define {} {}\n", name, for_photons);
    after += fmt::format("#undef {}\n", name);
  }
  return before + text + after;
}

// The ray's uservars have C's own types here, and each number has a cell outside.
std::string particle_text(Particle particle, const std::vector<script::UservarInC>& uservars) {
  std::string members, numbers, others, loads, stores;
  for (const script::UservarInC& uservar : uservars) {
    members += fmt::format("  {};\n", uservar.declaration);
    (uservar.is_number ? numbers : others) += fmt::format(" X({})", uservar.name);
    for (const auto& [path, cell, type] : uservar.scalars) {
      const std::string value = fmt::format("({})cells[{}].{}", type, cell,
                                            type == "double" || type == "float" ? "real" : "integer");
      loads += fmt::format("  particle->{} = {};\n", path, value);
      // A cell may hold a mark that a narrower type would lose.
      stores +=
          type == "double" ? fmt::format("  cells[{}].real = particle->{};\n", cell, path)
          : type == "float"
              ? fmt::format("  if (particle->{0} != {1}) cells[{2}].real = particle->{0};\n", path, value,
                            cell)
              : fmt::format("  if (particle->{0} != {1}) cells[{2}].integer = (long long)particle->{0};\n",
                            path, value, cell);
    }
  }
  std::string fields_in, fields_out;
  std::istringstream fields(
      "x y z vx vy vz sx sy sz t p _phase _uid _index _absorbed _scattered _restore mcMagnet mcgravitation "
      "allow_backprop _gravity");
  for (std::string field; fields >> field;) {
    const bool is_renamed = particle == Particle::kXray && kPhotonNames.contains(field);
    const std::string& own = is_renamed ? kPhotonNames.at(field) : field;
    fields_in += fmt::format("  particle->{} = ray->{};\n", own, field);
    fields_out += fmt::format("  ray->{} = particle->{};\n", field, own);
  }
  return fmt::format(R"(typedef struct _struct_particle {{
{7}  double _mctmp_a, _mctmp_b, _mctmp_c;
  randstate_t randstate[1];
{0}}} _class_particle;
#define PSIM_USER_NUMBERS(X){1}
#define PSIM_OTHER_USERVARS(X){2}
#define PSIM_NUMBERS(X) PSIM_USER_NUMBERS(X) X(x) X(y) X(z) X(vx) X(vy) X(vz) X(sx) X(sy) X(sz) X(t) X(p) X(_phase) \
  X(_mctmp_a) X(_mctmp_b) X(_mctmp_c)
PSIM_C_FN void psim_load(_class_particle* particle, const psim_ray* ray, const psim_cell* cells) {{
  particle->_mctmp_a = particle->_mctmp_b = particle->_mctmp_c = 0;
{3}{4}}}
PSIM_C_FN void psim_store(const _class_particle* particle, psim_ray* ray, psim_cell* cells) {{
{5}{6}}}
)",
                     members, numbers, others, fields_in, loads, fields_out, stores,
                     with_names_of(particle, "  PSIM_RAY_FIELDS\n"));
}

std::string instrument_text(const std::vector<Parameter>& parameters) {
  std::string members;
  for (const Parameter& parameter : parameters) {
    const char* type = parameter.type == Parameter::Type::kString ? "char*"
                       : parameter.type == Parameter::Type::kInt  ? "int"
                                                                  : "double";
    members +=
        fmt::format("#pragma push_macro(\"{1}\")\n#undef {1}\n    {0} {1};\n#pragma pop_macro(\"{1}\")\n",
                    type, parameter.name);
  }
  return fmt::format(R"(struct _instrument_struct {{
  PSIM_INSTRUMENT_FIELDS
  struct {{
    int _none;
{}  }} _parameters;
}};
)",
                     members);
}

std::string in_c(std::string_view functions) {
  return "PSIM_C_FN\n" + boost::replace_all_copy(std::string(functions), "\n\n", "\n\nPSIM_C_FN\n") + '\n';
}

// GetConstantField belongs to McStas's pol-lib.
std::string shared_functions_text() {
  return "#define GetConstantField psim_constant_field\n" + in_c(script::kMcStasFunctions) +
         "#undef GetConstantField\n";
}

bool defines(const Code& code, std::string_view function) {
  return std::ranges::any_of(code, [&](const script::Source& piece) {
    return piece.text.find(function) != std::string::npos &&
           std::ranges::any_of(items_in(words_of(piece.text)), [&](const Item& item) {
             return item.kind == Item::Kind::kFunction && item.function == function;
           });
  });
}

}  // namespace

std::string runtime_text(const Unit& unit, const std::set<std::string>& names, const Code& share) {
  std::string text =
      constants_text() + particle_text(unit.particle, unit.uservars) + instrument_text(unit.parameters);
  text += "#include \"kernels/compiled/prototypes.h\"\n" + shared_functions_text();
  text += with_names_of(unit.particle, "#include \"kernels/compiled/functions.h\"\n");
  if (unit.particle == Particle::kXray)
    text += script::photon_constants() + in_c(script::kPhotonFunctions) +
            "#include \"kernels/compiled/photon.h\"\n";
  const bool wants_coatings =
      std::ranges::any_of(names, [](const std::string& name) { return name.ends_with("ReflecFunc"); }) &&
      !defines(share, "StdReflecFunc");
  if ((wants_coatings || names.contains("t_Table") || names.contains("Open_File")) &&
      !defines(share, "Table_Read"))
    text += "#include \"kernels/compiled/tables.h\"\n";
  if (wants_coatings) text += "#include \"kernels/compiled/reflectivity.h\"\n";
  return text;
}

}  // namespace psim::compiled
