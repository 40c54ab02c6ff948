// ISIS publishes these MCNP tallies for its moderators. docs/data-files.md describes the format.
#pragma once

#include <optional>

#include "lib/components/moderators/emission.hpp"

namespace psim {

class IsisTable {
 public:
  // Reads the header alone: an instrument needs few of a file's megabytes.
  explicit IsisTable(const DataFile& file);

  // The tally saw the moderator through this opening in the shutter. Lengths are in metres.
  struct Window {
    double width, height;
    double distance;  // The distance is from the moderator.
  };
  const std::optional<Window>& window() const { return window_; }

  // The weights are in neutrons per proton, cm^2 and sr.
  Emission emission(const EnergyRange& range) const;

 private:
  const DataFile& file_;
  std::optional<Window> window_;
};

}  // namespace psim
