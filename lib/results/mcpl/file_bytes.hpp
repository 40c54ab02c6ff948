#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace psim::mcpl {

// This reads any part of a file as it would be after gunzip, in bounded memory and from many threads. It
// throws InputErrors.
class FileBytes {
 public:
  explicit FileBytes(std::string path);
  ~FileBytes();

  const std::string& path() const { return path_; }
  std::uint64_t stored_size() const;
  // Returns fewer bytes where the file ends.
  std::string read(std::uint64_t offset, std::size_t size) const;

 private:
  class Inflater;

  std::string read_stored(std::uint64_t offset, std::size_t size) const;
  void thin_out_bookmarks(std::uint64_t offset) const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  mutable std::mutex mutex_;
  // Gzip can only be read onwards, so its state is kept where reads have ended. A plain file has none.
  mutable std::map<std::uint64_t, std::unique_ptr<Inflater>> bookmarks_;
};

}  // namespace psim::mcpl
