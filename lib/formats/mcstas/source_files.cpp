#include "lib/formats/mcstas/source_files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "lib/base/paths.hpp"
#include "lib/base/read_file.hpp"
#include "lib/base/utf8.hpp"

namespace psim::mcstas {
namespace {

using Path = std::filesystem::path;

constexpr int kMostIncludes = 1000;

}  // namespace

std::optional<std::string> find_in(const std::vector<std::string>& folders, const std::string& name) {
  for (const std::string& folder : folders) {
    const Path path = folder == "." ? Path(name) : Path(folder) / name;
    std::error_code absent;
    if (std::filesystem::is_regular_file(path, absent)) return path;
  }
  return std::nullopt;
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  return std::filesystem::equivalent(a, b, absent);
}

script::Source SourceFiles::add(const std::string& path, const std::string& bytes) {
  bytes_ += bytes.size();
  if (!has_loaded(path)) instrument_.sources.push_back({path, "text/plain", bytes});
  texts_[path] = as_source_text(bytes, path);
  return {text_of(path), {path, 1}};
}

void SourceFiles::count_inclusion(const Location& where) {
  if (++inclusions_ > kMostIncludes)
    throw InputError(where, fmt::format("an instrument may include {} files. Use fewer.", kMostIncludes));
}

script::Source SourceFiles::load(const std::string& path, const Location& included_at) {
  const std::string bytes = read_whole_file(path, "the included file", kMostInstrumentMegabytes);
  if (bytes_ + bytes.size() > kMostInstrumentMegabytes * kMegabyte) {
    throw InputError(included_at,
                     fmt::format("an instrument, with all that it includes, may have {} MB. Include less.",
                                 kMostInstrumentMegabytes));
  }
  return add(path, bytes);
}

bool SourceFiles::has_loaded(const std::string& path) const {
  return std::ranges::any_of(instrument_.sources,
                             [&](const SourceFile& source) { return is_same_file(source.path, path); });
}

std::vector<std::string> SourceFiles::nearby_folders(const Location& named_at) const {
  const std::string home = folder_of(instrument_.sources.at(0).path);
  std::vector<std::string> folders = {folder_of(named_at.file)};
  if (home != folders[0]) folders.push_back(home);
  for (const std::string& folder : instrument_.data_folders) folders.push_back(Path(home) / folder);
  folders.insert(folders.end(), further_folders_.begin(), further_folders_.end());
  return folders;
}

std::optional<std::string> SourceFiles::find_nearby(const std::string& name, const Location& named_at) const {
  return find_in(nearby_folders(named_at), name);
}

std::optional<std::string> SourceFiles::find_library(const std::string& name,
                                                     const Location& named_at) const {
  std::vector<std::string> folders = nearby_folders(named_at);
  if (const Path resources = resources_of(instrument_.particle); !resources.empty()) {
    for (const char* below : {"share", "", "contrib", "sasmodels", "union"})
      folders.push_back(resources / below);
  }
  return find_in(folders, name);
}

std::string SourceFiles::find_instrument(const std::string& name, const Location& named_at) const {
  std::vector<std::string> folders = nearby_folders(named_at);
  // McStas's examples name each other from the top of their tree.
  const Path home = std::filesystem::absolute(folders[0]).lexically_normal();
  for (Path above = home; above.has_relative_path(); above = above.parent_path()) {
    if (above.filename() == "examples") folders.push_back(above);
  }
  if (const Path resources = resources_of(instrument_.particle); !resources.empty())
    folders.push_back(resources / "examples");
  if (const auto path = find_in(folders, name)) return *path;
  if (const std::string_view kind = kind_of_special_file(Path(folders[0]) / name); !kind.empty())
    throw InputError(named_at, fmt::format("%include \"{}\": this is {}. Name a file.", name, kind));
  throw InputError(named_at,
                   fmt::format("%include \"{}\": there is no such file in '{}'. Name its folder with "
                               "SEARCH, or set {}.",
                               name, fmt::join(folders, "', '"), names_of(instrument_.particle).variable));
}

}  // namespace psim::mcstas
