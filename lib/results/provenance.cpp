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

// Returns the notes in UTF-8, as a result file holds them.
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

// A name stands for the same file with or without these endings.
std::string_view without_mcpl_endings(std::string_view name) {
  for (const std::string_view ending : {".gz", ".mcpl"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return name;
}

// Returns whether a search for that name may have found the path.
bool may_be_found_as(std::string_view path, std::string_view name) {
  return fmt::format("/{}", without_mcpl_endings(path))
      .ends_with(fmt::format("/{}", without_mcpl_endings(name)));
}

// The results of psim 0.1 do not say what a file was used for, which leaves its name. Machines keep one file
// in different folders, but another point of a sweep may also read another file of the same name.
bool match_by_name(const DataFileNote& old, const DataFileNote& other, Points points) {
  if (!old.uses.empty()) return false;
  if (points != Points::kAny) return may_be_found_as(old.path, base_name(other.path));
  return std::ranges::any_of(other.uses,
                             [&](const DataUse& use) { return may_be_found_as(old.path, use.value); });
}

// Returns whether the instrument spells out the file's name, which then stands for one file at all points.
bool is_named_in(const std::vector<SourceFile>& sources, const DataFileNote& note) {
  const std::string_view name = without_mcpl_endings(base_name(note.path));
  return std::ranges::any_of(sources, [&](const SourceFile& source) {
    return source.text.find(fmt::format("\"{}", name)) != std::string::npos ||
           source.text.find(fmt::format("'{}", name)) != std::string::npos;
  });
}

bool has_changed(const DataNotes& before, const DataFileNote& note, Points points) {
  bool has_match = false, match_agrees = false;
  for (const DataFileNote& other : before) {
    const bool agrees = other.sha256 == note.sha256;
    const auto is_its_use = [&](const DataUse& use) { return other.uses.contains(use); };
    if (!agrees && (other.path == note.path || std::ranges::any_of(note.uses, is_its_use))) return true;
    if (!match_by_name(other, note, points) && !match_by_name(note, other, points)) continue;
    has_match = true;
    match_agrees = match_agrees || agrees;
  }
  return has_match && !match_agrees;
}

bool has_contents_of(const DataNotes& notes, const DataFileNote& note) {
  return std::ranges::count(notes, note.sha256, &DataFileNote::sha256) > 0;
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
  if (lacks_uses) {  // psim 0.1 did not record the library's files.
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

// A result lists all its corrections, so one that only the newer result lists was made in between.
std::string difference_in_release(const RunResult& a, const RunResult& b) {
  if (a.model_revision == b.model_revision) return "";
  const RunResult &older = a.model_revision < b.model_revision ? a : b, &newer = &older == &a ? b : a;
  std::vector<std::string> models;
  std::ranges::set_difference(newer.corrections, older.corrections, std::back_inserter(models));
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
    if (const auto known = std::ranges::find_if(notes, is_it); known != notes.end()) {
      known->uses.insert(note.uses.begin(), note.uses.end());
    } else {
      notes.push_back(note);
    }
  }
}

}  // namespace psim
