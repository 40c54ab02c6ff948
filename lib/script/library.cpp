#include "lib/script/library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/script/natives.hpp"
#include "lib/script/prelude.hpp"

namespace psim::script {
namespace {

using kernel::kPi;

struct NamedConstant {
  std::string_view name;
  double value;
};

// The physical constants have McStas's values, so that an instrument means the same in both programs.
constexpr NamedConstant kLibraryConstants[] = {
    {"PI", kPi},
    {"DEG2RAD", kPi / 180},
    {"RAD2DEG", 180 / kPi},
    {"MIN2RAD", kPi / (180 * 60)},
    {"RAD2MIN", 180 * 60 / kPi},
    {"K2V", kernel::kSpeedPerWavenumber},
    {"Q2V", kernel::kSpeedPerWavenumber},
    {"AA2MS", kernel::kSpeedPerWavenumber},
    {"V2K", kernel::kWavenumberPerSpeed},
    {"V2Q", kernel::kWavenumberPerSpeed},
    {"MS2AA", kernel::kWavenumberPerSpeed},
    {"SE2V", kernel::kSpeedPerRootEnergy},
    {"VS2E", kernel::kEnergyPerSpeed2},
    {"FWHM2RMS", 0.424660900144},
    {"RMS2FWHM", 2.35482004503},
    {"HBAR", 1.05457168e-34},
    {"MNEUTRON", 1.67492728e-27},
    {"GRAVITY", 9.81},
    {"NA", 6.02214179e23},
    {"UNSET", NAN},
    {"ESS_SOURCE_DURATION", 2.857e-3},  // s
    {"ESS_SOURCE_FREQUENCY", 14},       // Hz
    {"ESS_SOURCE_POWER", 5},            // MW
#define PSIM_FROM_C(name) \
  { #name, name }
    PSIM_FROM_C(M_PI),
    PSIM_FROM_C(M_PI_2),
    PSIM_FROM_C(M_PI_4),
    PSIM_FROM_C(M_1_PI),
    PSIM_FROM_C(M_2_PI),
    PSIM_FROM_C(M_2_SQRTPI),
    PSIM_FROM_C(M_E),
    PSIM_FROM_C(M_LOG2E),
    PSIM_FROM_C(M_LOG10E),
    PSIM_FROM_C(M_LN2),
    PSIM_FROM_C(M_LN10),
    PSIM_FROM_C(M_SQRT2),
    PSIM_FROM_C(M_SQRT1_2),
    PSIM_FROM_C(DBL_MAX),
    PSIM_FROM_C(DBL_MIN),
    PSIM_FROM_C(DBL_EPSILON),
    PSIM_FROM_C(FLT_MAX),
    PSIM_FROM_C(FLT_MIN),
    PSIM_FROM_C(FLT_EPSILON),
    PSIM_FROM_C(HUGE_VAL),
    PSIM_FROM_C(INFINITY),
    PSIM_FROM_C(NAN),
#undef PSIM_FROM_C
};

struct NamedMath {
  std::string_view name;
  Op op;
  std::size_t arguments;
};

#define PSIM_UNARY(Name, name) {#name, Op::k##Name, 1},
#define PSIM_BINARY(Name, name) {#name, Op::k##Name, 2},
constexpr NamedMath kMathFunctions[] = {PSIM_SCRIPT_UNARY_MATH(PSIM_UNARY)
                                            PSIM_SCRIPT_BINARY_MATH(PSIM_BINARY)};
#undef PSIM_UNARY
#undef PSIM_BINARY

// calls.cpp turns these functions into instructions of their own.
constexpr std::string_view kSystemFunctions[] = {"printf", "fprintf", "sprintf", "snprintf", "malloc",
                                                 "free",   "atof",    "exit",    "getenv",   "mcset_ncount"};

constexpr std::string_view kBasicTypes[] = {"void",  "char",   "short",  "int",      "long",
                                            "float", "double", "signed", "unsigned", "_Bool"};
constexpr std::string_view kQualifiers[] = {"const",  "static",   "extern",   "typedef",
                                            "inline", "register", "volatile", "restrict"};
constexpr std::string_view kOtherKeywords[] = {"struct",  "enum",  "sizeof",   "if",     "else",
                                               "for",     "while", "do",       "switch", "case",
                                               "default", "break", "continue", "return"};

// The names that both kinds of particle have lie in the middle.
constexpr std::size_t kNeutronNames = 6, kPhotonNames = 7;
constexpr RayName kRayNames[] = {
    {"vx", kernel::kCellVelocity, 0},
    {"vy", kernel::kCellVelocity + 1, 0},
    {"vz", kernel::kCellVelocity + 2, 0},
    {"sx", kernel::kCellSpin, 0},
    {"sy", kernel::kCellSpin + 1, 0},
    {"sz", kernel::kCellSpin + 2, 0},
    {"x", kernel::kCellPosition, 0},
    {"y", kernel::kCellPosition + 1, 0},
    {"z", kernel::kCellPosition + 2, 0},
    {"t", kernel::kCellTime, 0},
    {"p", kernel::kCellWeight, 0},
    {"SCATTERED", kernel::kCellScattered, 4},
    {"_uid", kernel::kCellSource, 8},
    {"__fate", kernel::kCellFate, 4},
    {"__restoring", kernel::kCellRestoring, 4},
    {"__backprop", kernel::kCellBackprop, 4},
    {"kx", kernel::kCellVelocity, 0},
    {"ky", kernel::kCellVelocity + 1, 0},
    {"kz", kernel::kCellVelocity + 2, 0},
    {"Ex", kernel::kCellSpin, 0},
    {"Ey", kernel::kCellSpin + 1, 0},
    {"Ez", kernel::kCellSpin + 2, 0},
    {"phi", kernel::kCellPhase, 0},
};

struct Refusal {
  std::string_view names;  // Each name stands between spaces.
  std::string_view reason;
};

constexpr Refusal kRefusals[] = {
    {" fopen freopen fclose fread fwrite fgets fgetc getc getchar getline fscanf scanf fseek ftell "
     "rewind feof remove rename unlink open close read write mkdir chdir stat access opendir tmpfile "
     "Open_File ",
     "scripts cannot touch files"},
    {" system popen pclose fork execl execlp execv execvp kill signal sleep usleep setenv putenv ",
     "scripts cannot start programs or reach other processes"},
    {" random ", "use rand01(), which follows the seed"},
    {" _particle _class_particle particle_getvar particle_getvar_void particle_setvar_void mccoordschange ",
     "use the ray's own names, x to p and the uservars, with rot_apply and ROT_A_CURRENT_COMP"},
    {" _comp _instrument_var COMP_GETPAR3 POS_R_CURRENT_COMP ROT_R_CURRENT_COMP POS_A_COMP_INDEX ",
     "use COMP_GETPAR, INSTRUMENT_GETPAR, POS_A_COMP or ROT_A_COMP"},
    {" DETECTOR_OUT_0D DETECTOR_OUT_1D DETECTOR_OUT_2D DETECTOR_OUT_3D ", "only monitors have outputs"},
    {" goto ", "use a loop, break or return"},
    {" union ", "use a struct"},
    {" stdout stderr stdin ", "only fprintf and fflush take a stream"},
};

Macros macros_in(std::string text) {
  MacroChanges changes;
  preprocess({std::move(text), {}}, {}, changes);
  return changes.defined;
}

const Macros& library_macros(Particle particle) {
  static const Macros kForNeutrons = macros_in(std::string(kPreludeMacros));
  if (particle == Particle::kNeutron) return kForNeutrons;
  static const Macros kForPhotons =
      macros_in(fmt::format("{}{}{}", kPreludeMacros, photon_constants(), kPhotonMacros));
  return kForPhotons;
}

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

template <class Table>
auto find_named(const Table& table, std::string_view name) -> decltype(&table[0]) {
  for (const auto& row : table) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace

const std::vector<LibraryFunction>& library_functions() {
  static const std::vector<LibraryFunction> kFunctions = [] {
    std::vector<LibraryFunction> functions;
    for (std::string_view rest : {kCFunctions, kMcStasFunctions, kPhotonFunctions, kTableFunctions}) {
      while (!rest.empty()) {
        const std::string_view text = rest.substr(0, rest.find("\n\n"));
        rest.remove_prefix(std::min(text.size() + 2, rest.size()));
        const std::string_view head = text.substr(0, text.find('('));
        functions.push_back({head.substr(head.rfind(' ') + 1), text});
      }
    }
    return functions;
  }();
  return kFunctions;
}

std::optional<int> find_library_function(std::string_view name) {
  const LibraryFunction* function = find_named(library_functions(), name);
  if (function == nullptr) return std::nullopt;
  return static_cast<int>(function - library_functions().data());
}

std::optional<MathFunction> find_math_function(std::string_view name) {
  const NamedMath* math = find_named(kMathFunctions, name);
  const bool is_single = math == nullptr && name.ends_with('f');
  if (is_single) math = find_named(kMathFunctions, name.substr(0, name.size() - 1));
  if (math == nullptr) return std::nullopt;
  return MathFunction{math->op, math->arguments, is_single};
}

bool is_library_call(std::string_view name) {
  return find_library_function(name) || find_math_function(name) ||
         std::ranges::count(natives(), name, &Native::script_name) > 0 || is_among(kSystemFunctions, name);
}

const Macro* library_macro(const std::string& name, Particle particle) {
  const Macros& macros = library_macros(particle);
  const auto found = macros.find(name);
  return found == macros.end() ? nullptr : &found->second;
}

std::optional<double> library_constant(std::string_view name) {
  const NamedConstant* constant = find_named(kLibraryConstants, name);
  if (constant == nullptr) return std::nullopt;
  return constant->value;
}

std::vector<std::string> library_names() {
  std::vector<std::string> names(std::begin(kBasicTypes), std::end(kBasicTypes));
  names.insert(names.end(), std::begin(kQualifiers), std::end(kQualifiers));
  names.insert(names.end(), std::begin(kOtherKeywords), std::end(kOtherKeywords));
  names.insert(names.end(), std::begin(kSystemFunctions), std::end(kSystemFunctions));
  for (const NamedConstant& constant : kLibraryConstants) names.emplace_back(constant.name);
  for (const NamedMath& math : kMathFunctions) names.emplace_back(math.name);
  for (const Native& native : natives()) names.emplace_back(native.script_name);
  for (const LibraryFunction& function : library_functions()) names.emplace_back(function.name);
  for (const auto& macro : library_macros(Particle::kNeutron)) names.push_back(macro.first);
  std::erase_if(names, [](const std::string& name) { return name.starts_with("__"); });
  return names;
}

bool is_basic_type(std::string_view word) { return is_among(kBasicTypes, word); }

bool is_qualifier(std::string_view word) { return is_among(kQualifiers, word); }

bool is_keyword(std::string_view word) {
  return is_basic_type(word) || is_qualifier(word) || is_among(kOtherKeywords, word);
}

std::span<const RayName> ray_names(Particle particle) {
  const std::span<const RayName> all = kRayNames;
  return particle == Particle::kNeutron ? all.first(all.size() - kPhotonNames) : all.subspan(kNeutronNames);
}

bool is_ray_name(std::string_view name, Particle particle) {
  return find_named(ray_names(particle), name) != nullptr;
}

std::string why_refused(std::string_view name) {
  const std::string word = " " + std::string(name) + " ";
  for (const Refusal& refusal : kRefusals) {
    if (refusal.names.find(word) != std::string_view::npos)
      return fmt::format("'{}' is not available: {}", name, refusal.reason);
  }
  return {};
}

}  // namespace psim::script
