// T. Schoenfeldt made these fits in 2014 and 2015, to MCNP models of the ESS's butterfly moderator at 5 MW.
#pragma once

namespace psim::ess {

// The fits were made for views at 5, 15, ... 55 degrees from the thermal moderator's normal: view 0 to 5.
int nearest_view(double degrees);

struct ModeratorFit {
  // Returns n/s/cm^2/sr/angstrom, averaged over time.
  double (*brightness)(double wavelength, int view);
  // Returns how long a neutron stays in the moderator, in seconds.
  double (*lifetime)(double wavelength);
  // Returns the relative brightness. The place is in widths of the moderator from where the two meet, and
  // negative on the cold side.
  double (*across)(double place, int view);
  // These return the relative brightness of the 3 cm and 6 cm moderators, at y cm above the middle.
  double (*up_thin)(double y);
  double (*up_thick)(double y);
};

extern const ModeratorFit kCold, kThermal;

}  // namespace psim::ess
