// The particles of an MCPL file, of any size, for many threads at once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/ray.hpp"

namespace psim::mcpl {

struct Particle {
  kernel::State<double> state;  // with the file's own weight
  std::uint32_t flags;
  bool is_neutron;
};

struct Header {
  std::uint64_t particles = 0;
  bool only_neutrons = false, has_spin = false, has_flags = false, double_precision = false;
  std::optional<double> weight_divisor;  // stat:sum:initial_ray_count, which makes intensities of the weights
  std::vector<std::string> comments;
};

inline constexpr std::uint64_t kParticlesPerChunk = 1 << 14;
using Chunk = std::shared_ptr<const std::vector<Particle>>;

class Input {
 public:
  virtual ~Input() = default;
  virtual const Header& header() const = 0;
  // In any order, but quickest in one that rises on the whole.
  virtual Chunk chunk(std::uint64_t number) const = 0;
};

// Whatever is wrong with the file is an InputError, here or from `chunk`.
std::shared_ptr<const Input> open_input(const std::string& path);

}  // namespace psim::mcpl
