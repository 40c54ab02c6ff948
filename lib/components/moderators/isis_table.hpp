// The MCNP tallies that ISIS publishes for its moderators. docs/data-files.md describes the format.
#pragma once

#include <optional>

#include "lib/components/moderators/emission.hpp"

namespace psim {

class IsisTable {
 public:
  // Reads the header alone: an instrument needs few of a file's megabytes.
  explicit IsisTable(const DataFile& file);

  // The opening in the shutter through which the tally saw the moderator. In metres.
  struct Window {
    double width, height;
    double distance;  // from the moderator
  };
  const std::optional<Window>& window() const { return window_; }

  // In neutrons per proton, and per cm^2 and sr.
  Emission emission(const EnergyRange& range) const;

 private:
  const DataFile& file_;
  std::optional<Window> window_;
};

}  // namespace psim
