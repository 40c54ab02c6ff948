// Any of NCrystal's materials, with NCrystal's own scattering.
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

// In 1/m.
struct Attenuation {
  double scattering, absorption;
};

// One thread's access to a medium. NCrystal's failures are RunErrors.
class Probe {
 public:
  virtual ~Probe() = default;
  virtual Attenuation attenuation(const Vector& velocity) = 0;
  // The new velocity.
  virtual Vector scatter(const Vector& velocity) = 0;
};

class Medium {
 public:
  virtual ~Medium() = default;
  // For the calling thread, which may have one at a time. NCrystal draws from `random` and nowhere else.
  virtual std::unique_ptr<Probe> probe(Random random) const = 0;
};

// The material that a text parameter describes.
std::shared_ptr<const Medium> read_medium(const Arguments& arguments, std::string_view parameter);

}  // namespace psim::ncrystal
