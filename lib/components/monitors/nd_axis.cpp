#include "lib/components/monitors/nd_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "lib/components/angles.hpp"
#include "lib/results/tally/names.hpp"
#include "lib/script/library.hpp"

namespace psim::nd {
namespace {

using VariableKind = VariableType::Kind;

constexpr int kDefaultBins = 20;
constexpr double kMostAxisBins = 16e6;  // A float counts exactly to 2^24.

// As in McStas, user1 = "vx" reads the ray's own variable of that name.
const VariableType& type_behind(const Arguments& arguments, const VariableType& type) {
  if (type.kind != VariableKind::kUser) return type;
  const std::string name = arguments.text(type.name);
  const Particle particle = arguments.particle();
  if (name == "_uid") return *find_variable("n", particle);
  if (!script::is_ray_name(name, particle)) return type;
  const VariableType* own = find_variable(name == "phi" ? "phase" : boost::to_lower_copy(name), particle);
  return own != nullptr ? *own : type;
}

void name_after_user_variable(AxisLayout& layout, const Arguments& arguments, const VariableType& type) {
  const std::string name = arguments.text(type.name);
  const std::string label = arguments.text(fmt::format("username{}", type.name.back()));
  layout.name = axis_name_problem(name).empty() ? name : type.name;
  layout.label = !label.empty() ? label : !name.empty() ? name : layout.name;
}

Range default_limits(const Arguments& arguments, const VariableType& type, const Geometry& geometry) {
  switch (type.kind) {
    case VariableKind::kCoordinate: return geometry.bounds.at(type.name[0] - 'x');
    case VariableKind::kDistance: return {0, std::max(0.0, arguments.number("xmax"))};
    case VariableKind::kRayNumber: return {0, static_cast<double>(arguments.ncount())};
    default: return {type.low, type.high};
  }
}

int read_bins(const Arguments& arguments, const VariableRequest& request) {
  const double bins =
      request.bins.value_or(request.type->kind == VariableKind::kRayNumber ? 1 : kDefaultBins);
  if (bins < 1 || bins > kMostAxisBins) {
    arguments.refuse("options", fmt::format("'{}' has {} bins. Give it from 1 to {}.", request.type->name,
                                            bins, kMostAxisBins));
  }
  return static_cast<int>(bins);
}

// A pilot run sees few rays, so the limits lie a little beyond them. A single value gets the middle bin.
Range with_margin(const Range& found, int bins) {
  constexpr double kMargin = 0.01;
  constexpr double kNarrowest = 1e-5;  // A smaller relative width is rounding, in single precision.
  const double width = found.high - found.low;
  const double size = std::max(std::abs(found.low), std::abs(found.high));
  if (width > kNarrowest * size) return {found.low - kMargin * width, found.high + kMargin * width};
  const double span = size > 0 ? 2 * kMargin * size : 1;
  const double low = found.low - span * (std::floor(bins / 2.0) + 0.5) / bins;
  return {low, low + span};
}

bool is_spin(const kernel::Reading<double>& reading) {
  using enum kernel::Quantity;
  return reading.origin == kernel::Origin::kState &&
         (reading.quantity == kSx || reading.quantity == kSy || reading.quantity == kSz);
}

bool covers_all_values(const Range& limits, const kernel::Reading<double>& reading,
                       const Geometry& geometry) {
  if (reading.origin != kernel::Origin::kState || reading.logarithmic) return false;
  std::optional<Range> extent = is_spin(reading) ? Range{-1, 1} : geometry.extent(reading.quantity);
  if (extent && reading.absolute) extent = Range{0, std::max(-extent->low, extent->high)};
  return extent && limits.low <= extent->low && limits.high >= extent->high;
}

bool is_angle_of_full_turn(const kernel::Reading<double>& reading) {
  using enum kernel::Quantity;
  const kernel::Quantity quantity = reading.quantity;
  return reading.origin == kernel::Origin::kState && !reading.absolute && !reading.logarithmic &&
         (quantity == kLongitude || quantity == kDivergenceX || quantity == kDivergenceY ||
          quantity == kAngle);
}

// Moves the limits that were not typed out to the extremes that a pilot run found. With `fits`, they also
// move in.
Range widened(const Range& limits, const Range& found, const VariableRequest& request, int bins, bool fits) {
  if (found.empty()) return limits;
  const Range wide = with_margin(found, bins);
  const Range result{!request.low && (fits || found.low < limits.low) ? wide.low : limits.low,
                     !request.high && (fits || found.high > limits.high) ? wide.high : limits.high};
  return result.low < result.high ? result : limits;
}

// Asks a pilot run whether rays lie beyond the default limits.
Range check_default_limits(Arguments& arguments, const VariableRequest& request, const Range& limits,
                           int bins, bool fits, kernel::Variable<double>& variable) {
  const auto [id, found] = arguments.check_of_default_range();
  if (!found) {
    variable.range = id;
    return limits;
  }
  const Range result = widened(limits, *found, request, bins, fits);
  if (result.low != limits.low || result.high != limits.high) {
    arguments.note_correction("Monitor_nD's default limits");
    arguments.correct_mcstas("whose Monitor_nD drops the rays beyond its default limits");
  }
  return result;
}

}  // namespace

Axis read_variable(const Arguments& arguments, const VariableRequest& request) {
  const VariableType& type = type_behind(arguments, *request.type);
  Axis axis{{std::string(type.name), std::string(type.unit), std::string(type.label)}, {}};
  axis.request = request;
  axis.variable.tally = axis.variable.range = axis.variable.column = kernel::kNone;
  kernel::Reading<double>& reading = axis.variable.reading;
  reading = {1, {}, kernel::Origin::kState, type.quantity, request.absolute, request.logarithmic};
  if (type.kind == VariableKind::kWavevector) {
    reading.factor = arguments.has_photons() ? 1 / kernel::kLightSpeed : kernel::kWavenumberPerSpeed;
    if (arguments.has_photons()) reading.origin = kernel::Origin::kWaveVector;
  }
  const auto ncount = static_cast<double>(arguments.ncount());
  if (type.kind == VariableKind::kIntensity) {
    reading.factor = 1 / ncount;
    axis.variable.undivided_factor = 1;
    axis.power_of_weight = 1;
  }
  if (type.kind == VariableKind::kRayNumber) reading.origin = kernel::Origin::kRayNumber;
  if (type.kind == VariableKind::kUser) {
    const std::optional<kernel::UserCell> cell = arguments.uservar_or_zero(type.name);
    if (cell) {
      reading.origin = kernel::Origin::kUserVariable;
      reading.user = *cell;
      axis.variable.is_integer = cell->is_integer && !request.logarithmic;
      axis.variable.undivided_factor = ncount;
      axis.power_of_weight = arguments.power_of_weight(*cell);
    } else {
      reading.quantity = kernel::Quantity::kSpeed;
      reading.factor = 0;
    }
  }
  axis.variable.is_weight = axis.power_of_weight == 1;

  AxisLayout& layout = axis.layout;
  if (request.type->kind == VariableKind::kUser) name_after_user_variable(layout, arguments, *request.type);
  if (request.absolute) layout = {"abs_" + layout.name, layout.unit, layout.label + ", absolute"};
  if (request.logarithmic)
    layout = {"log_" + layout.name, "1", fmt::format("log10({} / {})", layout.label, layout.unit)};
  return axis;
}

Axis read_axis(Arguments& arguments, const VariableRequest& request, bool is_binned, const Options& options,
               const Geometry& geometry) {
  Axis axis = read_variable(arguments, request);
  kernel::Variable<double>& variable = axis.variable;
  const int bins = read_bins(arguments, request);
  const Range usual = default_limits(arguments, *request.type, geometry);
  Range limits{request.low.value_or(usual.low), request.high.value_or(usual.high)};
  const bool has_typed_limit = request.low || request.high, has_both = request.low && request.high;
  // A pilot run's ray numbers say nothing of the real run's.
  const bool is_ray_number = variable.reading.origin == kernel::Origin::kRayNumber;
  bool automatic = request.automatic && !is_ray_number;
  if (!automatic && has_both && limits.low > limits.high) {
    arguments.refuse("options", fmt::format("'{}' runs from {} to {}. Give it a lower limit below the upper.",
                                            axis.layout.name, limits.low, limits.high));
  }
  if (!automatic && has_both && limits.low == limits.high) {
    arguments.warn(
        fmt::format("both limits of '{}' are {}, so it gets automatic ones.", axis.layout.name, limits.low));
    automatic = true;
  }
  const bool lacks_width = limits.low >= limits.high;
  if (lacks_width && (automatic || !has_typed_limit)) {
    limits = {-1, 1};
  } else if (lacks_width) {
    limits = request.low ? Range{limits.low, limits.low + 1 + std::abs(limits.low)}
                         : Range{limits.high - 1 - std::abs(limits.high), limits.high};
  }

  if (automatic || (lacks_width && !has_typed_limit)) {
    if (is_binned) {
      const auto [id, found] = arguments.automatic_range();
      if (!found) variable.range = id;
      if (found && !found->empty()) limits = with_margin(*found, bins);
    }
    axis.has_default_limits = false;
  } else {
    variable.rejects_below = request.low.has_value();
    variable.rejects_above = request.high.has_value();
    if (is_angle_of_full_turn(variable.reading))
      variable.middle = middle_of_turn(arguments, limits.low, limits.high);
    if (has_typed_limit && bins == 1) {
      if (arguments.follows_mcstas()) arguments.note_correction("Monitor_nD's limits on one bin");
      arguments.correct_mcstas("whose Monitor_nD ignores the limits of a variable that has one bin");
    }
    if (is_binned && is_spin(variable.reading) && limits.high == 1 && !options.borders)
      arguments.note_correction("a spin of exactly 1 in Monitor_nD");
    // A weight keeps its limits in a list, which can then be continued to any ncount.
    const bool may_exceed = !has_both && (bins > 1 || has_typed_limit) && !is_ray_number &&
                            !(variable.is_weight && (options.list || !request.logarithmic)) &&
                            !covers_all_values(limits, variable.reading, geometry);
    if (is_binned && may_exceed)
      limits = check_default_limits(arguments, request, limits, bins, lacks_width || request.logarithmic,
                                    variable);
    axis.has_default_limits = !has_typed_limit && !(is_binned && may_exceed);
  }
  // Limits that the user did not ask for hide no ray.
  const bool clamped = options.borders || covers_all_values(limits, variable.reading, geometry) ||
                       (automatic ? bins == 1 : !has_typed_limit);
  variable.axis = {limits.low, bins / (limits.high - limits.low), static_cast<double>(bins), clamped};
  variable.clamps_below = !automatic && !clamped && !request.low;
  variable.clamps_above = !automatic && !clamped && !request.high;
  axis.layout.low = limits.low;
  axis.layout.high = limits.high;
  axis.layout.bins = bins;
  return axis;
}

}  // namespace psim::nd
