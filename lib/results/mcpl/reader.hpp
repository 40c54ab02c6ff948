#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lib/results/mcpl/file_bytes.hpp"
#include "lib/results/mcpl/input.hpp"

namespace psim::mcpl {

// This decodes any chunk of an MCPL file, on any thread. Debian's MCPL cannot read gzip, and no MCPL can go
// back in it without starting afresh. So the library is shown a file in memory: the header and one chunk.
class Reader {
 public:
  explicit Reader(const std::string& path);

  const Header& header() const { return header_; }
  std::uint64_t chunks() const { return (header_.particles + kParticlesPerChunk - 1) / kParticlesPerChunk; }
  Chunk read(std::uint64_t chunk) const;

  // These two return what follows `start` in the comment that begins with it, as text or as a number.
  std::optional<std::string> comment_after(std::string_view start) const;
  std::optional<double> sum(std::string_view start) const;

 private:
  FileBytes bytes_;
  std::string header_bytes_;
  Header header_;
  std::size_t particle_size_ = 0;
  bool has_signed_flags_ = false;
};

}  // namespace psim::mcpl
