#include "lib/runner/optimize/unit_search.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>

namespace psim {
namespace {

constexpr double kShareForSpreading = 0.4;

// Returns a point of the Kronecker sequence whose steps are powers of the root of x^(d+1) = x + 1. Any number
// of its first points covers the cube evenly.
std::vector<double> spread_point(std::size_t dimensions, int number) {
  double root = 2;
  for (int i = 0; i < 60; ++i) root = std::pow(1 + root, 1 / static_cast<double>(dimensions + 1));
  std::vector<double> point(dimensions);
  double step = 1;
  for (double& coordinate : point) coordinate = std::fmod(0.5 + number * (step /= root), 1);
  return point;
}

void refine(std::vector<double> start, double step, double smallest_step, int budget, const Cost& cost) {
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> simplex(
      nlopt_create(NLOPT_LN_NELDERMEAD, static_cast<unsigned>(start.size())), nlopt_destroy);
  struct Call {
    const Cost& cost;
    nlopt_opt optimizer;
    std::exception_ptr error;  // An exception cannot pass through NLopt, which is C.
  } call{cost, simplex.get()};
  const auto objective = [](unsigned count, const double* place, double* /*gradient*/, void* data) {
    Call& own = *static_cast<Call*>(data);
    try {
      if (!own.error) return own.cost({place, place + count});
    } catch (...) {
      own.error = std::current_exception();
      nlopt_force_stop(own.optimizer);
    }
    return 0.0;
  };
  nlopt_set_min_objective(simplex.get(), objective, &call);
  nlopt_set_lower_bounds1(simplex.get(), 0);
  nlopt_set_upper_bounds1(simplex.get(), 1);
  nlopt_set_initial_step1(simplex.get(), step);
  nlopt_set_xtol_abs1(simplex.get(), smallest_step);
  nlopt_set_maxeval(simplex.get(), budget);
  double least = 0;
  nlopt_optimize(simplex.get(), start.data(), &least);  // The caller has seen the best, however it ends.
  if (call.error) std::rethrow_exception(call.error);
}

}  // namespace

void search_unit_cube(std::size_t dimensions, const std::optional<std::vector<double>>& guess, int budget,
                      const Cost& cost, double smallest_step) {
  double least = std::numeric_limits<double>::infinity();
  std::vector<double> best;
  bool is_flat = true;
  int calls = 0;
  const Cost watched = [&](const std::vector<double>& point) {
    const double value = cost(point);
    ++calls;
    is_flat = is_flat && (value == least || std::isinf(value) || std::isinf(least));
    if (value < least) best = point;
    least = std::min(least, value);
    return value;
  };
  if (guess) watched(*guess);
  for (int number = 0; calls < budget && (calls < kShareForSpreading * budget || is_flat); ++number)
    watched(spread_point(dimensions, number));

  // A simplex can collapse early, against a bound or on a ridge, so it starts again while that gains.
  double step = std::min(0.25, 0.5 * std::pow(calls, -1 / static_cast<double>(dimensions)));
  for (double before = INFINITY; calls < budget && least < before; step /= 2) {
    before = least;
    refine(best, step, smallest_step, budget - calls, watched);
  }
}

}  // namespace psim
