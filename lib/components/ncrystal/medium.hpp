// A medium is any of NCrystal's materials, with NCrystal's own scattering.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "lib/base/placement.hpp"

namespace psim {
class Arguments;
}

namespace psim::ncrystal {

// Gives numbers that are uniform in (0, 1).
using Random = std::function<double()>;

// Both coefficients are in 1/m.
struct Attenuation {
  double scattering, absorption;
};

// A Sampler is one thread's access to a medium. It throws NCrystal's failures as RunErrors.
class Sampler {
 public:
  virtual ~Sampler() = default;
  virtual Attenuation attenuation(const Vector& velocity) = 0;
  // Returns the new velocity.
  virtual Vector scatter(const Vector& velocity) = 0;
};

class Medium {
 public:
  virtual ~Medium() = default;
  // A thread may have one Sampler at a time. NCrystal draws from `random` and nowhere else.
  virtual std::unique_ptr<Sampler> sampler(Random random) const = 0;
};

// Returns the material that a text parameter describes.
std::shared_ptr<const Medium> read_medium(const Arguments& arguments, std::string_view parameter);

}  // namespace psim::ncrystal
