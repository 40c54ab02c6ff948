// A material gathers processes, and adds absorption and refraction. A mirror is put on the faces of volumes.
#include "lib/components/volumes/materials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/components/guides/coating.hpp"
#include "lib/components/volumes/history.hpp"
#include "lib/data/reflections.hpp"

namespace psim {
namespace volumes {
namespace {

// This is McStas's value for a density of scattering length that is not given.
constexpr double kNoScatteringLength = -1500;

// The processes that have no fraction share what the others leave. None may go without rays, since its
// scattering would then be lost.
void complete_fractions(std::vector<kernel::Process<double>>& processes) {
  constexpr double kLeastFraction = 0.01;
  double given = 0, lacking = 0;
  for (const auto& process : processes) {
    given += std::max(process.fraction, 0.0);
    lacking += process.fraction < 0 ? 1 : 0;
  }
  for (auto& process : processes)
    process.fraction =
        std::max(process.fraction < 0 ? (1 - given) / lacking : process.fraction, kLeastFraction);
}

DeclaredMaterial material_of(const Arguments& arguments, const std::vector<int>& numbers,
                             double absorption_rate) {
  DeclaredMaterial made{arguments.name(), {.absorption_rate = absorption_rate, .is_isotropic = true}};
  std::vector<kernel::Process<double>> processes;
  for (const int number : numbers) {
    const DeclaredProcess& one = declarations_of(arguments).processes[number];
    processes.push_back(one.process);
    made.material.has_fractions = made.material.has_fractions || one.process.fraction >= 0;
    made.material.is_isotropic = made.material.is_isotropic && one.is_isotropic;
    made.material.absorption_rate += one.absorption_rate;
    made.features |= one.process.law;
  }
  complete_fractions(processes);
  made.material.processes = add_records(arguments.pools(), processes);
  return made;
}

// Without a list, the material takes the processes since the last material.
std::vector<int> processes_of(const Arguments& arguments) {
  std::vector<DeclaredProcess>& all = declarations_of(arguments).processes;
  const std::vector<std::string> names = listed_names(arguments, "process_string");
  std::vector<int> numbers;
  for (const std::string& name : names) {
    for (int i = find_declared(all, name, arguments, "process_string", "process");
         i < std::ssize(all) && all[i].name == name; ++i)
      numbers.push_back(i);
  }
  for (int i = 0; i < std::ssize(all); ++i) {
    if (!std::exchange(all[i].precedes_material, true) && names.empty()) numbers.push_back(i);
  }
  return arguments.flag("absorber") ? std::vector<int>{} : numbers;
}

// The result is in 1/angstrom^2.
std::optional<double> read_scattering_length_density(const Arguments& arguments) {
  if (arguments.number("refraction_SLD") != kNoScatteringLength) return arguments.number("refraction_SLD");
  const double density = std::abs(arguments.number("refraction_density"));
  const double weight = arguments.number("refraction_weight"),
               barns = arguments.number("refraction_sigma_coh");
  if (density == 0 && weight == 0 && barns == 0) return std::nullopt;
  if (density == 0 || weight == 0 || barns == 0) {
    arguments.refuse(
        "its refraction is incomplete. Give refraction_density, refraction_weight and "
        "refraction_sigma_coh, or else refraction_SLD.");
  }
  constexpr double kRootOfBarn = 1e-4;  // angstrom
  return std::copysign(std::sqrt(std::abs(barns) / (4 * kernel::kPi)), barns) * kRootOfBarn /
         volume_of_formula_unit(density, weight);
}

void declare_material(Arguments& arguments) {
  if (is_empty_material(arguments.name()))
    arguments.refuse("that name stands for an empty volume. Give the material another.");
  DeclaredMaterial made = material_of(arguments, processes_of(arguments),
                                      arguments.number("my_absorption") * kernel::kThermalSpeed);
  if (const std::optional<double> density = read_scattering_length_density(arguments)) {
    made.material.refracts = true;
    made.material.critical_speed2 = 4 * kernel::kPi * *density * kernel::square(kernel::kSpeedPerWavenumber);
  }
  declarations_of(arguments).materials.push_back(made);
}

}  // namespace

int material_named_by(Arguments& arguments, std::string_view parameter) {
  Declarations& declared = declarations_of(arguments);
  const std::string name = arguments.text(parameter);
  // No component has these characters in its name, and each of NCrystal's configurations has one of them.
  if (name.find_first_of(".:") != std::string::npos &&
      std::ranges::count(declared.materials, name, &DeclaredMaterial::name) == 0) {
    const double absorption_rate = declare_ncrystal_process(arguments, parameter, -1);
    declared.processes.back().precedes_material = true;
    declared.materials.push_back(
        material_of(arguments, {static_cast<int>(declared.processes.size()) - 1}, absorption_rate));
    declared.materials.back().name = name;
  }
  return find_declared(declared.materials, name, arguments, parameter, "material");
}

}  // namespace volumes

ComponentType union_make_material_type() {
  return volumes::declaring_type(
      {.name = "Union_make_material",
       .summary = "A material for volumes, made of processes and an absorption",
       .parameters =
           {
               {"process_string", "", "NULL", kText,
                "Names of its processes, with commas; without any, those since the last material"},
               required_by_mcstas(
                   {"my_absorption", "1/m", 0.0, kNonNegative, "Absorption coefficient at 2200 m/s"}),
               {"absorber", "1", 0.0, kFlag, "The material has no processes"},
               {"refraction_SLD", "1/AA^2", volumes::kNoScatteringLength, kAny,
                "Density of coherent scattering length, for refraction; -1500 for none"},
               {"refraction_density", "g/cm^3", 0.0, kAny, "In place of that: the density"},
               {"refraction_weight", "g/mol", 0.0, kNonNegative, "With it, the molar mass"},
               {"refraction_sigma_coh", "barn", 0.0, kAny,
                "With it, the coherent cross-section, with the sign of the scattering length"},
           },
       .example = "my_absorption = 1.4\n"},
      volumes::declare_material);
}

ComponentType mirror_surface_type() {
  return volumes::declaring_type(
      {.name = "Mirror_surface",
       .summary = "A supermirror for the faces of volumes; it passes what it does not reflect",
       .parameters = coating_parameters({.r0 = 0.99, .qc = 0.0219, .alpha = 6.07, .m = 2})},
      [](Arguments& arguments) {
        check_low_angle_reflectivity(arguments);
        volumes::declarations_of(arguments).mirrors.push_back(
            {arguments.name(), {read_reflectivity(arguments, "reflect"), read_coating(arguments)}});
      });
}

}  // namespace psim
