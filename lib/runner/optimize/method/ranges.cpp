#include "lib/runner/optimize/method/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "lib/runner/optimize/method/evolution.hpp"
#include "lib/runner/optimize/method/parabola.hpp"

namespace psim::optimize {
namespace {

// These shares of the time are planned to be left, and must be left, for the run that confirms the best.
constexpr double kTimeAfterRanges = 0.12, kLeastTimeLeft = 0.08;
constexpr double kRunsForRange = 6;

Matrix shape_of(const Summit& summit) {
  return Matrix::Map(summit.shape.data(), std::ssize(summit.place), std::ssize(summit.place));
}

// A scan follows the cost along one parameter. All its runs have the same rays, so their differences are
// less noisy than they are themselves.
class Scan {
 public:
  Scan(const Landscape& landscape, const Sample& centre, Eigen::Index axis)
      : landscape_(landscape),
        region_(landscape),
        centre_(centre),
        axis_(axis),
        profile_{{centre.point[axis], centre.outcome.merit}} {}

  // Returns how far the region reaches in that direction, if that is less than the distance.
  double allowed(double direction, double distance) const {
    double inside = 0, outside = std::min(distance, direction > 0 ? 1 - start() : start());
    if (region_.allows(point_at(direction * outside))) return distance_to(direction * outside);
    constexpr int kHalvings = 24;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (inside + outside) / 2;
      (region_.allows(point_at(direction * middle)) ? inside : outside) = middle;
    }
    return distance_to(direction * inside);
  }

  // Returns how much the cost has risen there. That is infinite if the run fails or breaks a condition.
  double rise_at(double offset) {
    const Point point = point_at(offset);
    const Sample sample{point, centre_.sampling, landscape_.measure(as_place(point), centre_.sampling)};
    if (sample.has_failed()) return INFINITY;
    profile_.push_back({point[axis_], sample.outcome.merit});
    for (std::size_t i = 0; i < sample.outcome.margins.size(); ++i) {
      if (sample.outcome.margins[i].value < std::min(0.0, centre_.outcome.margins[i].value)) return INFINITY;
    }
    noise_of_rise_ = std::numbers::sqrt2 * unshared_noise(std::array{&centre_, &sample});
    return sample.cost() - centre_.cost();
  }

  // Returns the end of the range in that direction, or NaN if the time runs out.
  double end_of_range(double direction, double distance, double tolerance) {
    constexpr int kMostRuns = 12;
    const double step = landscape_.steps[axis_];
    Probe inner{0, 0}, outer{INFINITY, INFINITY}, last{0, 0};
    double power = 2;
    for (int run = 0; run < kMostRuns; ++run) {
      if (!has_time()) return NAN;
      const double wanted = std::min(std::max(distance, inner.distance + step), outer.distance - step);
      const double reached = allowed(direction, wanted);
      if (reached <= inner.distance * (1 + 1e-6) + step / 2) return start() + direction * inner.distance;
      const double rise = rise_at(direction * reached);
      (rise <= tolerance ? inner : outer) = {reached, rise};
      has_risen_ = has_risen_ || rise > tolerance / 2;
      power = power_between(last, {reached, rise}).value_or(power);
      last = {reached, rise};
      distance = crossing(inner, outer, tolerance, power);
      if (step == 0 &&
          (std::abs(rise - tolerance) < 0.3 * tolerance || outer.distance < 1.1 * inner.distance)) {
        relative_error_ = std::max(relative_error_, noise_of_rise_ / (power * tolerance));
        return start() + direction * allowed(direction, distance);
      }
    }
    return start() + direction * inner.distance;
  }

  bool has_time() const { return landscape_.has_time_for(1, centre_.sampling.scale, kLeastTimeLeft); }

  // This is false if the range has ended only at bounds and conditions.
  bool has_risen() const { return has_risen_; }

  // Returns the share of its distance by which noise moves the worse end of the range.
  double relative_error() const { return relative_error_; }

  std::vector<ProfilePoint> profile() {
    std::ranges::sort(profile_, {}, &ProfilePoint::value);
    return profile_;
  }

 private:
  struct Probe {
    double distance, rise;
  };

  // The rise goes as the square of the distance from a smooth peak, and as the distance itself from a bound
  // or a condition. Two probes that are far enough apart show that power.
  static std::optional<double> power_between(const Probe& a, const Probe& b) {
    const double apart = std::log(a.distance / b.distance), power = std::log(a.rise / b.rise) / apart;
    if (!std::isfinite(power) || std::abs(apart) < 0.2) return std::nullopt;
    return std::clamp(power, 1.0, 2.0);
  }

  static double crossing(const Probe& inner, const Probe& outer, double tolerance, double power) {
    constexpr double kMostGrowth = 4, kLeastShare = 0.05;
    const auto root = [&](double rise) { return std::pow(std::max(rise, 0.0), 1 / power); };
    const double from = root(inner.rise), to = root(outer.rise), wanted = root(tolerance);
    if (std::isinf(outer.distance))
      return inner.distance * (wanted < kMostGrowth * from ? wanted / from : kMostGrowth);
    const double share = std::isinf(to) ? 0.5 : (wanted - from) / (to - from);
    return std::lerp(inner.distance, outer.distance, std::max(share, kLeastShare));
  }

  double start() const { return centre_.point[axis_]; }
  double distance_to(double offset) const { return std::abs(point_at(offset)[axis_] - start()); }
  Point point_at(double offset) const {
    return region_.snapped(centre_.point + offset * Point::Unit(centre_.point.size(), axis_));
  }

  const Landscape& landscape_;
  Region region_;
  const Sample& centre_;
  Eigen::Index axis_;
  std::vector<ProfilePoint> profile_;
  bool has_risen_ = false;
  double noise_of_rise_ = 0, relative_error_ = 0;  // The first is that of the last run.
};

// Sets the range along one axis, and returns the relative error of its ends. `width` is that of the last
// trials.
double scan_range(const Landscape& landscape, const Sample& centre, Eigen::Index axis, double width,
                  double tolerance, ParameterRange& range) {
  constexpr double kLeastFirstDistance = 1e-3;
  const double first = std::max(2 * width, kLeastFirstDistance);
  Scan scan(landscape, centre, axis);
  const double low = scan.end_of_range(-1, first, tolerance);
  const double high = scan.end_of_range(1, std::max(first, centre.point[axis] - low), tolerance);
  const double leeway =
      std::isnan(high - low) ? width : std::max((high - low) / 2, scan.has_risen() ? 0 : kLeastFirstDistance);
  range = {.low = low, .high = high, .leeway = leeway, .profile = scan.profile()};
  return scan.relative_error();
}

Sample measure_summit(const Landscape& landscape, Summit& summit) {
  const Sampling sampling{summit.sampling.stream++, summit.sampling.scale};
  return {as_point(summit.place), sampling, landscape.measure(summit.place, sampling)};
}

// With a tenth of the variance, the simulation adds 5 % to the errors.
void raise_rays_above_data(const Landscape& landscape, Summit& summit, double runs) {
  for (;;) {
    // One run gives the share only to about half of itself.
    constexpr int kRuns = 6;
    double share = 0;
    for (int i = 0; i < kRuns; ++i)
      share += simulations_share_in(measure_summit(landscape, summit).outcome.merit) / kRuns;
    const std::uint64_t scale = summit.sampling.scale;
    if (!(share > 0.1)) return;
    summit.sampling.scale =
        std::max(scale, landscape.affordable(2 * static_cast<double>(scale), runs, kTimeAfterRanges));
    if (summit.sampling.scale == scale) return;
  }
}

// Each group of runs has fresh rays. Returns the runs, and sets the summit's noise.
std::vector<Sample> sample_around(const Landscape& landscape, Summit& summit, const Matrix& shape,
                                  Eigen::Index runs) {
  const Eigen::Index dimensions = shape.rows();
  const Region region(landscape);
  NormalNumbers normal(summit.sampling.stream);
  std::vector<Sample> samples;
  double variance = 0, groups = 0;
  for (Eigen::Index drawn = 0; drawn < runs; ++summit.sampling.stream, ++groups) {
    const std::size_t first = samples.size();
    for (Eigen::Index pair = 0; pair < dimensions + 3; ++pair, drawn += 2) {
      // On two shells, no sample lies far out, where the chi-squared is no longer a parabola.
      const double radius = (pair % 3 == 0 ? 0.4 : 1.2) * std::sqrt(static_cast<double>(dimensions));
      const Point step = shape * Point(radius * normal.next(dimensions).normalized());
      for (const double sign : {1, -1}) {
        if (const auto point = region.repaired(as_point(summit.place) + sign * step, shape.rowwise().norm()))
          samples.push_back({*point, summit.sampling, landscape.measure(as_place(*point), summit.sampling)});
      }
    }
    variance += std::pow(standing_of(std::span(samples).subspan(first)).noise, 2);
  }
  summit.noise = std::sqrt(variance / groups);
  return samples;
}

// A bowl is the bottom of a chi-squared.
struct Bowl {
  Matrix precision;  // This is the inverse of the parameters' covariance.
  Point last_step;   // The bottom is uncertain by about as much as the last parabola has moved it.
};

// Each round suits the width of its samples to the last parabola. If the rounds or the time run out first,
// the last that was roughly suited serves, if any was.
std::optional<Bowl> find_bowl(const Landscape& landscape, Summit& summit, Eigen::Index runs) {
  constexpr int kMostRounds = 7;
  constexpr double kMostWidth = 0.3, kMostWidening = 4, kCloseFit = 2, kRoughFit = 6;
  const double short_step =
      0.1 * static_cast<double>(summit.place.size() + 1);  // This is a change of chi-squared.
  const auto inverse = [](double value) { return 1 / value; };
  Matrix shape = shape_of(summit);
  std::optional<Bowl> bowl;
  const Matrix identity = Matrix::Identity(shape.rows(), shape.rows());
  for (int round = 0; round < kMostRounds; ++round) {
    if (!landscape.has_time_for(static_cast<double>(runs), summit.sampling.scale, kLeastTimeLeft)) break;
    const Point centre = as_point(summit.place);
    const auto parabola = fit_parabola(sample_around(landscape, summit, shape, runs), centre, shape);
    if (!parabola) break;
    // The samples should raise the chi-squared by so much along each direction, to stand clear of its noise.
    const double rise = std::max(2.0, 3 * summit.noise);
    const Matrix curvature =
        with_eigenvalues(parabola->curvature, [](double value) { return std::max(value / 2, 0.0); });
    const Matrix narrowing = curvature / rise + shape * shape / (kMostWidth * kMostWidth);
    double misfit = 1;
    const Matrix widening = with_eigenvalues(narrowing, [&](double value) {
      misfit = std::max({misfit, 1 / value, value / 2});
      return 1 / std::max(value, 1 / (kMostWidening * kMostWidening));
    });
    const auto bottom =
        Region(landscape).repaired(centre + shape * parabola->step_to_bottom(), shape.rowwise().norm());
    if (bottom) summit.place = as_place(*bottom);
    const Point step = as_point(summit.place) - centre;
    const Matrix whitening = with_eigenvalues(shape, inverse);
    // The bounds say a little too, so no error is larger than the distance between them.
    const Matrix precision = Matrix(whitening * curvature) * whitening + identity;
    if (misfit < kRoughFit) bowl = {precision, step};
    if (misfit < kCloseFit && step.dot(precision * step) < short_step) break;
    shape = with_eigenvalues(Matrix(shape * widening) * shape,
                             [](double value) { return std::sqrt(std::max(value, 1e-24)); });
  }
  return bowl;
}

}  // namespace

// The error of a chi-squared is about 2 sqrt(share chi^2).
double simulations_share_in(const Estimate& chi2) {
  return chi2.error * chi2.error / (4 * std::max(chi2.value, 1.0));
}

std::vector<ParameterRange> find_ranges(const Landscape& landscape, Summit& summit) {
  const double most_scale = 16 * static_cast<double>(summit.sampling.scale);
  // This noise moves the ends of a range by a tenth of their distance.
  const double excess = summit.tolerance > 0 ? summit.noise / (summit.tolerance / 6) : 0;
  summit.sampling.scale =
      landscape.affordable(std::min(4.0, excess * excess) * static_cast<double>(summit.sampling.scale),
                           kRunsForRange * static_cast<double>(summit.place.size()), kTimeAfterRanges);
  const Sample centre = measure_summit(landscape, summit);
  const Point widths = shape_of(summit).rowwise().norm();
  std::vector<ParameterRange> ranges(summit.place.size());
  for (Eigen::Index i = 0; i < widths.size() && !centre.has_failed(); ++i) {
    const double error = scan_range(landscape, centre, i, widths[i], summit.tolerance, ranges[i]);
    // Where the cost rises in a straight line, or the trials lay closer than the ends, it takes more rays.
    constexpr double kWantedError = 0.1;
    const std::uint64_t scale = landscape.affordable(
        std::min(std::pow(error / kWantedError, 2) * static_cast<double>(centre.sampling.scale), most_scale),
        kRunsForRange, kTimeAfterRanges);
    if (!(error > 2 * kWantedError) || scale <= centre.sampling.scale) continue;
    const Sampling more{centre.sampling.stream, scale};
    const Sample sharper{centre.point, more, landscape.measure(summit.place, more)};
    ParameterRange again;
    if (!sharper.has_failed()) scan_range(landscape, sharper, i, widths[i], summit.tolerance, again);
    if (!std::isnan(again.high - again.low)) ranges[i] = std::move(again);
  }
  return ranges;
}

std::vector<ParameterRange> find_errors(const Landscape& landscape, Summit& summit) {
  const Eigen::Index dimensions = std::ssize(summit.place), runs = 40 + 4 * coefficients_in(dimensions);
  const double all_runs = 4 * static_cast<double>(runs) + kRunsForRange * static_cast<double>(dimensions);
  summit.sampling.scale =
      landscape.affordable(static_cast<double>(summit.sampling.scale), all_runs, kTimeAfterRanges);
  raise_rays_above_data(landscape, summit, all_runs);

  std::vector<ParameterRange> ranges(dimensions);
  const std::optional<Bowl> bowl = find_bowl(landscape, summit, runs);
  summit.tolerance = bowl ? 1 : NAN;
  const Point widths = shape_of(summit).rowwise().norm();
  for (Eigen::Index i = 0; i < dimensions; ++i) ranges[i].leeway = widths[i];
  if (!bowl) return ranges;
  const Matrix covariance = with_eigenvalues(bowl->precision, [](double value) { return 1 / value; });
  const Sample centre = measure_summit(landscape, summit);
  for (Eigen::Index i = 0; i < dimensions; ++i) {
    const double error = std::hypot(std::sqrt(covariance(i, i)), bowl->last_step[i]);
    const double leeway = 1 / std::sqrt(bowl->precision(i, i));
    Scan scan(landscape, centre, i);
    for (const double direction : {-1, 1}) {
      double last = 0;
      for (const double sigmas : {1.5, 3.0, 4.5}) {
        const double distance = scan.allowed(direction, std::max(sigmas * leeway, last + landscape.steps[i]));
        if (distance > std::exchange(last, distance) && scan.has_time()) scan.rise_at(direction * distance);
      }
    }
    ranges[i] = {.error = error, .leeway = leeway, .profile = scan.profile()};
  }
  return ranges;
}

}  // namespace psim::optimize
