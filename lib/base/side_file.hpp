#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lib/base/temporary_name.hpp"

namespace psim {

// Bytes that a run keeps beside its output: a compute node's /tmp is often small, or is its memory.
// Failures are RunErrors that name the output.
class SideFile {
 public:
  // A new one, which goes with this object unless it is kept.
  explicit SideFile(std::string output_path);
  // One that was kept; an InputError if it is missing, or shorter than that.
  SideFile(std::string output_path, const std::string& name, std::uint64_t length, bool to_continue);
  ~SideFile();
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  // Makes it go even if the process is killed. It can then not be kept.
  void make_nameless();
  // Flushes it to disk, and returns its name in the output's folder: the temporary one, with this ending.
  std::string keep(const std::string& ending);

 private:
  std::string output_path_, path_;
  std::optional<TemporaryName> temporary_;  // until it is kept
  int descriptor_;
};

}  // namespace psim
