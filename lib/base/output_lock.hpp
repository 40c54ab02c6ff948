#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/temporary_name.hpp"

namespace psim {

// An OutputLock keeps every other psim from writing an output. The operating system holds the lock, on an
// empty file beside the output, so it ends with the process. A file system without locks stops no command.
class OutputLock {
 public:
  // Throws an InputError if the path cannot be written, if another psim is writing it, or if it exists and
  // `may_replace` is false.
  OutputLock(std::string path, bool may_replace);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

  // Deletes this output's temporary files that killed commands have left. `names` is from
  // temporary_names_in().
  void remove_stale_temporaries(const std::vector<std::string>& names) const;

 private:
  bool try_to_lock(const std::string& lock_path);
  void release();

  std::string path_;
  int descriptor_ = -1;
  bool is_held_ = false;
  std::optional<TemporaryName> name_;
};

// Locks the output of a command that writes it once, and removes its leftovers.
std::unique_ptr<OutputLock> lock_output(const std::string& path, bool may_replace);

}  // namespace psim
