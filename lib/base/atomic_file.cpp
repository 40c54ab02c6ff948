#include "lib/base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/base/read_file.hpp"

namespace psim {

// Random, since process numbers repeat across the nodes that share a folder.
std::string temporary_path_beside(const std::string& path) {
  constexpr std::size_t kLongestStem = 200;  // file names end at 255 bytes
  const std::size_t name_start = path.rfind('/') + 1;
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.tmp", path.substr(0, name_start + kLongestStem), random(), random());
}

bool is_named_after(const std::string& path, const std::string& name) {
  const std::filesystem::path example = temporary_path_beside(path);
  const std::string stem = example.stem().stem().string() + '.';
  const std::size_t digits_end = example.stem().string().size();
  return name.starts_with(stem) && name.find_first_not_of("0123456789abcdef", stem.size()) == digits_end &&
         name.rfind('.') == digits_end;
}

void remove_temporaries_beside(const std::string& path) {
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator("." / std::filesystem::path(path).parent_path(), ignored)) {
    if (entry.path().extension() == ".tmp" && is_named_after(path, entry.path().filename()))
      std::filesystem::remove(entry.path(), ignored);
  }
}

void throw_write_error(const std::string& path) {
  const char* reason = std::strerror(errno);
  throw RunError({path}, fmt::format("cannot write this file: {}", reason));
}

bool name_is_taken(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0;
}

void require_writable(const std::string& path, bool force) {
  if (path.empty()) throw InputError("the output's name is empty; give one with -o");
  if (const std::string_view kind = kind_of_special_file(path); !kind.empty())
    throw InputError({path}, fmt::format("this is {}; give the name of a file with -o", kind));
  if (!force && name_is_taken(path)) {
    throw InputError({path}, "this file exists; replace it with --force, or give another name with -o");
  }
  try {
    if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) throw_write_error(path);
    const AtomicFile trial(path);
  } catch (const RunError& error) {
    throw InputError(fmt::format("{}; give another path with -o", error.what()));
  }
}

AtomicFile::AtomicFile(std::string final_path)
    : final_path_(std::move(final_path)),
      temporary_path_(temporary_path_beside(final_path_)),
      descriptor_(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_write_error(final_path_);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  unlink(temporary_path_.c_str());
}

void AtomicFile::commit(bool replace) {
  if (fsync(descriptor_) != 0) throw_write_error(final_path_);
  if (!replace) {
    // Unlike rename, link refuses a name that is taken. Some file systems have no links, though.
    if (link(temporary_path_.c_str(), final_path_.c_str()) == 0) {
      unlink(temporary_path_.c_str());
      return;
    }
    if (access(final_path_.c_str(), F_OK) == 0) {
      throw RunError({final_path_}, "another program has made this file meanwhile; it is left as it is");
    }
  }
  if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0) throw_write_error(final_path_);
}

void write_whole_file(const std::string& path, const std::string& text, bool replace) {
  AtomicFile file(path);
  if (!(std::ofstream(file.temporary_path(), std::ios::binary) << text << std::flush))
    throw_write_error(path);
  file.commit(replace);
}

}  // namespace psim
