#pragma once

#include <span>

#include "kernels/core/random.hpp"
#include "lib/runner/optimize/method/region.hpp"

namespace psim::optimize {

// This gives normal numbers that are the same in every search, so that a resumed one takes the same steps.
class NormalNumbers {
 public:
  explicit NormalNumbers(std::uint64_t sequence) : stream_{sequence, 0, 0} {}
  Point next(Eigen::Index count);

 private:
  kernel::Stream<double> stream_;
};

// This is the evolution strategy with covariance matrix adaptation (CMA-ES) of Hansen and Ostermeier. It
// draws each generation of trials from a normal distribution, and moves that towards the better half. It uses
// only their order, and averages over many of them, so noise slows it down but does not lead it astray.
class Evolution {
 public:
  // `steps` are those of the Landscape.
  Evolution(const Point& start, double width, const std::vector<double>& steps, int population);

  Point draw();
  // The points must be those of one generation as they were drawn, with the best first.
  void learn(std::span<const Point> ranked);
  void move_to(const Point& mean);
  void widen(double factor);
  // The normal numbers that make the steps get this covariance.
  void stretch(const Matrix& covariance);

  int population() const { return population_; }
  const Point& mean() const { return mean_; }
  // Returns the square root of the distribution's covariance.
  Matrix shape() const { return scale_ * root_; }
  // Returns the distribution's standard deviation along each parameter.
  Point widths() const { return scale_ * covariance_.diagonal().cwiseSqrt(); }

 private:
  void limit_widths();

  int population_;
  Point weights_, least_widths_;
  Point mean_;
  double scale_;
  Matrix covariance_, root_, inverse_root_;
  Point scale_path_, covariance_path_;  // These are fading sums of the mean's steps.
  NormalNumbers normal_{0};
};

// Returns a symmetric matrix with the function applied to its eigenvalues.
Matrix with_eigenvalues(const Matrix& symmetric, const std::function<double(double)>& function);

}  // namespace psim::optimize
