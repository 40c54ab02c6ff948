// The builders of the monitors in kernels/monitors/preset.hpp share these functions.
#pragma once

#include "kernels/monitors/preset.hpp"
#include "lib/components/make_kernel.hpp"
#include "lib/components/monitors/parameters.hpp"
#include "lib/components/rectangle.hpp"

namespace psim {

// `surface` is the monitor's members after its counter. Only a monitor that may restore pays for a copy of
// the ray.
template <template <class, class...> class Monitor, kernel::Quantity... Quantities, class... Surface>
Kernel make_preset(const Arguments& arguments, const kernel::Histogram<double>& histogram,
                   const Surface&... surface) {
  using kernel::Fixed;
  const std::string_view restore = restore_parameter_of(arguments.particle());
  const bool restores = arguments.flag(restore);
  if (restores || arguments.may_differ_from_default(restore)) {
    return make_kernel(Monitor<double, Fixed<true>, Fixed<Quantities>...>{{histogram, restores}, surface...});
  }
  return make_kernel(Monitor<double, Fixed<false>, Fixed<Quantities>...>{{histogram, restores}, surface...});
}

kernel::Histogram<double> add_histogram(Arguments& arguments, std::string title, std::vector<AxisLayout> axes,
                                        McCodeHeader mccode);

// McStas labels these axes so.
inline constexpr const char* kMcCodeWavelength = "Wavelength [AA]";
inline constexpr const char* kMcCodeTime = "Time-of-flight [\\gms]";

// Clamps axes that end where the surface does, so that rounding loses no ray.
kernel::Histogram<double> clamped(kernel::Histogram<double> histogram);

// Converts rows that are laid out in microseconds, so that they take a ray's time in seconds.
kernel::Histogram<double> timed_in_seconds(kernel::Histogram<double> histogram);

// Returns the axis, with the limits and the number of bins that these parameters give.
AxisLayout read_axis(const Arguments& arguments, AxisLayout axis, const char* low, const char* high,
                     const char* bins);

// Returns Lmin, Lmax and nL.
ParameterTypes wavelength_axis_parameters();
AxisLayout read_wavelength_axis(const Arguments& arguments);

inline constexpr ParameterType kVerticalParameter{"vertical", "1", 0.0, kFlag,
                                                  "Measure along y in place of x"};

// The axis runs across the rectangle, or up it if `vertical` is set.
AxisLayout read_position_axis(const Arguments& arguments, const char* bins);

// Returns the unit vector of nx, ny and nz, from which divergences are measured.
Vector read_forward(const Arguments& arguments);
AxisLayout read_divergence_axis(const Arguments& arguments, bool vertical, const char* limit,
                                const char* bins);

ParameterTypes flat_monitor_parameters(const ParameterTypes& own);

// Completes the entry of a monitor that is a window at z = 0.
ComponentType flat_monitor_type(ComponentType type);

}  // namespace psim
