#include "lib/base/sidecar_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/base/paths.hpp"

namespace psim {

SidecarFile::SidecarFile(std::string output_path)
    : output_path_(std::move(output_path)),
      path_(temporary_path_beside(output_path_)),
      temporary_(path_),
      descriptor_(create_temporary(path_, output_path_)) {}

SidecarFile::SidecarFile(std::string output_path, const std::string& name, std::uint64_t length,
                         bool to_continue)
    : output_path_(std::move(output_path)),
      path_(path_beside(output_path_, name)),
      descriptor_(open(path_.c_str(), (to_continue ? O_RDWR : O_RDONLY) | O_NONBLOCK | O_CLOEXEC)) {
  const char* problem = descriptor_ < 0                                          ? std::strerror(errno)
                        : std::cmp_less(lseek(descriptor_, 0, SEEK_END), length) ? "it is cut short"
                                                                                 : nullptr;
  if (problem == nullptr) return;
  close(descriptor_);
  throw InputError({output_path_},
                   fmt::format("this checkpoint needs '{}', which must stay beside it: {}.", path_, problem));
}

SidecarFile::~SidecarFile() { close(descriptor_); }

void SidecarFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0) throw_write_error(output_path_);
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void SidecarFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done <= 0) throw RunError({output_path_}, "cannot read back what was kept beside this file.");
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void SidecarFile::unlink_name() { temporary_.reset(); }

std::string SidecarFile::keep(const std::string& ending) {
  if (fsync(descriptor_) != 0) throw_write_error(output_path_);
  if (temporary_) {
    const std::string kept_path = path_.substr(0, path_.rfind('.')) + ending;
    if (std::rename(path_.c_str(), kept_path.c_str()) != 0) throw_write_error(output_path_);
    path_ = kept_path;
    temporary_.reset();
  }
  return path_.substr(path_.rfind('/') + 1);
}

}  // namespace psim
