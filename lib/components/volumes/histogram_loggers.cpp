// These loggers fill histograms of the place, time and wavevectors of scatterings, or of absorption.
#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "lib/components/volumes/logger.hpp"

namespace psim {
namespace volumes {
namespace {

using kernel::Quantity;

// The parameters of a place begin with D, and those of a wavevector with Q.
struct VectorName {
  char letter;
  std::string_view prefix, unit, words;
};
constexpr VectorName kPlace{'D', "", "m", "Position"},
    kTransfer{'Q', "q_", "1/angstrom", "Wavevector transfer"},
    kFinalWavevector{'Q', "kf_", "1/angstrom", "Final wavevector"};

LoggerAxis read_vector_axis(const Arguments& arguments, const VectorName& vector, int number) {
  const std::string parameter = fmt::format("{}_direction_{}", vector.letter, number);
  const std::string direction = boost::to_lower_copy(arguments.text(parameter));
  if (direction != "x" && direction != "y" && direction != "z")
    arguments.refuse(parameter, "there is no such direction. Give x, y or z.");
  const bool is_place = vector.letter == 'D';
  const auto components = is_place ? std::array{Quantity::kX, Quantity::kY, Quantity::kZ}
                                   : std::array{Quantity::kVx, Quantity::kVy, Quantity::kVz};
  return {read_axis(arguments,
                    {std::string(vector.prefix) + direction, std::string(vector.unit),
                     fmt::format("{} along {}", vector.words, direction)},
                    fmt::format("{}{}_min", vector.letter, number),
                    fmt::format("{}{}_max", vector.letter, number), fmt::format("n{}", number)),
          components.at(direction[0] - 'x'), is_place ? 1 : kernel::kWavenumberPerSpeed};
}

LoggerAxis read_time_axis(const Arguments& arguments, std::string_view bins) {
  return {read_axis(arguments, {"time", "s", "Time"}, "time_min", "time_max", bins), Quantity::kTime};
}

LoggerAxis read_height_axis(const Arguments& arguments) {
  const double half = arguments.number("yheight") / 2;
  return {{"y", "m", "Position along y", -half, half, arguments.integer("n")}, Quantity::kY};
}

ParameterTypes place_parameters(double low, double high, double bins = 90) {
  return {
      {"D_direction_1", "", "x", kText, "First axis, x, y or z, in the logger's frame"},
      {"D1_min", "m", low, kAny, "Lower limit of the first axis"},
      {"D1_max", "m", high, kAny, "Upper limit of the first axis"},
      {"n1", "1", bins, kCount, "Bins of the first axis"},
      {"D_direction_2", "", "z", kText, "Second axis"},
      {"D2_min", "m", low, kAny, "Lower limit of the second axis"},
      {"D2_max", "m", high, kAny, "Upper limit of the second axis"},
      {"n2", "1", bins, kCount, "Bins of the second axis"},
  };
}

ParameterTypes wavevector_parameters() {
  return {
      {"Q_direction_1", "", "x", kText, "First axis, x, y or z, in the logger's frame"},
      {"Q1_min", "1/AA", -5.0, kAny, "Lower limit of the first axis"},
      {"Q1_max", "1/AA", 5.0, kAny, "Upper limit of the first axis"},
      {"n1", "1", 90.0, kCount, "Bins of the first axis"},
      {"Q_direction_2", "", "z", kText, "Second axis"},
      {"Q2_min", "1/AA", -5.0, kAny, "Lower limit of the second axis"},
      {"Q2_max", "1/AA", 5.0, kAny, "Upper limit of the second axis"},
      {"n2", "1", 90.0, kCount, "Bins of the second axis"},
  };
}

ParameterTypes time_parameters(const ParameterType& bins) {
  return {{"time_min", "s", 0.0, kAny, "Earliest time"}, {"time_max", "s", 1.0, kAny, "Latest time"}, bins};
}

constexpr ParameterType kTimeSlices{"time_bins", "1", 10.0, kCount,
                                    "Slices of time, each of which is an output"};

ParameterTypes height_parameters() {
  return {{"yheight", "m", kRequired, kPositive, "Height, about the logger's origin"},
          {"n", "1", 100.0, kCount, "Bins along y"}};
}

enum class Slices { kNone, kOfTime, kOfPlace };

ComponentType plane_logger(ComponentType type, const VectorName& vector, Slices slices,
                           Logged logged = Logged::kScattering) {
  return logger_type(std::move(type), logged, [=](Arguments& arguments) {
    std::vector<LoggerAxis> axes = {read_vector_axis(arguments, vector, 1),
                                    read_vector_axis(arguments, vector, 2)};
    if (slices == Slices::kOfTime) axes.push_back(read_time_axis(arguments, "time_bins"));
    if (slices == Slices::kOfPlace) axes.push_back(read_vector_axis(arguments, vector, 3));
    return add_histogram(arguments, logged == Logged::kScattering ? "Scattering" : "Absorption", axes,
                         vector.prefix == kTransfer.prefix);
  });
}

LoggerOutputs add_time_or_transfer(Arguments& arguments) {
  const std::string variable = boost::to_lower_copy(arguments.text("variable"));
  const auto axis = [&](const AxisLayout& named) {
    return read_axis(arguments, named, "min_value", "max_value", "n1");
  };
  if (variable == "time" || variable == "t")
    return add_histogram(arguments, "Scattering", {{axis({"time", "s", "Time"}), Quantity::kTime}});
  if (variable != "q") arguments.refuse("variable", "there is no such variable. Give time or q.");
  return add_histogram(
      arguments, "Scattering",
      {{axis({"q", "1/angstrom", "Wavevector transfer"}), Quantity::kSpeed, kernel::kWavenumberPerSpeed}},
      true);
}

}  // namespace
}  // namespace volumes

ComponentType union_logger_1d_type() {
  return volumes::logger_type(
      {.name = "Union_logger_1D",
       .summary = "Logs the time or the wavevector transfer of scatterings in volumes",
       .parameters = {{"variable", "", "time", kText, "time in s, or q in 1/angstrom"},
                      {"min_value", "", kRequired, kAny, "Lower limit"},
                      {"max_value", "", kRequired, kAny, "Upper limit"},
                      {"n1", "1", 90.0, kCount, "Number of bins"}},
       .example = "variable = \"q\"\nmin_value = 0\nmax_value = 10\n"},
      volumes::Logged::kScattering, volumes::add_time_or_transfer);
}

ComponentType union_logger_2d_space_type() {
  return volumes::plane_logger({.name = "Union_logger_2D_space",
                                .summary = "Logs where rays scatter in volumes, seen along one axis",
                                .parameters = volumes::place_parameters(-5, 5)},
                               volumes::kPlace, volumes::Slices::kNone);
}

ComponentType union_logger_2d_space_time_type() {
  return volumes::plane_logger(
      {.name = "Union_logger_2D_space_time",
       .summary = "Logs where rays scatter in volumes, in slices of time",
       .parameters = volumes::place_parameters(-5, 5) + volumes::time_parameters(volumes::kTimeSlices)},
      volumes::kPlace, volumes::Slices::kOfTime);
}

ComponentType union_logger_3d_space_type() {
  const ParameterTypes third = {
      {"D_direction_3", "", "z", kText, "Third axis"},
      {"D3_min", "m", -1.0, kAny, "Lower limit of the third axis"},
      {"D3_max", "m", 1.0, kAny, "Upper limit of the third axis"},
      {"n3", "1", 10.0, kCount, "Slices along the third axis, each of which is an output"},
  };
  return volumes::plane_logger({.name = "Union_logger_3D_space",
                                .summary = "Logs where rays scatter in volumes, in slices along a third axis",
                                .parameters = volumes::place_parameters(-1, 1) + third},
                               volumes::kPlace, volumes::Slices::kOfPlace);
}

ComponentType union_logger_2dq_type() {
  return volumes::plane_logger(
      {.name = "Union_logger_2DQ",
       .summary = "Logs the initial less the final wavevector of scatterings in volumes",
       .parameters = volumes::wavevector_parameters()},
      volumes::kTransfer, volumes::Slices::kNone);
}

ComponentType union_logger_2d_kf_type() {
  return volumes::plane_logger({.name = "Union_logger_2D_kf",
                                .summary = "Logs the final wavevector of scatterings in volumes",
                                .parameters = volumes::wavevector_parameters()},
                               volumes::kFinalWavevector, volumes::Slices::kNone);
}

ComponentType union_logger_2d_kf_time_type() {
  return volumes::plane_logger(
      {.name = "Union_logger_2D_kf_time",
       .summary = "Logs the final wavevector of scatterings in volumes, in slices of time",
       .parameters = volumes::wavevector_parameters() + volumes::time_parameters(volumes::kTimeSlices)},
      volumes::kFinalWavevector, volumes::Slices::kOfTime);
}

ComponentType union_abs_logger_2d_space_type() {
  return volumes::plane_logger({.name = "Union_abs_logger_2D_space",
                                .summary = "Logs where neutrons are absorbed in volumes, seen along one axis",
                                .parameters = volumes::place_parameters(-0.2, 5)},
                               volumes::kPlace, volumes::Slices::kNone, volumes::Logged::kAbsorption);
}

ComponentType union_abs_logger_1d_space_type() {
  return volumes::logger_type({.name = "Union_abs_logger_1D_space",
                               .summary = "Logs the height at which neutrons are absorbed in volumes",
                               .parameters = volumes::height_parameters(),
                               .example = "yheight = 0.1\n"},
                              volumes::Logged::kAbsorption, [](Arguments& arguments) {
                                return volumes::add_histogram(arguments, "Absorption",
                                                              {volumes::read_height_axis(arguments)});
                              });
}

ComponentType union_abs_logger_1d_time_type() {
  return volumes::logger_type(
      {.name = "Union_abs_logger_1D_time",
       .summary = "Logs when neutrons are absorbed in volumes",
       .parameters = volumes::time_parameters({"n", "1", 100.0, kCount, "Number of bins"}),
       .example = "time_max = 0.01\n"},
      volumes::Logged::kAbsorption, [](Arguments& arguments) {
        return volumes::add_histogram(arguments, "Absorption", {volumes::read_time_axis(arguments, "n")});
      });
}

ComponentType union_abs_logger_1d_space_tof_type() {
  return volumes::logger_type(
      {.name = "Union_abs_logger_1D_space_tof",
       .summary = "Logs at what height and when neutrons are absorbed in volumes",
       .parameters = volumes::height_parameters() +
                     volumes::time_parameters({"time_bins", "1", 100.0, kCount, "Bins of time"}),
       .example = "yheight = 0.1\ntime_max = 0.01\n"},
      volumes::Logged::kAbsorption, [](Arguments& arguments) {
        return volumes::add_histogram(
            arguments, "Absorption",
            {volumes::read_height_axis(arguments), volumes::read_time_axis(arguments, "time_bins")});
      });
}

}  // namespace psim
