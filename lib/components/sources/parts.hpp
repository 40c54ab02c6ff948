// Builds the parts of kernels/sources/ from the parameters that several sources share.
#pragma once

#include "kernels/sources/steady.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// In cm^2, the unit in which fluxes are quoted.
double face_area(const kernel::EmittingFace<double>& face);

// From xwidth and yheight, or where one is 0 from the size given here. Warns if it has no area.
kernel::EmittingFace<double> read_rectangular_face(const Arguments& arguments, double width = 0,
                                                   double height = 0);

// dist, target_index, and focus_xw and focus_yh with these defaults.
ParameterTypes focus_parameters(const decltype(ParameterType::default_value)& width,
                                const decltype(ParameterType::default_value)& height);

// The point `dist` along z or, if that is 0, the component that target_index names.
Vector read_focus_centre(const Arguments& arguments);

// The point on the z axis that is as far away as that.
Vector read_focus_centre_on_axis(const Arguments& arguments);

// A rectangle of focus_xw by focus_yh that faces the source's centre. However the source is turned, the
// rectangle's width is level in the absolute frame.
kernel::RectangleFocus<double> read_rectangle_focus(const Arguments& arguments, const Vector& centre);

// From focus_aw and focus_ah, level in the same way.
kernel::AngularFocus<double> read_angular_focus(const Arguments& arguments);

// E0, dE, lambda0 and dlambda.
ParameterTypes band_parameters();

// `radiance` is in n/s/sr for each angstrom or meV, or in all if the band has no width.
kernel::BandSpectrum<double> read_band(const Arguments& arguments, double radiance, bool is_gaussian);

// Wavelengths from `shortest` to `longest`, weighted by I1 to I3 at T1 to T3, for a face of `area` cm^2.
kernel::ThermalSpectrum<double> read_maxwellians(const Arguments& arguments, double shortest, double longest,
                                                 double area);

}  // namespace psim
