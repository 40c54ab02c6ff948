#include "lib/components/monitors/nd_outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/components/monitors/nd_mccode.hpp"
#include "lib/components/monitors/nd_pixels.hpp"
#include "lib/components/volumes/history.hpp"

namespace psim::nd {
namespace {

bool is_pixel(const VariableRequest& request) { return request.type->kind == VariableType::Kind::kPixel; }

class OutputBuilder {
 public:
  OutputBuilder(Arguments& arguments, const Options& options, const Geometry& geometry)
      : arguments_(arguments), options_(options), geometry_(geometry) {
    const auto& requests = options.variables;
    const auto count = std::ssize(requests) - std::ranges::count_if(requests, is_pixel);
    outputs_.joint = count == 2 && !options.multiple;
    has_histograms_ = outputs_.joint || options.multiple || !options.list;
  }

  Outputs build() {
    read_signal();
    read_axes();
    if (options_.list) add_list();
    if (outputs_.joint) {
      axes_[1].variable.tally = add_histogram(axes_);
    } else if (has_histograms_) {
      for (Axis& axis : axes_) axis.variable.tally = add_histogram({&axis, 1});
    }
    if (options_.variables.empty()) add_counter();
    for (const Axis& axis : axes_) outputs_.variables.push_back(axis.variable);
    return outputs_;
  }

 private:
  void read_signal() {
    constexpr double kSquareCentimetre = 1e-4;
    const bool is_flux = options_.per_cm2 && geometry_.area() > 0;
    outputs_.signal.factor = is_flux ? kSquareCentimetre / geometry_.area() : 1;
    outputs_.signal.capture = options_.capture;
    histogram_.title = options_.capture ? "Capture intensity" : "Intensity";
    if (options_.signal) {
      if (options_.list || is_pixel(*options_.signal)) {
        arguments_.refuse("options", "an event list has no signal. Name that variable as a column instead.");
      }
      const Axis signal = read_variable(arguments_, *options_.signal);
      outputs_.signal.reading = signal.variable.reading;
      outputs_.signal.is_mean = true;
      outputs_.reads_weight = outputs_.needs_ncount = signal.depends_on_ncount();
      arguments_.note_correction("the weighting of Monitor_nD's signal");
      arguments_.correct_mcstas(
          "in whose Monitor_nD a 'signal' is not weighted by intensity, and has the sum of its bins as its "
          "total");
      histogram_.kind = MonitorLayout::Kind::kMean;
      histogram_.title = signal.layout.label + ", mean";
      histogram_.unit = signal.layout.unit;
    }
    if (is_flux) histogram_.unit += "/cm^2";
  }

  void read_axes() {
    const auto& requests = options_.variables;
    const bool bins_are_pixels = !(options_.mantid && geometry_.mesh.exists());
    for (auto request = requests.begin(); request != requests.end(); ++request) {
      if (is_pixel(*request)) {
        number_pixels_from(request->low.value_or(0));
        continue;
      }
      const bool is_binned =
          has_histograms_ || (bins_are_pixels && std::any_of(request, requests.end(), is_pixel));
      Axis axis = read_axis(arguments_, *request, is_binned, options_, geometry_);
      axis.layout.name = unused_name(axis.layout.name);
      if (axis.depends_on_ncount()) {
        outputs_.reads_weight = true;
        outputs_.needs_ncount |=
            !axis.variable.is_weight || !(axis.has_default_limits || (request->automatic && !is_binned));
      }
      axes_.push_back(std::move(axis));
    }
  }

  void number_pixels_from(double first) {
    constexpr double kLargestId = 0x1p62;
    double pixels = 1;
    for (const Axis& axis : axes_) pixels *= axis.layout.bins;
    if (first < 0 || first + pixels > kLargestId) {
      arguments_.refuse(
          "options",
          fmt::format("{} pixel ids from {} do not lie between 0 and 2^62. Change 'min', or use fewer bins.",
                      pixels, first));
    }
    outputs_.events.first_pixel = static_cast<kernel::I64>(first);
    outputs_.events.pixel_variables = static_cast<int>(axes_.size());
  }

  std::string unused_name(const std::string& wanted) const {
    std::string name = wanted;
    const auto is_taken = [&](const Axis& axis) { return axis.layout.name == name; };
    for (int n = 2; std::ranges::any_of(axes_, is_taken) || name == kPixelColumn; ++n) {
      name = fmt::format("{}_{}", wanted, n);
    }
    return name;
  }

  void add_list() {
    MonitorLayout layout{.title = "Events", .kind = MonitorLayout::Kind::kEvents};
    for (Axis& axis : axes_) {
      if (axis.variable.reading.origin == kernel::Origin::kRayNumber) continue;  // Every list has ray_id.
      axis.variable.column = static_cast<int>(layout.columns.size());
      const kernel::Variable<double>& variable = axis.variable;
      const kernel::Reading<double>& reading = variable.reading;
      layout.columns.push_back({axis.layout.name, axis.layout.unit, variable.is_integer, variable.is_weight,
                                variable.is_weight && reading.logarithmic});
      if (variable.is_weight &&
          (reading.absolute || reading.logarithmic || reading.origin != kernel::Origin::kState))
        arguments_.note_correction("the columns of a list that follow p");
    }
    if (axes_.size() < options_.variables.size()) {
      outputs_.events.pixel_column = static_cast<int>(layout.columns.size());
      layout.columns.push_back({kPixelColumn, "1", true});
      layout.pixels =
          pixels_of(arguments_, options_, geometry_, std::span(axes_).first(outputs_.events.pixel_variables),
                    outputs_.events.first_pixel);
    }
    layout.mccode = list_header(arguments_, options_, geometry_.shape, layout);
    if (volumes::is_divided_by_history(arguments_)) {
      outputs_.events.history_column = static_cast<int>(layout.columns.size());
      outputs_.events.history_cell = volumes::history_cell(arguments_);
      layout.columns.push_back({"history", "1", true});
      layout.mccode.columns.push_back({"history", "history"});
    }
    const Arguments::Output output = add(std::move(layout));
    outputs_.events.list = output.event_list;
    outputs_.events.tally = output.histogram.tally;
  }

  int add_histogram(std::span<const Axis> axes) {
    MonitorLayout layout = histogram_;
    std::vector<VariableRequest> variables;
    for (const Axis& axis : axes) {
      layout.axes.push_back(axis.layout);
      variables.push_back(axis.request);
    }
    layout.mccode = histogram_header(arguments_, options_, geometry_.shape, variables, layout);
    return add(std::move(layout)).histogram.tally;
  }

  // The kernel knows histograms only by their variables, so this gets one of a single, endless bin.
  void add_counter() {
    Axis axis = read_variable(arguments_, {find_variable("x")});
    axis.variable.axis = {0, 1, 1, true};
    axis.variable.tally = add_histogram({});
    axes_.push_back(std::move(axis));
  }

  // The first output is named as the component.
  Arguments::Output add(MonitorLayout layout) {
    if (std::exchange(has_output_, true)) {
      layout.name = arguments_.name();
      for (const AxisLayout& axis : layout.axes) layout.name += "_" + axis.name;
    }
    return arguments_.add_monitor(std::move(layout));
  }

  Arguments& arguments_;
  const Options& options_;
  const Geometry& geometry_;
  Outputs outputs_;
  std::vector<Axis> axes_;
  MonitorLayout histogram_;  // All the monitor's histograms share this layout.
  bool has_histograms_ = false, has_output_ = false;
};

}  // namespace

Outputs add_outputs(Arguments& arguments, const Options& options, const Geometry& geometry) {
  return OutputBuilder(arguments, options, geometry).build();
}

}  // namespace psim::nd
