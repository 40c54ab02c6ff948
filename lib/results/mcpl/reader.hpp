#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/results/mcpl/file_bytes.hpp"
#include "lib/results/mcpl/input.hpp"

namespace psim::mcpl {

// Decodes any chunk of an MCPL file, on any thread. Debian's MCPL cannot read gzip, and none can go back in
// it without starting afresh; so the library is shown a file in memory, of the header and one chunk.
class Reader {
 public:
  explicit Reader(const std::string& path);

  const Header& header() const { return header_; }
  std::uint64_t chunks() const { return (header_.particles + kParticlesPerChunk - 1) / kParticlesPerChunk; }
  Chunk read(std::uint64_t chunk) const;

  // What follows `start` in the comment that begins so.
  std::optional<std::string> comment_after(std::string_view start) const;
  // The same as a number.
  std::optional<double> sum(std::string_view start) const;

 private:
  FileBytes bytes_;
  std::string header_bytes_;
  Header header_;
  std::size_t particle_size_ = 0;
  bool has_signed_flags_ = false;
};

}  // namespace psim::mcpl
