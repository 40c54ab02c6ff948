// T. Schoenfeldt's fits of 2014 and 2015 to MCNP models of the ESS's butterfly moderator, at 5 MW.
#pragma once

namespace psim::ess {

// The fits were made for views at 5, 15, ... 55 degrees from the thermal moderator's normal: view 0 to 5.
int nearest_view(double degrees);

struct ModeratorFit {
  // n/s/cm^2/sr/angstrom, averaged over time.
  double (*brightness)(double wavelength, int view);
  // s: how long a neutron stays in the moderator.
  double (*lifetime)(double wavelength);
  // Relative brightness. The place is in widths of the moderator from where the two meet, and negative on the
  // cold side.
  double (*across)(double place, int view);
  // Relative brightness of the moderators of 3 cm and of 6 cm, at a height in cm above the middle.
  double (*up_thin)(double y);
  double (*up_thick)(double y);
};

extern const ModeratorFit kCold, kThermal;

}  // namespace psim::ess
