// All loggers share these parts.
#pragma once

#include "lib/components/volumes/declarations.hpp"

namespace psim::volumes {

enum class Logged { kScattering, kAbsorption };

// This says where a logger's own struct is in the pool.
struct LoggerOutputs {
  kernel::LoggerKind kind;
  int offset;
  unsigned traits = 0;
};

// Completes a logger's entry with the parameters that choose what it records.
ComponentType logger_type(ComponentType type, Logged logged,
                          std::function<LoggerOutputs(Arguments&)> add_outputs);

struct LoggerAxis {
  AxisLayout layout;
  kernel::Quantity quantity;
  double factor = 1;
};

// The axis has the limits and the number of bins that these parameters give.
AxisLayout read_axis(const Arguments& arguments, AxisLayout named, std::string_view low,
                     std::string_view high, std::string_view bins);

// A third axis divides the histogram into slices, each of which is an output.
LoggerOutputs add_histogram(Arguments& arguments, const std::string& title,
                            const std::vector<LoggerAxis>& axes, bool of_transfer = false);

}  // namespace psim::volumes
