#pragma once

#include <string>

namespace psim {

// A file that appears whole or not at all. Write to temporary_path(), close it, then commit.
// Failures are RunErrors that name the final path.
class AtomicFile {
 public:
  // Creates an empty file with a unique name beside the final one.
  explicit AtomicFile(std::string final_path);
  ~AtomicFile();  // removes what was not committed
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::string& temporary_path() const { return temporary_path_; }

  // Flushes to disk and renames. Without `replace`, a file at the final path is an error, and stays.
  void commit(bool replace = true);

 private:
  std::string final_path_, temporary_path_;
  int descriptor_;
};

// Through an AtomicFile.
void write_whole_file(const std::string& path, const std::string& text, bool replace = true);

// A name that no other file has, PATH.*.tmp.
std::string temporary_path_beside(const std::string& path);
// Whether a name is such a one, with any ending.
bool is_named_after(const std::string& path, const std::string& name);
// Those that killed runs have left.
void remove_temporaries_beside(const std::string& path);

// By anything, even a link that leads nowhere.
bool name_is_taken(const std::string& path);

// Throws an InputError if -o cannot name this path.
void require_writable(const std::string& path, bool force);

// Throws the RunError "PATH: cannot write this file: REASON", with errno's reason.
[[noreturn]] void throw_write_error(const std::string& path);

}  // namespace psim
