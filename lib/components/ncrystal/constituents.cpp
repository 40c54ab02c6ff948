#include "lib/components/ncrystal/constituents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lib/components/ncrystal/material.hpp"
#include "lib/components/ncrystal/session.hpp"

namespace psim::ncrystal {
namespace {

constexpr double kNeutronMass = 1.00866491595;  // u
constexpr double kEvPerKelvin = 8.617333262e-5;

double speed_at(double electronvolts) { return std::sqrt(electronvolts / energy_per_speed2()); }

// A process is one of NCrystal's models of scattering, as the library describes it.
struct Process {
  std::string name;
  double scale;
  nlohmann::json details;

  double number(const char* key) const { return details.at(key).get<double>(); }
};

void add_processes(const nlohmann::json& description, double scale, std::vector<Process>& processes) {
  if (description.at("isNull").get<bool>()) return;
  const nlohmann::json& details = description.at("specific");
  if (description.at("name") != "ProcComposition") {
    processes.push_back({description.at("name").get<std::string>(), scale, details});
    return;
  }
  for (const nlohmann::json& part : details.at("components"))
    add_processes(part.at(1), scale * part.at(0).get<double>(), processes);
}

std::vector<Process> list_processes(const Session& session, const std::string& configuration) {
  const Owned scattering(ncrystal_create_scatter(configuration.c_str()));
  session.refuse_on_error();
  const OwnedText text(ncrystal_dbg_process(ncrystal_cast_scat2proc(scattering.get())),
                       ncrystal_dealloc_string);
  session.refuse_on_error();
  // NCrystal writes infinity as a number that is too large to parse.
  const std::string json = boost::replace_all_copy(std::string(text.get()), "1.0e99999", "1e308");
  std::vector<Process> processes;
  add_processes(nlohmann::json::parse(json), 1, processes);
  return processes;
}

// Version 4 has renamed the model of a powder.
bool is_bragg(const Process& process) { return process.name == "PCBragg" || process.name == "PowderBragg"; }

bool is_known(const Process& process) {
  return is_bragg(process) || process.name == "ElIncScatter" || process.name == "FreeGas" ||
         process.name == "SABScatter";
}

// A species is a kind of atom in a phase, with one model of its motion.
struct Species {
  // The values are those of ncrystal_dyninfo_base.
  enum Motion : unsigned { kKernel = 2, kSpectrum = 3, kDebyeSpectrum = 4 };

  unsigned index = 0, atom = 0, motion = 0;
  double fraction = 0, temperature = 0;
  Element element;

  bool has_table() const { return motion >= kKernel && motion <= kDebyeSpectrum; }
};

// Reads one phase that has no phases of its own.
class PhaseReader {
 public:
  // A cross-section of one barn for each of the phase's atoms gives the material `per_barn`, in 1/m.
  PhaseReader(ncrystal_info_t info, unsigned vdoslux, double per_barn, Constituents& found)
      : info_(info), vdoslux_(vdoslux), per_barn_(per_barn), found_(found) {
    for (unsigned i = 0; i < ncrystal_info_ndyninfo(info); ++i) {
      Species& one = species_.emplace_back(Species{.index = i});
      ncrystal_dyninfo_base(info, i, &one.fraction, &one.atom, &one.temperature, &one.motion);
      one.element = element_of(info, one.atom);
    }
    std::ranges::copy_if(species_, std::back_inserter(without_table_), &Species::has_table);
  }

  // Returns false if the process does not follow from the phase's data.
  bool add(const Process& process) {
    const double per_barn = per_barn_ * process.scale;
    if (is_bragg(process)) return add_lines(per_barn);
    if (process.name == "ElIncScatter") return add_elastic(process.number("sigma_lowE_limit"), per_barn);
    if (process.name == "SABScatter") return add_table(process, per_barn);
    if (process.name != "FreeGas") return false;
    found_.gases.push_back({per_barn * process.number("sigma_free"),
                            process.number("atom_mass") / kNeutronMass,
                            speed_at(process.number("temperature") * kEvPerKelvin), 0});
    return true;
  }

 private:
  bool add_lines(double per_barn) {
    unsigned space_group = 0, atoms = 0;
    double unused = 0, volume = 0;
    if (ncrystal_info_getstructure(info_, &space_group, &unused, &unused, &unused, &unused, &unused, &unused,
                                   &volume, &atoms) == 0)
      return false;
    const int families = ncrystal_info_nhkl(info_);
    for (int i = 0; i < families; ++i) {
      int index = 0, multiplicity = 0;
      double spacing = 0, f_squared = 0;
      ncrystal_info_gethkl(info_, i, &index, &index, &index, &multiplicity, &spacing, &f_squared);
      found_.lines.push_back({2 * kernel::kPi / spacing, static_cast<double>(multiplicity),
                              f_squared * per_barn / (100 * volume * atoms)});
    }
    return true;
  }

  struct BoundAtom {
    double fraction, displacement;
    Element element;
  };

  // A crystal lists its atoms' displacements. Those of an amorphous solid follow from their spectra.
  std::vector<BoundAtom> bound_atoms() const {
    std::vector<BoundAtom> atoms;
    double in_cell = 0;
    for (unsigned i = 0; i < ncrystal_info_natominfo(info_); ++i) {
      unsigned atom = 0, count = 0;
      double debye_temperature = 0, displacement = 0;
      ncrystal_info_getatominfo(info_, i, &atom, &count, &debye_temperature, &displacement);
      atoms.push_back({static_cast<double>(count), displacement, element_of(info_, atom)});
      in_cell += count;
    }
    for (BoundAtom& atom : atoms) atom.fraction /= in_cell;
    if (!atoms.empty()) return atoms;
    for (const Species& one : species_) {
      if (one.motion == Species::kSpectrum || one.motion == Species::kDebyeSpectrum)
        atoms.push_back({one.fraction, displacement_of(one), one.element});
    }
    return atoms;
  }

  double displacement_of(const Species& one) const {
    if (one.motion == Species::kDebyeSpectrum) {
      double debye_temperature = 0;
      ncrystal_dyninfo_extract_vdosdebye(info_, one.index, &debye_temperature);
      return ncrystal_debyetemp2msd(debye_temperature, one.temperature, one.element.mass);
    }
    double lowest = 0, highest = 0, displacement = 0, unused = 0;
    unsigned points = 0;
    const double* density = nullptr;
    ncrystal_dyninfo_extract_vdos(info_, one.index, &lowest, &highest, &points, &density);
    ncrystal_vdoseval(lowest, highest, points, density, one.temperature, one.element.mass, &displacement,
                      &unused, &unused, &unused, &unused);
    return displacement;
  }

  // Without a lattice, NCrystal treats the coherent cross-section as incoherent too, and either part may be
  // switched off. The process's cross-section at long wavelengths tells which it has.
  bool add_elastic(double barns, double per_barn) {
    const std::vector<BoundAtom> atoms = bound_atoms();
    for (const std::array<double, 2> has : {std::array{1.0, 0.0}, {1.0, 1.0}, {0.0, 1.0}}) {
      const auto barns_of = [&](const BoundAtom& atom) {
        return atom.fraction * (has[0] * atom.element.sigma_inc + has[1] * atom.element.sigma_coh());
      };
      double sum = 0;
      for (const BoundAtom& atom : atoms) sum += barns_of(atom);
      if (std::abs(sum - barns) > 1e-6 * barns) continue;
      for (const BoundAtom& atom : atoms) {
        if (barns_of(atom) > 0) found_.elastic.push_back({per_barn * barns_of(atom), atom.displacement});
      }
      return true;
    }
    return false;
  }

  // Beyond the table's highest energy, NCrystal continues it with a free gas.
  bool add_table(const Process& process, double per_barn) {
    const auto one = std::ranges::find_if(without_table_, [&](const Species& candidate) {
      // NCrystal 3 rounds the mass to 0.001 u for a Debye spectrum.
      return std::abs(candidate.element.mass - process.number("M")) < 6e-4;
    });
    if (one == without_table_.end()) return false;
    double suggested_energy = 0;
    unsigned energies = 0, columns = 0, rows = 0;
    const double *energy_grid = nullptr, *alphas = nullptr, *betas = nullptr, *values = nullptr;
    ncrystal_dyninfo_extract_scatknl(info_, one->index, vdoslux_, &suggested_energy, &energies, &columns,
                                     &rows, &energy_grid, &alphas, &betas, &values);
    if (columns != process.number("nalpha") || rows != process.number("nbeta")) return false;
    const SabData data{{alphas, columns},
                       {betas, rows},
                       {values, std::size_t{columns} * rows},
                       speed_at(one->temperature * kEvPerKelvin),
                       speed_at(process.number("Emax"))};
    per_barn *= process.details.value("scale_factor", 1.0);
    found_.tables.push_back({per_barn * process.number("sigma_bound"), SabIntegral(data)});
    found_.gases.push_back({per_barn * process.number("sigma_free"), process.number("M") / kNeutronMass,
                            data.thermal_speed, data.highest_speed});
    without_table_.erase(one);
    return true;
  }

  ncrystal_info_t info_;
  unsigned vdoslux_;
  double per_barn_;
  Constituents& found_;
  std::vector<Species> species_, without_table_;  // The second list has those whose table is yet to be read.
};

bool add_phases(const Session& session, const std::string& configuration, ncrystal_info_t info,
                double per_barn, Constituents& found) {
  const std::vector<Process> processes = list_processes(session, configuration);
  // Small-angle scattering belongs to the mixture, and to none of its phases.
  if (!std::ranges::all_of(processes, is_known)) return false;
  const int phases = ncrystal_info_nphases(info);
  if (phases == 0) {
    PhaseReader reader(info, ncrystal_decodecfg_vdoslux(configuration.c_str()), per_barn, found);
    return std::ranges::all_of(processes, [&](const Process& process) { return reader.add(process); });
  }
  for (int i = 0; i < phases; ++i) {
    double volume_share = 0;
    const Owned phase(ncrystal_info_getphase(info, i, &volume_share));
    if (!add_phases(session, fmt::format("{};phasechoice={}", configuration, i), phase.get(),
                    per_barn * volume_share * ncrystal_info_getnumberdensity(phase.get()) /
                        ncrystal_info_getnumberdensity(info),
                    found))
      return false;
  }
  return true;
}

}  // namespace

std::optional<Constituents> read_constituents(const Session& session) {
  const Owned info = session.create(ncrystal_create_info);
  Constituents found;
  try {
    const bool is_whole = add_phases(session, session.configuration(), info.get(),
                                     100 * ncrystal_info_getnumberdensity(info.get()), found);
    session.refuse_on_error();
    if (is_whole) return found;
  } catch (const nlohmann::json::exception&) {
    // This version of NCrystal describes its processes in another way, so it must do the scattering itself.
  }
  return std::nullopt;
}

}  // namespace psim::ncrystal
