// This header builds the parts of kernels/sources/ from the parameters that several sources share.
#pragma once

#include "kernels/sources/steady.hpp"
#include "lib/components/arguments.hpp"

namespace psim {

// Returns cm^2, the unit in which fluxes are quoted.
double face_area(const kernel::EmittingFace<double>& face);

// Reads xwidth and yheight, and replaces a 0 by the size given here. Warns if the face has no area.
kernel::EmittingFace<double> read_rectangular_face(const Arguments& arguments, double width = 0,
                                                   double height = 0);

// Returns dist, target_index, and focus_xw and focus_yh with these defaults.
ParameterTypes focus_parameters(const decltype(ParameterType::default_value)& width,
                                const decltype(ParameterType::default_value)& height);

// Returns the point `dist` along z or, if that is 0, the component that target_index names.
Vector read_focus_centre(const Arguments& arguments);

// Returns the point on the z axis that is as far away as the focus's centre.
Vector read_focus_centre_on_axis(const Arguments& arguments);

// Returns a rectangle of focus_xw by focus_yh that faces the source's centre. However the source is turned,
// the rectangle's width is level in the absolute frame.
kernel::RectangleFocus<double> read_rectangle_focus(const Arguments& arguments, const Vector& centre);

// Reads focus_aw and focus_ah. The focus is level in the same way.
kernel::AngularFocus<double> read_angular_focus(const Arguments& arguments);

// Returns E0, dE, lambda0 and dlambda.
ParameterTypes band_parameters();

// `radiance` is in n/s/sr for each angstrom or meV, or in all if the band has no width.
kernel::BandSpectrum<double> read_band(const Arguments& arguments, double radiance, bool is_gaussian);

// The spectrum runs from `shortest` to `longest` and has I1 to I3 at T1 to T3, for a face of `area` cm^2.
kernel::ThermalSpectrum<double> read_maxwellians(const Arguments& arguments, double shortest, double longest,
                                                 double area);

}  // namespace psim
