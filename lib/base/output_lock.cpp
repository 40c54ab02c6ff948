#include "lib/base/output_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "lib/base/atomic_file.hpp"
#include "lib/base/error.hpp"
#include "lib/base/paths.hpp"
#include "lib/base/stop.hpp"

namespace psim {

OutputLock::OutputLock(std::string path, bool may_replace) : path_(std::move(path)) {
  clean_up_on_signals();
  require_writable(path_, true);
  const std::string lock_path = lock_path_beside(path_);
  while (!try_to_lock(lock_path)) close(descriptor_);
  name_.emplace(lock_path);
  try {
    if (!may_replace) require_writable(path_, false);
  } catch (const InputError&) {
    release();
    throw;
  }
}

OutputLock::~OutputLock() { release(); }

// The file is deleted before it is unlocked, so that it is never deleted from under the next holder.
void OutputLock::release() {
  name_.reset();
  close(descriptor_);
}

// Returns false if the last holder deleted the file after it was opened here.
bool OutputLock::try_to_lock(const std::string& lock_path) {
  descriptor_ = open(lock_path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const char* reason = std::strerror(errno);
    throw InputError({lock_path},
                     fmt::format("cannot lock the output with this file: {}. Delete it if no psim "
                                 "is running, or give another name with -o.",
                                 reason));
  }
  fchmod(descriptor_, 0666);  // Another user can then take over from a killed job.
  // Cluster file systems pass fcntl's locks between nodes; some keep those of flock(2) to one node.
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  whole_file.l_whence = SEEK_SET;
  is_held_ = fcntl(descriptor_, F_OFD_SETLK, &whole_file) == 0;
  if (!is_held_ && (errno == EAGAIN || errno == EACCES)) {
    close(descriptor_);
    throw InputError({path_},
                     "another psim is writing this file. Wait for it, or give another name with -o.");
  }
  if (!is_held_) return errno != ESTALE;
  struct stat opened = {}, named = {};
  return fstat(descriptor_, &opened) == 0 && stat(lock_path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

void OutputLock::remove_stale_temporaries(const std::vector<std::string>& names) const {
  if (!is_held_) return;  // The files may belong to a running job.
  for (const std::string& name : names) {
    if (is_named_after(path_, name, ".tmp")) unlink(path_beside(path_, name).c_str());
  }
}

std::unique_ptr<OutputLock> lock_output(const std::string& path, bool may_replace) {
  auto lock = std::make_unique<OutputLock>(path, may_replace);
  lock->remove_stale_temporaries(temporary_names_in(folder_of(link_target(path))));
  return lock;
}

}  // namespace psim
