#include "lib/results/provenance.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "lib/base/utf8.hpp"

namespace psim {
namespace {

using DataNotes = std::vector<DataFileNote>;

// As a result file holds them, in UTF-8.
DataNotes as_stored(DataNotes notes) {
  for (DataFileNote& note : notes) {
    std::set<DataUse> uses;
    for (const DataUse& use : note.uses)
      uses.insert({as_valid_utf8(use.parameter), as_valid_utf8(use.value)});
    note = {as_valid_utf8(note.path), note.sha256, uses};
  }
  return notes;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// These endings stand for each other, and for none.
std::string_view without_mcpl_endings(std::string_view name) {
  for (const std::string_view ending : {".gz", ".mcpl"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return name;
}

// Whether a search for that name may have found the path.
bool may_be_found_as(std::string_view path, std::string_view name) {
  return fmt::format("/{}", without_mcpl_endings(path))
      .ends_with(fmt::format("/{}", without_mcpl_endings(name)));
}

// The results of psim 0.1 do not say what a file was used for, which leaves its name. Machines keep one file
// in different folders, but another point of a sweep may also read another file of the same name.
bool are_namesakes(const DataFileNote& old, const DataFileNote& other, Points points) {
  if (!old.uses.empty()) return false;
  if (points != Points::kAny) return may_be_found_as(old.path, base_name(other.path));
  return std::any_of(other.uses.begin(), other.uses.end(),
                     [&](const DataUse& use) { return may_be_found_as(old.path, use.value); });
}

// Whether the instrument spells out the file's name, which then stands for one file at all points.
bool is_named_in(const std::vector<SourceFile>& sources, const DataFileNote& note) {
  const std::string_view name = without_mcpl_endings(base_name(note.path));
  return std::any_of(sources.begin(), sources.end(), [&](const SourceFile& source) {
    return source.text.find(fmt::format("\"{}", name)) != std::string::npos ||
           source.text.find(fmt::format("'{}", name)) != std::string::npos;
  });
}

bool has_changed(const DataNotes& before, const DataFileNote& note, Points points) {
  bool has_namesake = false, namesake_agrees = false;
  for (const DataFileNote& other : before) {
    const bool agrees = other.sha256 == note.sha256;
    const auto is_its_use = [&](const DataUse& use) { return other.uses.contains(use); };
    if (!agrees && (other.path == note.path || std::any_of(note.uses.begin(), note.uses.end(), is_its_use)))
      return true;
    if (!are_namesakes(other, note, points) && !are_namesakes(note, other, points)) continue;
    has_namesake = true;
    namesake_agrees = namesake_agrees || agrees;
  }
  return has_namesake && !namesake_agrees;
}

bool has_contents_of(const DataNotes& notes, const DataFileNote& note) {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const DataFileNote& other) { return other.sha256 == note.sha256; });
}

std::string label_of(const DataFileNote& note) {
  return fmt::format("the data file '{}'{}", base_name(note.path),
                     note.uses.empty() ? "" : " for " + note.uses.begin()->parameter);
}

}  // namespace

std::string difference_in_data(const RunResult& a, const RunResult& b, Points points) {
  DataNotes ours = as_stored(a.data_files), theirs = as_stored(b.data_files);
  const bool lacks_uses = a.model_revision == 0 || b.model_revision == 0;
  const auto is_from_library = [](const DataFileNote& note) { return note.path.starts_with(kLibraryPrefix); };
  if (lacks_uses) {  // psim 0.1 did not record those.
    std::erase_if(ours, is_from_library);
    std::erase_if(theirs, is_from_library);
  }
  const bool has_all = points == Points::kOnlyOne || (points == Points::kKnown && lacks_uses);
  for (const DataFileNote& note : theirs) {
    const bool has_one_name = points == Points::kAny && lacks_uses && is_named_in(a.sources, note);
    if (has_changed(ours, note, has_one_name ? Points::kKnown : points) ||
        (has_all && !has_contents_of(ours, note)))
      return "other contents in " + label_of(note);
  }
  for (const DataFileNote& note : ours) {
    if (points == Points::kOnlyOne && !has_contents_of(theirs, note))
      return "other data in place of " + label_of(note);
  }
  return "";
}

// A result lists every correction that it has. One that only the newer lists has been made in between.
std::string difference_in_release(const RunResult& a, const RunResult& b) {
  if (a.model_revision == b.model_revision) return "";
  const RunResult &older = a.model_revision < b.model_revision ? a : b, &newer = &older == &a ? b : a;
  std::vector<std::string> models;
  std::set_difference(newer.corrections.begin(), newer.corrections.end(), older.corrections.begin(),
                      older.corrections.end(), std::back_inserter(models));
  if (older.lost_rays_past_entrance) models.emplace_back("the loss of rays that were past an entrance");
  if (models.empty()) return "";
  return fmt::format(
      "that would mix the rays of two releases of psim, and the later one has corrected {}. CHANGELOG.md has "
      "the details",
      fmt::join(models, "; "));
}

void include_provenance(RunResult& heading, const RunResult& part) {
  heading.model_revision = std::min(heading.model_revision, part.model_revision);
  heading.corrections.insert(part.corrections.begin(), part.corrections.end());
  heading.lost_rays_past_entrance = heading.lost_rays_past_entrance || part.lost_rays_past_entrance;
  DataNotes& notes = heading.data_files;
  for (const DataFileNote& note : part.data_files) {
    const auto is_it = [&](const DataFileNote& other) {
      return other.sha256 == note.sha256 &&
             as_valid_utf8(base_name(other.path)) == as_valid_utf8(base_name(note.path));
    };
    if (const auto known = std::find_if(notes.begin(), notes.end(), is_it); known != notes.end()) {
      known->uses.insert(note.uses.begin(), note.uses.end());
    } else {
      notes.push_back(note);
    }
  }
}

}  // namespace psim
