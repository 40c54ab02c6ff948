#include "lib/runner/optimize/method/evolution.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

namespace psim::optimize {

Point NormalNumbers::next(Eigen::Index count) {
  Point numbers(count);
  for (double& number : numbers) {
    const auto uniforms = stream_.uniforms(kernel::random_key(0, 0), true);
    number = kernel::normals(uniforms[0], uniforms[1])[0];
  }
  return numbers;
}

Matrix with_eigenvalues(const Matrix& symmetric, const std::function<double(double)>& function) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  Point values = solver.eigenvalues();
  for (double& value : values) value = function(value);
  const Matrix scaled = solver.eigenvectors() * values.asDiagonal();
  return scaled * solver.eigenvectors().transpose();
}

Evolution::Evolution(const Point& start, double width, const std::vector<double>& steps, int population)
    : population_(population),
      weights_(population / 2),
      mean_(start),
      scale_(width),
      covariance_(Matrix::Identity(start.size(), start.size())),
      scale_path_(Point::Zero(start.size())),
      covariance_path_(scale_path_) {
  for (Eigen::Index i = 0; i < weights_.size(); ++i)
    weights_[i] = std::log((population + 1) / 2.0) - std::log(static_cast<double>(i + 1));
  weights_ /= weights_.sum();
  // With this width, one trial in twenty still gives a whole number one of its neighbours.
  constexpr double kLeastWidthInSteps = 0.25;
  least_widths_ = kLeastWidthInSteps * as_point(steps);
  limit_widths();
}

Point Evolution::draw() { return mean_ + shape() * normal_.next(mean_.size()); }

// The rates are the usual ones for n dimensions and mu effective parents.
void Evolution::learn(std::span<const Point> ranked) {
  const auto n = static_cast<double>(mean_.size());
  const double mu = 1 / weights_.squaredNorm();
  const double scale_rate = (mu + 2) / (n + mu + 5), path_rate = (4 + mu / n) / (n + 4 + 2 * mu / n);
  const double damping = 1 + scale_rate + 2 * std::max(0.0, std::sqrt((mu - 1) / (n + 1)) - 1);
  const double rank_one_rate = 2 / ((n + 1.3) * (n + 1.3) + mu);
  const double rank_mu_rate =
      std::min(1 - rank_one_rate, 2 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
  const double usual_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

  Matrix steps(mean_.size(), weights_.size());
  for (Eigen::Index i = 0; i < weights_.size(); ++i) steps.col(i) = (ranked[i] - mean_) / scale_;
  const Point step = steps * weights_;
  const auto fade = [mu](Point& path, double rate, const Point& last) {
    path = (1 - rate) * path + std::sqrt(rate * (2 - rate) * mu) * last;
  };
  mean_ += scale_ * step;
  fade(scale_path_, scale_rate, inverse_root_ * step);
  // While the scale is far too small, its growth must not stretch the covariance too.
  const bool is_running = scale_path_.norm() > (1.4 + 2 / (n + 1)) * usual_length;
  fade(covariance_path_, path_rate, (is_running ? 0.0 : 1.0) * step);
  const Matrix weighted = steps * weights_.asDiagonal();
  const Matrix scatter = weighted * steps.transpose();
  covariance_ = (1 - rank_one_rate - rank_mu_rate) * covariance_ + rank_mu_rate * scatter;
  covariance_ += (rank_one_rate * covariance_path_) * covariance_path_.transpose();
  widen(std::exp(std::min(1.0, scale_rate / damping * (scale_path_.norm() / usual_length - 1))));
}

void Evolution::move_to(const Point& mean) {
  mean_ = mean;
  scale_path_.setZero();
}

void Evolution::widen(double factor) {
  scale_ *= factor;
  limit_widths();
}

void Evolution::stretch(const Matrix& covariance) {
  covariance_ = Matrix(root_ * covariance) * root_;
  limit_widths();
}

// A parameter without effect would otherwise spread far beyond its bounds.
void Evolution::limit_widths() {
  constexpr double kMostWidth = 0.35, kMostCondition = 1e14;
  for (Eigen::Index i = 0; i < mean_.size(); ++i) {
    const double shrinking = std::min(1.0, kMostWidth / widths()[i]);
    covariance_.row(i) *= shrinking;
    covariance_.col(i) *= shrinking;
    covariance_(i, i) = std::max(covariance_(i, i), std::pow(least_widths_[i] / scale_, 2));
  }
  const double least = covariance_.trace() / kMostCondition;
  root_ = with_eigenvalues(covariance_, [&](double value) { return std::sqrt(std::max(value, least)); });
  inverse_root_ = with_eigenvalues(root_, [](double value) { return 1 / value; });
}

}  // namespace psim::optimize
