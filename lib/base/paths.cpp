#include "lib/base/paths.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <random>

namespace psim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRandomDigits = 16;

// A file name has at most 255 bytes, so a long one is cut to leave room for an ending.
std::string stem_for_endings(const std::string& path) {
  constexpr std::size_t kLongestStem = 200;
  const std::string target = link_target(path);
  return target.substr(0, target.rfind('/') + 1 + kLongestStem);
}

}  // namespace

bool name_is_taken(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

std::string link_target(const std::string& path) {
  constexpr int kMostLinks = 40;  // Linux takes a longer chain of links for a loop.
  fs::path target = path;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code is_no_link;
    const fs::path next = fs::read_symlink(target, is_no_link);
    if (is_no_link) break;
    target = target.parent_path() / next;
  }
  return target;
}

std::string real_path(const std::string& path) {
  std::error_code unreachable;
  const fs::path absolute = fs::current_path() / link_target(path);
  const fs::path real = fs::weakly_canonical(absolute, unreachable);
  return unreachable ? absolute.lexically_normal() : real;
}

bool lies_within(const std::string& path, const std::string& folder) {
  const fs::path way = fs::path(real_path(path)).lexically_relative(real_path(folder));
  return *way.begin() != "..";
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string path_beside(const std::string& output_path, const std::string& name) {
  const std::string target = link_target(output_path);
  return target.substr(0, target.rfind('/') + 1) + name.substr(name.rfind('/') + 1);
}

std::string lock_path_beside(const std::string& path) { return stem_for_endings(path) + ".psim-lock"; }

// The name is random, since process numbers repeat across the nodes that share a folder.
std::string temporary_path_beside(const std::string& path) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.tmp", stem_for_endings(path), random(), random());
}

bool is_named_after(const std::string& path, const std::string& name, const std::string& ending) {
  const std::string stem = fs::path(stem_for_endings(path)).filename().string() + '.';
  const std::size_t digits_end = stem.size() + kRandomDigits;
  return name.starts_with(stem) && name.find('/') == std::string::npos &&
         name.find_first_not_of("0123456789abcdef", stem.size()) == digits_end &&
         (name.substr(digits_end) + '.').starts_with(ending + '.');
}

std::vector<std::string> temporary_names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (name.find(".tmp") != std::string::npos) names.push_back(name);
  }
  return names;
}

}  // namespace psim
