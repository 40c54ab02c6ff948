#pragma once

#include <string>

#include "lib/base/paths.hpp"
#include "lib/base/temporary_name.hpp"

namespace psim {

// An AtomicFile appears whole or not at all. Write to temporary_path(), close it, then commit. The file is
// written through a symbolic link, and keeps the mode and group of the file that it replaces. Failures are
// RunErrors that name the final path.
class AtomicFile {
 public:
  // Creates an empty file with a unique name beside the final one.
  explicit AtomicFile(std::string final_path);
  ~AtomicFile();  // Removes the temporary file unless it was committed.
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::string& temporary_path() const { return temporary_.path(); }

  // Flushes to disk and renames. Without `replace`, a file at the final path is an error, and stays.
  void commit(bool replace = true);

 private:
  std::string final_path_;
  TemporaryName temporary_;
  int descriptor_;
};

// Writes the text through an AtomicFile, under an OutputLock.
void write_whole_file(const std::string& path, const std::string& text, bool replace = true);

// Creates a temporary file with the output's group and mode, and returns its descriptor.
int create_temporary(const std::string& temporary_path, const std::string& output_path);

// Throws an InputError if -o cannot name this path.
void require_writable(const std::string& path, bool force);

// Throws the RunError "PATH: cannot write this file: REASON", with errno's reason.
[[noreturn]] void throw_write_error(const std::string& path);

}  // namespace psim
