#include "lib/cli/shipped.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "lib/base/error.hpp"
#include "lib/base/paths.hpp"

namespace psim {
namespace {

// Explains why the collection has no member of that name.
std::string absence_from(const Collection& collection, const std::string& name) {
  const std::vector<std::string> names = shipped_names(collection);
  if (names.empty()) {
    return fmt::format("psim's {}s are missing from {}. Install psim whole, not the program alone.",
                       collection.member, shipped_path(collection.folder));
  }
  return fmt::format("psim has no {0} '{1}'. Its {0}s are: {2}.{3}", collection.member, name,
                     fmt::join(names, ", "), did_you_mean(name, names));
}

bool is_shipped(const Collection& collection, const std::string& name) {
  const std::vector<std::string> names = shipped_names(collection);
  return std::ranges::binary_search(names, name);
}

}  // namespace

std::string shipped_path(std::string_view name) {
  namespace fs = std::filesystem;
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  std::error_code ignored;
  const fs::path prefix = fs::is_directory(home / "share/psim", ignored) ? home : home.parent_path();
  const fs::path path = prefix / "share/psim" / name;
  return fs::exists(path, ignored) ? fs::canonical(path) : path;
}

std::vector<std::string> shipped_names(const Collection& collection) {
  std::vector<std::string> names;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(shipped_path(collection.folder), no_folder)) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

void require_shipped(const Collection& collection) {
  if (shipped_names(collection).empty()) throw InputError(absence_from(collection, ""));
}

std::string shipped_file(const Collection& collection, const std::string& name) {
  if (!is_shipped(collection, name)) throw InputError(absence_from(collection, name));
  return fmt::format("{}/{}.toml", shipped_path(collection.folder), name);
}

std::string find_named_file(const Collection& collection, const std::string& operand) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (operand.empty() || operand.find('=') != std::string::npos) return operand;
  if (operand.find_first_of("./") != std::string::npos) {
    const std::string name = fs::path(operand).stem();
    if (name_is_taken(operand) || !operand.ends_with(".toml") || !is_shipped(collection, name))
      return operand;
    throw InputError({operand},
                     fmt::format("there is no such file. For psim's own {}, give just its name, {}.",
                                 collection.member, name));
  }
  for (const char* ending : {"", ".toml", ".instr"}) {
    std::string path = operand + ending;
    if (name_is_taken(path) && !fs::is_directory(path, ignored)) return path;
  }
  if (is_shipped(collection, operand)) return shipped_file(collection, operand);
  throw InputError({operand}, "there is no such file here, and " + absence_from(collection, operand));
}

}  // namespace psim
