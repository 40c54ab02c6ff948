#include "lib/formats/comp/particle_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "lib/base/limits.hpp"
#include "lib/base/read_file.hpp"
#include "lib/components/catalogue.hpp"
#include "lib/components/compiled/c_text.hpp"
#include "lib/formats/mcstas/source_files.hpp"

namespace psim {
namespace {

// A built-in type that the other program lacks settles the matter. A parameter may be a slip, and an
// installed type may only seem unique because the other program is not installed.
enum class Evidence { kNone, kInstalledType, kParameter, kType };

bool is_installed(const std::string& type, Particle particle) {
  return mcstas::find_in(component_folders(particle), type + ".comp").has_value();
}

bool has_parameter(const ComponentType& type, const NamedSetting& given) {
  return std::ranges::count(type.parameters, given.name, &ParameterType::name) > 0;
}

bool uses_only_macros_of(Particle particle, const std::string& path) {
  const std::set<std::string> names =
      compiled::names_in({{read_whole_file(path, "the component", kMostInstrumentMegabytes), {path}}});
  const bool for_photons = names.contains("RESTORE_XRAY") || names.contains("PROP_DL");
  const bool for_neutrons = names.contains("RESTORE_NEUTRON") || names.contains("VS2E");
  return for_photons != for_neutrons && for_photons == (particle == Particle::kXray);
}

// A file in `read_paths` has given its evidence already, for an earlier component.
Evidence evidence_for(Particle particle, const ComponentSpec& spec, const mcstas::SourceFiles& files,
                      std::set<std::string>& read_paths) {
  const Particle other = other_than(particle);
  if (const auto path = files.find_nearby(spec.type + ".comp", spec.type_where))
    return read_paths.insert(*path).second && uses_only_macros_of(particle, *path) ? Evidence::kParameter
                                                                                   : Evidence::kNone;
  const ComponentType* own = Catalogue::built_in(particle).find(spec.type);
  const ComponentType* twin = Catalogue::built_in(other).find(spec.type);
  if (own != nullptr && twin != nullptr) {
    const auto is_only_own = [&](const NamedSetting& given) {
      return has_parameter(*own, given) && !has_parameter(*twin, given);
    };
    return std::ranges::any_of(spec.parameters, is_only_own) ? Evidence::kParameter : Evidence::kNone;
  }
  if (twin != nullptr || is_installed(spec.type, other)) return Evidence::kNone;
  if (own != nullptr) return Evidence::kType;
  if (!is_installed(spec.type, particle)) return Evidence::kNone;
  return resources_of(other).empty() ? Evidence::kInstalledType : Evidence::kType;
}

struct Witness {
  Evidence evidence = Evidence::kNone;
  const ComponentSpec* spec = nullptr;
};

Witness best_witness(Particle particle, const Instrument& instrument, const mcstas::SourceFiles& files) {
  Witness best;
  std::set<std::string> read_paths;
  for (const ComponentSpec& spec : instrument.components) {
    if (best.evidence == Evidence::kType) break;
    if (const Evidence evidence = evidence_for(particle, spec, files, read_paths); evidence > best.evidence)
      best = {evidence, &spec};
  }
  return best;
}

[[noreturn]] void refuse_stranger(const ComponentSpec& spec, Particle particle, const std::string& reason) {
  const ParticleNames names = names_of(particle);
  const std::string hint =
      resources_of(particle).empty()
          ? fmt::format(" If {} has a type of that name, set {}.", names.program, names.variable)
          : "";
  throw InputError(spec.type_where,
                   fmt::format("{} is a type for {}, but {}. One instrument has one kind of particle.{}",
                               spec.type, names_of(other_than(particle)).plural, reason, hint));
}

}  // namespace

std::vector<std::string> component_folders(Particle particle) {
  std::vector<std::string> folders;
  const std::filesystem::path resources = resources_of(particle);
  if (resources.empty()) return folders;
  for (const char* below : {"", "sources", "optics", "samples", "monitors", "misc", "union", "sasmodels",
                            "astrox", "contrib", "contrib/union", "obsolete"})
    folders.push_back(resources / below);
  return folders;
}

void choose_particle(Instrument& instrument, const TypeSearch& search) {
  if (search.particle && instrument.states_particle && search.particle != instrument.particle) {
    throw InputError({instrument.sources.at(0).path},
                     fmt::format("this instrument is for {}, but the command asks for {}. Leave that out.",
                                 names_of(instrument.particle).plural, names_of(*search.particle).plural));
  }
  const mcstas::SourceFiles files(instrument, search.folders);
  if (search.particle || instrument.states_particle) {
    const Particle chosen = instrument.particle = search.particle.value_or(instrument.particle);
    if (const Witness against = best_witness(other_than(chosen), instrument, files);
        against.evidence == Evidence::kType)
      refuse_stranger(*against.spec, chosen, fmt::format("this run is for {}", names_of(chosen).plural));
    return;
  }
  const Witness neutrons = best_witness(Particle::kNeutron, instrument, files);
  const Witness photons = best_witness(Particle::kXray, instrument, files);
  if (neutrons.evidence == Evidence::kType && photons.evidence == Evidence::kType) {
    // The earlier of the two is usually the source.
    const Particle first = neutrons.spec < photons.spec ? Particle::kNeutron : Particle::kXray;
    refuse_stranger(*std::max(neutrons.spec, photons.spec), first,
                    fmt::format("{} before it is one for {}", std::min(neutrons.spec, photons.spec)->type,
                                names_of(first).plural));
  }
  // The header of the file has made the first guess, which outweighs an installed type of McStas's.
  if (photons.evidence > neutrons.evidence) instrument.particle = Particle::kXray;
  if (neutrons.evidence > std::max(photons.evidence, Evidence::kInstalledType))
    instrument.particle = Particle::kNeutron;
}

}  // namespace psim
