#include "lib/data/files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <sstream>

#include "lib/base/read_file.hpp"
#include "lib/base/sha256.hpp"
#include "lib/instrument/instrument.hpp"

namespace psim {
namespace {

namespace fs = std::filesystem;

// Lists the files beside where `name` would be in each folder, spelt as `name` would have to be.
std::vector<std::string> neighbours_of(const fs::path& name, const std::vector<std::string>& folders) {
  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator((folder / name).parent_path(), unreadable))
      names.push_back(name.parent_path() / entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Returns zeros if there is no such file.
FileStamp stamp_of(const std::string& path) {
  struct stat status {};
  stat(path.c_str(), &status);
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

}  // namespace

DataFile::DataFile(std::string path) : path_(std::move(path)), text_(read_whole_file(path_, "the data")) {}

DataCache::Entry DataCache::get(const std::string& path, bool with_contents) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 28;  // A sweep may read many files.
  const std::lock_guard lock(mutex_);
  if (bytes_ > kMostBytes) {
    by_real_path_.clear();
    bytes_ = 0;
  }
  Entry& entry = by_real_path_[fs::weakly_canonical(path)];
  if (with_contents && !entry.file) {
    entry.stamp = stamp_of(path);
    entry.file = std::make_shared<const DataFile>(path);
    entry.sha256 = sha256(entry.file->text());
    bytes_ += entry.file->text().size();
  }
  // The file may also change while its checksum is taken.
  for (FileStamp now; !entry.file && (now = stamp_of(path)) != entry.stamp; entry.stamp = now)
    entry.sha256 = sha256_of_file(path);
  return entry;
}

void DataCache::renew(const std::map<std::string, std::string>& texts) {
  const std::lock_guard lock(mutex_);
  // A file's time moves in steps, so one that was written just now may change again and keep its stamp.
  const auto may_have_changed = [](const auto& known) {
    return known.second.stamp != stamp_of(known.first) || known.second.stamp[2] >= std::time(nullptr) - 1;
  };
  std::erase_if(by_real_path_, may_have_changed);
  const std::map<std::string, Entry> earlier = std::exchange(texts_, {});
  for (const auto& [name, text] : texts) {
    const auto same = earlier.find(name);
    const bool is_same = same != earlier.end() && same->second.file->text() == text;
    texts_[name] = is_same ? same->second : Entry{std::make_shared<const DataFile>(name, text), sha256(text)};
  }
}

DataCache::Entry DataCache::text_named(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return texts_.contains(name) ? texts_.at(name) : Entry{};
}

std::string DataFiles::find(const std::string& name) const {
  const bool is_absolute = fs::path(name).is_absolute();
  const std::vector<std::string> folders = is_absolute ? std::vector<std::string>{"/"} : folders_;
  std::string looked, special;
  for (const std::string& folder : folders) {
    const fs::path path = folder == "." ? name : (fs::path(folder) / name).string();
    std::error_code absent;
    if (fs::is_regular_file(path, absent)) return path;
    if (const std::string_view kind = kind_of_special_file(path); !kind.empty() && special.empty())
      special = fmt::format("'{}' is {}. Name a file.", path.string(), kind);
    looked += fmt::format("{}'{}'", looked.empty() ? "" : ", ", folder);
  }
  if (!special.empty()) throw InputError(special);
  const std::string nearest = did_you_mean(name, neighbours_of(name, folders));
  if (is_absolute) throw InputError("there is no such file." + nearest);
  throw InputError(
      fmt::format("there is no such file in {}. Name its folder with --data-path or in PSIM_DATA_PATH.{}",
                  looked, nearest));
}

void DataFiles::add(const std::string& name, const std::string& text) {
  in_memory_[fs::path(name).lexically_normal()] = std::make_shared<const DataFile>(name, text);
}

const DataFile& DataFiles::open(const std::string& name, const DataUse& use) {
  if (const auto found = in_memory_.find(fs::path(name).lexically_normal()); found != in_memory_.end())
    return *found->second;
  if (const DataCache::Entry text = cache_->text_named(name); text.file) {
    note(name, text.sha256, use);
    return *text.file;
  }
  const std::string path = find(name);
  auto& [first_path, entry] = by_real_path_[fs::canonical(path)];
  if (!entry.file) {
    entry = cache_->get(path, true);
    first_path = path;
  }
  note(first_path, entry.sha256, use);
  return *entry.file;
}

std::string DataFiles::locate(const std::string& name, const DataUse& use) {
  std::string path = find(name);
  const DataCache::Entry now = cache_->get(path, false);
  // A builder opens the file again after a pilot run.
  if (located_.try_emplace(path, now).first->second.sha256 != now.sha256)
    throw InputError("another program has just replaced this file. Run again once it has finished.");
  note(path, now.sha256, use);
  return path;
}

void DataFiles::note(const std::string& path, const std::string& sha256, const DataUse& use) {
  auto own = std::ranges::find_if(notes_, [&](const auto& note) { return note.path == path; });
  if (own == notes_.end()) own = notes_.insert(own, {path, sha256});
  if (use.parameter.empty()) return;
  DataUse numbered = use;
  const auto has_it = [&](const DataFileNote& other) {
    return &other != &*own && other.uses.contains(numbered);
  };
  for (int number = 2; std::ranges::any_of(notes_, has_it); ++number)
    numbered.parameter = fmt::format("{}[{}]", use.parameter, number);
  own->uses.insert(numbered);
}

void DataFiles::add_notes(const std::vector<DataFileNote>& notes) {
  for (const DataFileNote& other : notes) {
    for (const DataUse& use : other.uses) note(other.path, other.sha256, use);
  }
}

void DataFiles::require_unchanged() const {
  for (const auto& [path, entry] : located_) {
    // A file that is deleted, or replaced by renaming, stays whole for those who have it open.
    if (stamp_of(path)[0] != entry.stamp[0] || cache_->get(path, false).sha256 == entry.sha256) continue;
    throw RunError({path},
                   "this file was overwritten while the run read it. Put the first one back and add "
                   "--resume, or start afresh.");
  }
}

bool DataFiles::has(const std::string& name) const {
  if (in_memory_.contains(fs::path(name).lexically_normal()) || cache_->text_named(name).file) return true;
  std::error_code absent;
  return std::ranges::any_of(folders_, [&](const std::string& folder) {
    return fs::is_regular_file(fs::path(folder) / name, absent);
  });
}

std::vector<std::string> data_folders(const Instrument& instrument,
                                      const std::vector<std::string>& data_path) {
  std::vector<std::string> folders;
  const auto add = [&](const std::string& folder) {
    if (!folder.empty() && std::ranges::find(folders, folder) == folders.end()) folders.push_back(folder);
  };
  const fs::path home = instrument.sources.empty() ? "" : fs::path(instrument.sources[0].path).parent_path();
  add(home.empty() ? "." : home);
  for (const std::string& folder : data_path) add(folder);
  for (const std::string& folder : instrument.data_folders) add(home / folder);
  std::istringstream list(environment_variable("PSIM_DATA_PATH"));
  for (std::string folder; std::getline(list, folder, ':');) add(folder);
  if (const fs::path resources = resources_of(instrument.particle); !resources.empty())
    add(resources / "data");
  add(".");
  return folders;
}

}  // namespace psim
