#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "lib/base/temporary_name.hpp"

namespace psim {

// A SidecarFile holds bytes beside a run's output, since a compute node's /tmp is often small or is in
// memory. Failures are RunErrors that name the output.
class SidecarFile {
 public:
  // Creates a file that is deleted with this object, unless it is kept.
  explicit SidecarFile(std::string output_path);
  // Opens a file that was kept. Throws an InputError if it is missing, or shorter than `length`.
  SidecarFile(std::string output_path, const std::string& name, std::uint64_t length, bool to_continue);
  ~SidecarFile();
  SidecarFile(const SidecarFile&) = delete;
  SidecarFile& operator=(const SidecarFile&) = delete;

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

  // Unlinks the file, so that it goes even if the process is killed. It can then not be kept.
  void unlink_name();
  // Flushes the file to disk, renames it with this ending in place of ".tmp", and returns its bare name.
  std::string keep(const std::string& ending);

 private:
  std::string output_path_, path_;
  std::optional<TemporaryName> temporary_;  // This is reset when the file is kept or unlinked.
  int descriptor_;
};

}  // namespace psim
