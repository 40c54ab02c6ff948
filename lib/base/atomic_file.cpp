#include "lib/base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <utility>

#include "lib/base/error.hpp"
#include "lib/base/output_lock.hpp"
#include "lib/base/read_file.hpp"

namespace psim {
namespace {

// A file system without modes, or a group that the user is not in, is no reason to lose a result.
void copy_access(const std::string& from, int descriptor, mode_t more) {
  struct stat status {};
  if (stat(from.c_str(), &status) != 0) return;
  [[maybe_unused]] const int refused = fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
  fchmod(descriptor, (status.st_mode & ACCESSPERMS) | more);
}

}  // namespace

void throw_write_error(const std::string& path) {
  const char* reason = std::strerror(errno);
  throw RunError({path}, fmt::format("cannot write this file: {}", reason));
}

int create_temporary(const std::string& temporary_path, const std::string& output_path) {
  const int descriptor = open(temporary_path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_write_error(output_path);
  copy_access(output_path, descriptor, S_IRUSR | S_IWUSR);
  return descriptor;
}

void require_writable(const std::string& path, bool force) {
  if (path.empty()) throw InputError("the output's name is empty; give one with -o");
  if (const std::string_view kind = kind_of_special_file(path); !kind.empty())
    throw InputError({path}, fmt::format("this is {}; give the name of a file with -o", kind));
  if (!force && name_is_taken(link_target(path))) {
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
      temporary_(temporary_path_beside(final_path_)),
      descriptor_(create_temporary(temporary_.path(), final_path_)) {}

AtomicFile::~AtomicFile() { close(descriptor_); }

void AtomicFile::commit(bool replace) {
  const std::string target = link_target(final_path_);
  const char* temporary = temporary_.path().c_str();
  copy_access(target, descriptor_, 0);
  if (fsync(descriptor_) != 0) throw_write_error(final_path_);
  if (!replace) {
    // Unlike rename, link refuses a name that is taken. Some file systems have no links, though.
    if (link(temporary, target.c_str()) == 0) {
      unlink(temporary);
      return;
    }
    if (name_is_taken(target)) {
      throw RunError({final_path_}, "another program has made this file meanwhile; it is left as it is");
    }
  }
  if (std::rename(temporary, target.c_str()) != 0) throw_write_error(final_path_);
}

void write_whole_file(const std::string& path, const std::string& text, bool replace) {
  const auto lock = lock_output(path, replace);
  AtomicFile file(path);
  if (!(std::ofstream(file.temporary_path(), std::ios::binary) << text << std::flush))
    throw_write_error(path);
  file.commit(replace);
}

}  // namespace psim
