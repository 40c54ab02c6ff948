// An Input gives the particles of an MCPL file of any size to many threads at once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/ray.hpp"
#include "lib/base/particle.hpp"

namespace psim::mcpl {

struct Particle {
  kernel::State<double> state;         // The weight is the file's own.
  std::int64_t flags;                  // The flags are negative only if psim stored them so.
  std::optional<psim::Particle> kind;  // Electrons and the like have none.
  bool follows = false;                // The particle before has the same source ray.
};

struct Header {
  std::uint64_t particles = 0;
  std::optional<psim::Particle> only;  // This is set if the file says that all its particles are of one kind.
  bool has_spin = false, has_flags = false, double_precision = false;
  // This is stat:sum:initial_ray_count, which makes intensities of the weights, or -1 if the file has lost
  // it.
  std::optional<double> weight_divisor;
  double rays_emitted = 0;  // The run that wrote the file emitted so many, if that is known.
  bool marks_rays = false;  // If this is false, each particle passes for a source ray of its own.
  std::string program, flags_uservar;
  std::vector<std::string> comments;
};

inline constexpr std::uint64_t kParticlesPerChunk = 1 << 14;
using Chunk = std::shared_ptr<const std::vector<Particle>>;

struct ParticleRange {
  std::uint64_t first = 0, count = 1;
};

class Input {
 public:
  virtual ~Input() = default;
  virtual const Header& header() const = 0;
  // Chunks may be asked for in any order, but an order that mostly rises is quickest.
  virtual Chunk chunk(std::uint64_t number) const = 0;

  // The source rays that left particles in the file are numbered from 0.
  virtual std::uint64_t rays() const = 0;
  virtual ParticleRange particles_of(std::uint64_t ray) const = 0;
  virtual std::uint64_t most_particles_of_a_ray() const = 0;
};

// Whatever is wrong with the file is an InputError, here or from `chunk`.
std::shared_ptr<const Input> open_input(const std::string& path);

}  // namespace psim::mcpl
