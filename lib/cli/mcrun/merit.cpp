#include "lib/cli/mcrun/merit.hpp"

#include <fmt/core.h>

#include <regex>

#include "lib/script/program.hpp"

namespace psim::mcrun {
namespace {

// The expression is Python's, and differs from C's in its names and its powers.
std::string as_c(const std::string& python) {
  const std::string operand = R"((\w*\([^()]*\)|[\w.]+))";
  std::string text = std::regex_replace(python, std::regex(R"(\bd\.values\[(\d)\])"), "d.values$1");
  text = std::regex_replace(text, std::regex(R"(\bd\.)"), "d_");
  return std::regex_replace(text, std::regex(operand + R"(\s*\*\*\s*(-?))" + operand), "pow($1, $2$3)");
}

// As in mcrun, a monitor without a width counts as 1 wide, so that it can be divided by.
script::Bindings names_of(const mccode::Dataset& dataset) {
  const auto& [x, y] = dataset.moments;
  const double width = x.width > 0 ? x.width : 1, rays = static_cast<double>(dataset.total_rays);
  const double height = y.width > 0 ? y.width : dataset.layout.axes.size() == 2 ? width : 1;
  const auto [intensity, error] = dataset.total;
  return {{"d_intensity", intensity}, {"d_error", error},  {"d_count", rays},  {"d_values0", intensity},
          {"d_values1", error},       {"d_values2", rays}, {"d_X0", x.centre}, {"d_dX", width},
          {"d_Y0", y.centre},         {"d_dY", height}};
}

}  // namespace

double merit_of(const Request& request, Particle particle, const std::vector<mccode::Dataset>& datasets) {
  const script::Source expression{as_c(request.merit.empty() ? "d.intensity" : request.merit),
                                  {"--optimize-eval"}};
  const std::string& wanted = request.mcrun.merit_monitor;
  script::Program program({.particle = particle});
  std::vector<std::string> others;
  double sum = 0;
  for (const mccode::Dataset& dataset : datasets) {
    if (!wanted.empty() && dataset.layout.component != wanted) {
      others.push_back(dataset.layout.component);
      continue;
    }
    const script::Value value = program.evaluate(expression, names_of(dataset));
    if (std::holds_alternative<std::string>(value))
      throw InputError(expression.where, "it is text, and not a number.");
    sum += script::as_real(value);
  }
  if (others.size() == datasets.size())
    throw InputError(
        fmt::format("--optimize: there is no monitor '{}'.{}", wanted, did_you_mean(wanted, others)));
  return sum;
}

}  // namespace psim::mcrun
