#include "lib/components/monitors/nd_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lib/nexus/names.hpp"

namespace psim::nd {
namespace {

using VariableKind = VariableType::Kind;

constexpr int kDefaultBins = 20;
constexpr double kMostAxisBins = 16e6;  // a float counts exactly to 2^24

// As in McStas, user1 = "vx" reads the ray's own variable of that name.
const VariableType& type_behind(const Arguments& arguments, const VariableType& type) {
  if (type.kind != VariableKind::kUser) return type;
  const std::string name = arguments.text(type.name);
  for (const char* own : {"x", "y", "z", "vx", "vy", "vz", "sx", "sy", "sz", "t", "p"}) {
    if (name == own) return *find_variable(own);
  }
  return name == "_uid" ? *find_variable("neutron") : type;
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
  constexpr double kNarrowest = 1e-5;  // relative; less is rounding, in single precision
  const double width = found.high - found.low;
  const double size = std::max(std::abs(found.low), std::abs(found.high));
  if (width > kNarrowest * size) return {found.low - kMargin * width, found.high + kMargin * width};
  const double span = size > 0 ? 2 * kMargin * size : 1;
  const double low = found.low - span * (std::floor(bins / 2.0) + 0.5) / bins;
  return {low, low + span};
}

bool covers_surface(const Range& limits, const kernel::Reading<double>& reading, const Geometry& geometry) {
  if (reading.origin != kernel::Origin::kState || reading.logarithmic) return false;
  std::optional<Range> extent = geometry.extent(reading.quantity);
  if (extent && reading.absolute) extent = Range{0, std::max(-extent->low, extent->high)};
  return extent && limits.low <= extent->low && limits.high >= extent->high;
}

}  // namespace

Axis read_variable(const Arguments& arguments, const VariableRequest& request) {
  const VariableType& type = type_behind(arguments, *request.type);
  Axis axis{{std::string(type.name), std::string(type.unit), std::string(type.label)}, {}};
  axis.variable.tally = axis.variable.range = axis.variable.column = kernel::kNone;
  kernel::Reading<double>& reading = axis.variable.reading;
  reading = {1, {}, kernel::Origin::kState, type.quantity, request.absolute, request.logarithmic};
  if (type.kind == VariableKind::kWavevector) reading.factor = kernel::kWavenumberPerSpeed;
  if (type.kind == VariableKind::kIntensity) reading.factor = 1 / static_cast<double>(arguments.ncount());
  axis.variable.is_weight =
      type.kind == VariableKind::kIntensity && !request.absolute && !request.logarithmic;
  if (type.kind == VariableKind::kRayNumber) reading.origin = kernel::Origin::kRayNumber;
  if (type.kind == VariableKind::kUser) {
    const std::optional<kernel::UserCell> cell = arguments.uservar_or_zero(type.name);
    if (cell) {
      reading.origin = kernel::Origin::kUserVariable;
      reading.user = *cell;
      axis.variable.is_integer = cell->is_integer && !request.logarithmic;
    } else {
      reading.quantity = kernel::Quantity::kSpeed;
      reading.factor = 0;
    }
  }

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
  // A pilot run's ray numbers say nothing of the real run's.
  const bool automatic = request.automatic && variable.reading.origin != kernel::Origin::kRayNumber;
  const bool ignores_limits = bins == 1 && (request.low || request.high) && arguments.follows_mcstas();
  if (ignores_limits) {
    arguments.warn(
        fmt::format("'{}' has one bin, which in McStas takes every ray, whatever its limits. Give it "
                    "two bins if they should hold.",
                    axis.layout.name));
  }
  const bool has_own_limits = (request.low || request.high) && !ignores_limits;
  if (!automatic && limits.low > limits.high) {
    arguments.refuse("options", fmt::format("'{}' runs from {} to {}. Give it a lower limit below the upper.",
                                            axis.layout.name, limits.low, limits.high));
  }
  if (!automatic && limits.low == limits.high && has_own_limits) {
    arguments.warn(
        fmt::format("both limits of '{}' are {}, so it gets automatic ones.", axis.layout.name, limits.low));
  }

  if (automatic || limits.low == limits.high) {
    if (limits.low >= limits.high) limits = {-1, 1};
    if (is_binned) {
      const auto [id, found] = arguments.automatic_range();
      if (!found) variable.range = id;
      if (found && !found->empty()) limits = with_margin(*found, bins);
    }
  } else {
    if (request.logarithmic && is_binned && bins > 1 && !has_own_limits) {
      arguments.warn(fmt::format(
          "the default limits, {:g} to {:g}, now hold for the logarithm '{}'. Give it limits, or 'auto'.",
          limits.low, limits.high, axis.layout.name));
    }
    // Limits that the user did not ask for hide no ray from a list.
    variable.rejects_below = !ignores_limits && (request.low || !options.list);
    variable.rejects_above = !ignores_limits && (request.high || !options.list);
  }
  const bool clamped =
      options.borders || (bins == 1 && !has_own_limits) || covers_surface(limits, variable.reading, geometry);
  variable.axis = {limits.low, bins / (limits.high - limits.low), static_cast<double>(bins), clamped};
  axis.layout.low = limits.low;
  axis.layout.high = limits.high;
  axis.layout.bins = bins;
  return axis;
}

}  // namespace psim::nd
