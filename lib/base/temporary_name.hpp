#pragma once

#include <string>

namespace psim {

// A TemporaryName names a file that is deleted with the object, or by remove_temporary_names().
class TemporaryName {
 public:
  explicit TemporaryName(std::string path);
  ~TemporaryName();
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  int slot_ = -1;  // This indexes the table that a signal handler reads.
};

// Deletes the files for a process that ends without unwinding its stack. A signal handler may call this.
void remove_temporary_names();

}  // namespace psim
