#include "lib/base/cache.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/base/sha256.hpp"

namespace psim {
namespace {

std::string path_of(const std::string& key, const std::string& ending, const std::string& folder) {
  return fmt::format("{}/{}{}", folder, sha256(key), ending);
}

// An entry is the checksum of its contents, and then those.
std::string read_entry(const std::string& path) {
  constexpr std::size_t kChecksumLength = 64;
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  if (entry.size() <= kChecksumLength) return "";
  std::string bytes = entry.substr(kChecksumLength);
  return entry.starts_with(sha256(bytes)) ? bytes : "";
}

void write_entry(const std::string& path, const std::string& bytes) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  AtomicFile file(path);
  if (!(std::ofstream(file.temporary_path(), std::ios::binary) << sha256(bytes) << bytes << std::flush))
    throw_write_error(path);
  file.commit();
}

}  // namespace

std::string cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"PSIM_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/psim"}, {"HOME", "/.cache/psim"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      return std::string(value) + below;
  }
  return ".psim-cache";
}

std::string recall(const std::string& key, const std::string& ending, const std::string& folder) {
  return read_entry(path_of(key, ending, folder));
}

void remember(const std::string& key, const std::string& ending, const std::string& bytes,
              const std::string& folder) {
  write_entry(path_of(key, ending, folder), bytes);
}

std::string cached(const std::string& key, const std::string& ending,
                   const std::function<std::string()>& make, const std::string& folder) {
  std::string bytes = recall(key, ending, folder);
  if (!bytes.empty()) return bytes;
  bytes = make();
  try {
    remember(key, ending, bytes, folder);
  } catch (const std::runtime_error& error) {
    warn({}, fmt::format("the kernel cannot be cached; set PSIM_CACHE_DIR to a folder that you can write. {}",
                         error.what()));
  }
  return bytes;
}

}  // namespace psim
