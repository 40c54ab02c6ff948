#include "lib/runner/optimize/merit/bin_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lib/script/interpreter.hpp"

namespace psim::optimize {
namespace {

std::size_t place_along(const std::vector<AxisLayout>& axes, std::size_t axis, std::size_t bin) {
  return axis + 1 == axes.size() ? bin % axes[axis].bins : bin / axes.back().bins;
}

}  // namespace

// This holds the interpreter's memory, in which the inputs are uservars and the result is the first of those.
class BinReader::Run {
 public:
  Run(const BinReader& reader, const std::vector<MonitorResult>& monitors, const script::Bindings& names)
      : reader_(reader), monitors_(monitors), interpreter_(reader.program_.contents(), 0, true) {
    for (const Input& input : reader.inputs_)
      cell(input.cell) = script::as_real(std::ranges::find(names, input.name, &script::Binding::name)->value);
  }

  double value_in(std::size_t bin) {
    const std::vector<AxisLayout>& axes = reader_.layout_->axes;
    for (const Input& input : reader_.inputs_) {
      if (input.axis) cell(input.cell) = axes[*input.axis].centre(place_along(axes, *input.axis, bin));
      if (!input.quantity) continue;
      const MonitorResult& monitor = monitors_[input.quantity->monitor];
      cell(input.cell) =
          input.quantity->value_in(monitor, sums_of(monitor, bin), reader_.heading_.ncount_of_scripts);
    }
    return evaluate();
  }

  // The variance is that which the monitors' own errors give the expression, if they are independent.
  double variance_of(double value, std::size_t bin) {
    double variance = 0;
    for (const Input& input : reader_.inputs_) {
      if (!input.quantity || input.quantity->kind != MonitorQuantity::Kind::kValue) continue;
      const MonitorResult& monitor = monitors_[input.quantity->monitor];
      const Estimate estimate = monitor.estimate(sums_of(monitor, bin));
      cell(input.cell) = estimate.value + estimate.error;
      variance += std::pow(evaluate() - value, 2);
      cell(input.cell) = estimate.value;
    }
    return variance;
  }

 private:
  static const Sums& sums_of(const MonitorResult& monitor, std::size_t bin) {
    return monitor.layout.axes.empty() ? monitor.total : monitor.bins[bin];
  }
  double& cell(int uservar) { return interpreter_.state().cells[kernel::kRayCells + uservar].real; }
  double evaluate() {
    interpreter_.run(reader_.program_.contents().entries[reader_.script_.entry].function,
                     reader_.script_.bindings);
    return cell(0);
  }

  const BinReader& reader_;
  const std::vector<MonitorResult>& monitors_;
  script::Interpreter interpreter_;
};

// The expression stands in a function, where no name of a ray hides one of the instrument's.
BinReader::BinReader(const BinFunction& call, const MeasuredData* data, const RunResult& heading,
                     const script::Bindings& names, const Location& where)
    : call_(call), heading_(heading), program_({.particle = heading.particle}) {
  program_.declare_uservar({"__result", where});
  std::vector<std::string> parameters, arguments;
  for (const std::string& name : script::names_in({call.expression})) {
    const auto known = std::ranges::find(names, name, &script::Binding::name);
    if (known == names.end()) continue;
    if (!std::holds_alternative<double>(known->value)) {
      program_.define(name, known->value, where);
      continue;
    }
    parameters.push_back("double " + name);
    arguments.push_back(fmt::format("__input_{}", inputs_.size()));
    program_.declare_uservar({arguments.back(), where});
    Input& input =
        inputs_.emplace_back(Input{name, program_.uservar_cells() - 1, quantity_named(name, heading)});
    if (input.quantity && input.quantity->needs_bins()) input.quantity.reset();
    if (const auto* centre = std::ranges::find(kCentresOfBin, name); centre != kCentresOfBin.end())
      input = {.name = name, .cell = input.cell, .axis = centre - kCentresOfBin.begin()};
  }
  choose_monitor(where);
  program_.run_setup(
      {fmt::format("double __in_bin({}) {{ return {}; }}", fmt::join(parameters, ", "), call.expression),
       where});
  script_ = program_.compile_statements(
      {fmt::format("__result = __in_bin({});", fmt::join(arguments, ", ")), where}, {}, {});
  if (data != nullptr) data_ = data->in_bins_of(*layout_);
}

void BinReader::choose_monitor(const Location& where) {
  std::size_t axes_needed = call_.limits.size() / 2;
  for (const Input& input : inputs_) {
    if (input.axis) axes_needed = std::max(axes_needed, *input.axis + 1);
    if (!input.quantity) continue;
    const MonitorLayout& layout = heading_.monitors[input.quantity->monitor].layout;
    if (layout_ == nullptr || layout_->axes.empty()) layout_ = &layout;
    if (!layout.axes.empty() &&
        !std::ranges::equal(layout.axes, layout_->axes, {}, &AxisLayout::bins, &AxisLayout::bins)) {
      throw InputError(where,
                       fmt::format("'{}' and '{}' cannot be combined bin by bin. Give them as many bins.",
                                   layout_->name, layout.name));
    }
  }
  if (layout_ == nullptr)
    throw InputError(where, fmt::format("'{}' has no bins to go through. Name a monitor.", call_.expression));
  if (axes_needed > layout_->axes.size()) {
    throw InputError(where,
                     fmt::format("'{}' has no axis number {}. Leave out the limits or the centre of that.",
                                 layout_->name, axes_needed));
  }
}

// A sum takes the part of a bin that lies within the limits. The other functions go by its centre.
double BinReader::share_within(std::size_t bin, std::span<const double> limits) const {
  double share = 1;
  for (std::size_t i = 0; 2 * i < limits.size(); ++i) {
    const AxisLayout& axis = layout_->axes[i];
    const double centre = axis.centre(place_along(layout_->axes, i, bin));
    const double from = (limits[2 * i] - centre) / axis.step(),
                 to = (limits[2 * i + 1] - centre) / axis.step();
    if (call_.kind == BinFunction::Kind::kSum) {
      share *= std::max(0.0, std::min(to, 0.5) - std::max(from, -0.5));
    } else if (!(from <= 0 && to >= 0)) {
      return 0;
    }
  }
  return share;
}

double BinReader::value(const std::vector<MonitorResult>& monitors, const script::Bindings& names,
                        std::span<const double> limits) const {
  Run run(*this, monitors, names);
  double result = 0;
  if (call_.kind == BinFunction::Kind::kChi2) {
    for (const Datum& datum : data_) {
      if (share_within(datum.bin, limits) == 0) continue;
      const double expected = run.value_in(datum.bin), residual = expected - datum.measured.value;
      if (residual != 0)
        result += residual * residual / (datum.variance_at(expected) + run.variance_of(expected, datum.bin));
    }
    return result;
  }
  if (call_.kind != BinFunction::Kind::kSum) result = NAN;
  for (std::size_t bin = 0; bin < layout_->bin_count(); ++bin) {
    const double share = share_within(bin, limits), value = share > 0 ? run.value_in(bin) : NAN;
    if (std::isnan(value)) continue;  // A ratio of two empty bins says nothing.
    result = call_.kind == BinFunction::Kind::kSum   ? result + share * value
             : call_.kind == BinFunction::Kind::kMin ? std::fmin(result, value)
                                                     : std::fmax(result, value);
  }
  return result;
}

}  // namespace psim::optimize
