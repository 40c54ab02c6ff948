#include "lib/formats/comp/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "lib/components/compiled/c_text.hpp"
#include "lib/components/compiled/type.hpp"
#include "lib/components/volumes/family.hpp"
#include "lib/formats/comp/particle_choice.hpp"
#include "lib/formats/comp/reader.hpp"

namespace psim {
namespace {

namespace fs = std::filesystem;
using compiled::Definition;

// McStas's wrappers of MCPL and NCrystal need the versions that it came with, and psim has the libraries
// built in. Progress_bar changes no ray.
bool stays_built_in(const std::string& type) {
  return type.starts_with("MCPL_") || type == "NCrystal_sample" || type == "Progress_bar";
}

class TypeFinder {
 public:
  TypeFinder(Instrument& instrument, const TypeSearch& search)
      : instrument_(instrument), search_(search), files_(instrument, search.folders) {}

  std::vector<std::string> add_types() {
    for (const std::string& name : search_.use_comp) {
      if (name != "all" && !path_in_mcstas(name) && !files_.find_nearby(name + ".comp", home()))
        throw InputError(fmt::format("--use-comp {0}: there is no {0}.comp. {1}{2}", name, remedy(),
                                     catalogue_of(instrument_).nearest_hint(name)));
    }
    if (!search_.use_comp.empty() && component_folders(instrument_.particle).empty())
      throw InputError(fmt::format("--use-comp: {}", remedy()));
    for (ComponentSpec& spec : instrument_.components) {
      // McStas has this twin only because its MCPL_output cannot run on every GPU.
      if (spec.type == "MCPL_output_noacc" && !files_.find_nearby(spec.type + ".comp", spec.type_where))
        spec.type = "MCPL_output";
      take_if_from_file(spec.type, spec.type_where, false);
    }
    take_whole_union();
    if (chosen_.empty()) return {};
    auto catalogue = std::make_shared<Catalogue>(catalogue_of(instrument_));
    std::vector<std::string> paths;
    for (const std::string& name : chosen_) {
      compiled::Code extends;
      for (const ComponentSpec& spec : instrument_.components) {
        if (spec.type == name && spec.extend) extends.push_back(*spec.extend);
      }
      compiled::add_type(*catalogue, definitions_.at(name), extends);
      paths.push_back(definitions_.at(name).where.file);
    }
    instrument_.catalogue = catalogue;
    // McStas's own ESS_butterfly takes the duration from the compiler's flag.
    for (ComponentSpec& spec : instrument_.components) {
      if (spec.type != "ESS_butterfly" || std::ranges::count(chosen_, spec.type) == 0) continue;
      std::erase_if(spec.parameters, [](const NamedSetting& given) {
        return given.value.source.text == "ESS_SOURCE_DURATION" && given.name == "pulse_duration";
      });
    }
    return paths;
  }

 private:
  Location home() const { return {instrument_.sources.at(0).path}; }

  std::string remedy() const {
    const ParticleNames names = names_of(instrument_.particle);
    return fmt::format("Set {} to the folder that `{} --showcfg=resourcedir` prints.", names.variable,
                       names.runner);
  }

  std::optional<std::string> path_in_mcstas(const std::string& name) const {
    return mcstas::find_in(component_folders(instrument_.particle), name + ".comp");
  }

  bool is_asked_for(const std::string& name) const {
    return std::ranges::count(search_.use_comp, name) > 0 ||
           (std::ranges::count(search_.use_comp, "all") > 0 && !stays_built_in(name));
  }

  // Union's types share McStas's data structures, so one from a file needs McStas's own for all the others.
  void take_whole_union() {
    const auto from_file = std::ranges::find_if(chosen_, volumes::is_union_type);
    const auto is_master = [](const ComponentSpec& spec) { return spec.type.starts_with("Union_master"); };
    if (from_file == chosen_.end() || std::ranges::none_of(instrument_.components, is_master)) return;
    const std::string cause = *from_file;
    if (!is_asked_for(cause)) {
      warn(home(),
           fmt::format(
               "{} comes from a .comp file, so McStas's own Union runs in place of psim's, on the CPU.",
               cause));
    }
    for (const ComponentSpec& spec : instrument_.components) {
      if (!volumes::is_union_type(spec.type)) continue;
      take_if_from_file(spec.type, spec.type_where, true);
      if (std::ranges::count(chosen_, spec.type) == 0 &&
          catalogue_of(instrument_).find(spec.type) != nullptr) {
        throw InputError(spec.type_where,
                         fmt::format("{} needs McStas's own Union, but there is no {}.comp. {}", cause,
                                     spec.type, remedy()));
      }
    }
  }

  void take_if_from_file(const std::string& name, const Location& where, bool is_needed) {
    if (std::ranges::count(chosen_, name) > 0 || (!is_needed && !seen_.insert(name).second) ||
        name.find('/') != std::string::npos)
      return;
    std::optional<std::string> path = files_.find_nearby(name + ".comp", where);
    if (!path && (is_needed || is_asked_for(name) || catalogue_of(instrument_).find(name) == nullptr))
      path = path_in_mcstas(name);
    if (!path) return;
    if (search_.scripts_only)
      throw InputError(
          where, fmt::format("'{}' comes from {}, which needs a C compiler. Leave out --scripts-only.", name,
                             *path));
    chosen_.push_back(name);
    const Definition& type = load(name, *path, where);
    // A type that reaches into another's variables needs that one's own code too.
    for (const compiled::Code* code :
         {&type.share, &type.initialize, &type.trace, &type.save, &type.finally}) {
      const compiled::Words words = compiled::words_of(compiled::with_line_marks(*code));
      for (std::size_t i = 0; i + 2 < words.size(); ++i) {
        const auto is_of_it = [&](const ComponentSpec& spec) { return spec.type == words[i + 2].text; };
        if (words[i].text == "COMP_GETPAR3" && std::ranges::any_of(instrument_.components, is_of_it))
          take_if_from_file(words[i + 2].text, where, true);
      }
    }
  }

  const Definition& load(const std::string& name, const std::string& path, const Location& where) {
    if (const auto known = definitions_.find(name); known != definitions_.end()) return known->second;
    if (!being_read_.insert(name).second)
      throw InputError(
          where, fmt::format("'{}' inherits from itself. Give one of the two types another name.", name));
    const auto find_parent = [&](const std::string& parent, const Location& named_at) -> const Definition& {
      std::optional<std::string> found = files_.find_nearby(parent + ".comp", named_at);
      if (!found) found = path_in_mcstas(parent);
      if (!found)
        throw InputError(named_at, fmt::format("there is no {}.comp to inherit from. {}", parent, remedy()));
      return load(parent, *found, named_at);
    };
    files_.count_inclusion(where);
    Definition type = mcstas::read_component_definition(files_.load(path, where), files_, find_parent);
    if (type.name != name)
      throw InputError(type.where, fmt::format("this file defines '{}'. Call the type '{}', as the file is.",
                                               type.name, name));
    type.particle = instrument_.particle;
    return definitions_[name] = std::move(type);
  }

  Instrument& instrument_;
  const TypeSearch& search_;
  mcstas::SourceFiles files_;
  std::map<std::string, Definition> definitions_;
  std::vector<std::string> chosen_;
  std::set<std::string> seen_, being_read_;
};

}  // namespace

std::vector<std::string> add_comp_types(Instrument& instrument, const TypeSearch& search) {
  choose_particle(instrument, search);
  instrument.may_be_compiled = !search.scripts_only;
  return TypeFinder(instrument, search).add_types();
}

std::vector<std::string> comp_type_names(const TypeSearch& search) {
  std::vector<std::string> folders = component_folders(search.particle.value_or(Particle::kNeutron));
  folders.insert(folders.end(), search.folders.begin(), search.folders.end());
  folders.emplace_back(".");
  std::set<std::string> names;
  for (const std::string& folder : folders) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      if (entry.path().extension() == ".comp") names.insert(entry.path().stem());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace psim
