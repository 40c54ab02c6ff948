#pragma once

#include <array>
#include <span>

#include "lib/runner/optimize/merit/measured_data.hpp"
#include "lib/runner/optimize/merit/quantities.hpp"
#include "lib/runner/optimize/merit/syntax.hpp"
#include "lib/script/program.hpp"

namespace psim::optimize {

// Within a BinFunction, these name the centre of the bin along the monitor's axes.
inline constexpr std::array<const char*, 2> kCentresOfBin = {"bin_x", "bin_y"};

// This works out one call of a BinFunction for one trial. Its expression is compiled once, and run for each
// bin.
class BinReader {
 public:
  // `names` gives the type of each name in the expression. Throws an InputError if the monitors do not suit.
  BinReader(const BinFunction& call, const MeasuredData* data, const RunResult& heading,
            const script::Bindings& names, const Location& where);

  // `names` are those of the constructor, with the values that they have for whole monitors.
  double value(const std::vector<MonitorResult>& monitors, const script::Bindings& names,
               std::span<const double> limits) const;

 private:
  // An input is an argument of the compiled expression.
  struct Input {
    std::string name;
    int cell = 0;
    std::optional<MonitorQuantity> quantity{};
    std::optional<std::size_t> axis{};  // The input is then the bin's centre along that.
  };
  class Run;

  void choose_monitor(const Location& where);
  double share_within(std::size_t bin, std::span<const double> limits) const;

  const BinFunction& call_;
  const RunResult& heading_;
  script::Program program_;
  script::RayScript script_;
  std::vector<Input> inputs_;
  const MonitorLayout* layout_ = nullptr;  // The bins are those of this monitor.
  std::vector<Datum> data_;
};

}  // namespace psim::optimize
