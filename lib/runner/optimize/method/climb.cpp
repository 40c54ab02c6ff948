// A search first spreads trials over the whole cube, since an instrument's merit is often flat but for a
// narrow peak. An evolution strategy then starts from the best of them. The trials of a generation have the
// same rays, and get more of them when the noise begins to decide their order. After every few generations,
// the places that look best meet in a play-off. The search has settled when two play-offs in a row have
// gained nothing.
#include "lib/runner/optimize/method/climb.hpp"

#include <algorithm>
#include <cmath>

#include "lib/runner/optimize/method/evolution.hpp"
#include "lib/runner/optimize/method/parabola.hpp"

namespace psim::optimize {
namespace {

constexpr double kShareOfMerit = 0.01;     // The tolerance is this share of the merit.
constexpr double kLeastFitTolerance = 10;  // A parabola resolves the rest of a chi-squared.
// These are shares of the tolerance.
constexpr double kLowEnoughNoise = 1.0 / 3, kCloseSpread = 3, kLeastGain = 0.1;
// These are ratios of a generation's noise to its spread.
constexpr double kHarmlessNoise = 0.2, kBearableNoise = 0.7;
// Each stage leaves these shares of the time to those that follow.
constexpr double kTimeAfterSpreading = 0.7, kTimeAfterGenerations = 0.33, kTimeAfterPlayOffs = 0.26;
constexpr double kTimeAfterGenerationsOfFit = 0.6;
constexpr int kTrialsOfPlayOff = 4, kScaleOfPlayOff = 4;

class Climb {
 public:
  explicit Climb(const Landscape& landscape)
      : landscape_(landscape),
        region_(landscape),
        dimensions_(std::ssize(landscape.steps)),
        trials_left_(landscape.most_trials > 0 ? landscape.most_trials : usual_trials(dimensions_)) {}

  std::optional<Summit> run() {
    spread_trials();
    if (samples_.empty() || winner_of(samples_).has_failed()) return std::nullopt;
    const std::size_t spread = samples_.size();
    Evolution evolution = start_evolution();
    if (trials_left_ > 2 * evolution.population() + kTrialsOfPlayOff) report_best();
    int idle_play_offs = 0;
    for (bool goes_on = true; goes_on && idle_play_offs < 2;) {
      const std::size_t first_sample = samples_.size();
      std::vector<Point> close_means;
      for (Eigen::Index i = 0; goes_on && i < std::max<Eigen::Index>(3, dimensions_); ++i) {
        goes_on = add_generation(evolution);
        if (!is_close_) close_means.clear();
        close_means.push_back(evolution.mean());
      }
      if (first_sample == samples_.size()) break;
      const bool has_gained = play_off(evolution, close_means, first_sample, !goes_on);
      idle_play_offs = has_gained || !is_close_ ? 0 : idle_play_offs + 1;
      if (evolution.widths().maxCoeff() < landscape_.smallest_step) idle_play_offs = 2;
      if (goes_on && idle_play_offs < 2) report_best();
    }
    const Matrix shape = evolution.shape();
    return Summit{
        .place = as_place(best_),
        .shape = {shape.data(), shape.data() + shape.size()},
        .sampling = {sampling_.stream + 1, sampling_.scale},
        .noise = standing_.noise,
        .error = standing_.best.error * std::sqrt(static_cast<double>(samples_.back().sampling.scale)),
        .tolerance = tolerance(),
        .has_climbed = samples_.size() > spread,
        .has_settled = idle_play_offs == 2};
  }

 private:
  Sample measure(const Point& point, Sampling sampling) {
    --trials_left_;
    return {point, sampling, landscape_.measure(as_place(point), sampling)};
  }

  // Conditions may leave so little of the cube that no point of the sequence falls there by itself.
  std::optional<Point> next_allowed_point(int& number) const {
    constexpr int kMostPoints = 30, kMostRepairs = 30;
    for (int i = 0; i < kMostPoints + kMostRepairs; ++i) {
      const Point point = region_.snapped(as_point(spread_place(dimensions_, number++)));
      if (region_.allows(point)) return point;
      if (i < kMostPoints) continue;
      if (auto repaired = region_.repaired(point, Point::Ones(dimensions_))) return repaired;
    }
    return std::nullopt;
  }

  bool is_flat() const {
    const Sample& best = winner_of(samples_);
    return std::ranges::all_of(samples_, [&](const Sample& sample) {
      return sample.has_failed() ||
             (sample.cost() == best.cost() && shortfall_of(sample) == shortfall_of(best));
    });
  }

  // While all trials give the same, more are spread.
  void spread_trials() {
    constexpr double kShareOfTrials = 0.4;
    const double wanted =
        std::min(20.0 + 20.0 * static_cast<double>(dimensions_), kShareOfTrials * trials_left_);
    if (landscape_.guess) {
      const Point guess = region_.snapped(as_point(*landscape_.guess));
      if (region_.allows(guess)) samples_.push_back(measure(guess, sampling_));
    }
    for (int number = 0; trials_left_ > 0;) {
      const bool has_enough = static_cast<double>(samples_.size()) >= wanted &&
                              trials_left_ >= kLeastPopulation + kTrialsOfPlayOff;
      if (!samples_.empty() &&
          ((has_enough && !is_flat()) || !landscape_.has_time_for(1, 1, kTimeAfterSpreading)))
        return;
      const std::optional<Point> point = next_allowed_point(number);
      if (!point) return;
      samples_.push_back(measure(*point, sampling_));
    }
  }

  Evolution start_evolution() {
    constexpr double kMostFirstWidth = 0.2;
    const auto dimensions = static_cast<double>(dimensions_);
    const auto spread = static_cast<double>(samples_.size());
    best_ = winner_of(samples_).point;
    standing_ = standing_of(samples_);
    std::vector<double> costs;
    for (Sample& sample : samples_) {
      if (!sample.has_failed()) costs.push_back(sample.cost());
      sample.weight = weight_of_generation();
    }
    std::ranges::sort(costs);
    typical_cost_ = costs[costs.size() / 2];
    // This is twice the usual population, which noise calls for.
    const int population = std::clamp((trials_left_ - kTrialsOfPlayOff) / 4, kLeastPopulation,
                                      9 + static_cast<int>(6 * std::log(dimensions)));
    return {best_, std::min(kMostFirstWidth, 0.5 * std::pow(spread, -1 / dimensions)), landscape_.steps,
            population};
  }

  // A share of a merit that is about zero would be no measure, so its distance from a typical one serves
  // then.
  double tolerance() const {
    const auto [cost, error] = standing_.best;
    if (landscape_.is_fit) return std::max(kLeastFitTolerance, kShareOfMerit * cost);
    const double gain = std::abs(typical_cost_ - cost);
    const bool is_zero = std::abs(cost) < std::max(5 * error, 1e-4 * gain);
    return kShareOfMerit * std::max(std::abs(cost), is_zero ? gain : 0);
  }

  // A parabola misses the costs of a wide generation by a share of their spread.
  double weight_of_generation() const {
    const double variance = std::pow(standing_.noise, 2) + std::pow(0.2 * standing_.spread, 2);
    return std::isnormal(variance) ? 1 / variance : std::numeric_limits<float>::min();
  }

  // Returns a point as it was drawn, and the allowed one that is tried for it.
  std::pair<Point, Point> draw(Evolution& evolution) const {
    constexpr int kMostDraws = 50;
    Point drawn;
    for (int i = 0; i < kMostDraws; ++i) {
      drawn = evolution.draw();
      if (const auto repaired = region_.repaired(drawn, evolution.widths())) return {drawn, *repaired};
    }
    return {drawn, best_};
  }

  // Returns false if the trials or the time do not allow it.
  bool add_generation(Evolution& evolution) {
    const int population = evolution.population();
    if (trials_left_ < population + kTrialsOfPlayOff ||
        !landscape_.has_time_for(population, sampling_.scale,
                                 landscape_.is_fit ? kTimeAfterGenerationsOfFit : kTimeAfterGenerations))
      return false;
    std::vector<Point> drawn;
    for (int i = 0; i < population; ++i) {
      const auto [point, allowed] = draw(evolution);
      drawn.push_back(point);
      samples_.push_back(measure(allowed, sampling_));
    }
    const std::span generation = std::span(samples_).last(population);
    const Standing standing = standing_of(generation);
    if (std::ranges::all_of(generation, &Sample::has_failed)) {
      evolution.move_to(best_);
      evolution.widen(0.5);
      return true;
    }
    standing_ = standing;
    // The mean may lie outside the region, so that most trials are on its edge. This keeps it near.
    constexpr double kPenaltyOutside = 0.2;
    std::vector<double> costs = standing.costs;
    for (int i = 0; i < population; ++i) {
      generation[i].weight = weight_of_generation();
      const Point outside = (drawn[i] - generation[i].point).cwiseAbs() - as_point(landscape_.steps) / 2;
      costs[i] += kPenaltyOutside * (standing.spread > 0 ? standing.spread : tolerance()) *
                  outside.cwiseMax(0).cwiseQuotient(evolution.widths()).squaredNorm();
    }
    std::vector<Point> ranked;
    for (const std::size_t i : order_of(costs)) ranked.push_back(drawn[i]);
    evolution.learn(ranked);
    handle_noise(evolution);
    return true;
  }

  bool is_noisy() const { return standing_.noise > kHarmlessNoise * standing_.spread; }

  // As in Hansen's uncertainty handling, noise is met with more rays, and then with wider steps. Generations
  // keep their rays while the noise is harmless, so that a beam can be reused.
  void handle_noise(Evolution& evolution) {
    constexpr double kPressureToAct = 0.6, kWidening = 1.4;
    const bool has_enough_rays =
        standing_.noise <= kLowEnoughNoise * tolerance() || 2 * sampling_.scale > landscape_.most_scale;
    is_close_ = has_enough_rays && (standing_.spread <= kCloseSpread * tolerance() || is_noisy());
    if (!is_noisy()) {
      pressure_ = 0;
      return;
    }
    ++sampling_.stream;
    const double ratio = std::min(standing_.noise / standing_.spread / kBearableNoise, 2.0);
    pressure_ = std::max(pressure_ + std::log(ratio), -kPressureToAct / 2);
    if (pressure_ < kPressureToAct) return;
    pressure_ = 0;
    evolution.widen(kWidening);
    if (!has_enough_rays) sampling_.scale *= 2;
  }

  // Returns the bottom of a parabola through the last trials. Noise keeps the evolution from learning in
  // which directions the cost is flat, so the parabola tells it.
  std::optional<Point> consult_parabola(Evolution& evolution, std::size_t first_sample) const {
    const std::size_t wanted = 2 * coefficients_in(dimensions_) + evolution.population();
    const std::size_t count = std::min(samples_.size(), std::max(wanted, samples_.size() - first_sample));
    const Point centre = evolution.mean().cwiseMax(0).cwiseMin(1);
    const auto parabola = fit_parabola(std::span(samples_).last(count), centre, evolution.shape());
    if (!parabola) return std::nullopt;
    // On these grids, the rounding of the tallies does not change the course of the search.
    constexpr double kGridOfPlaces = 1 << 22, kGridOfCurvatures = 1 << 8;
    const Point bottom = centre + evolution.shape() * parabola->step_to_bottom();
    const double typical = parabola->curvature.diagonal().cwiseAbs().mean();
    if (is_close_ && is_noisy() && typical > 0) {
      constexpr double kFlattest = 0.1, kSteepest = 2;
      const Matrix relative =
          (parabola->curvature / typical * kGridOfCurvatures).array().round() / kGridOfCurvatures;
      evolution.stretch(with_eigenvalues(
          relative, [&](double value) { return 1 / std::clamp(value, kFlattest, kSteepest); }));
    }
    return region_.repaired((bottom * kGridOfPlaces).array().round() / kGridOfPlaces, evolution.widths());
  }

  // Returns points that differ from that one by 1 in one whole number. Where a step breaks a condition, the
  // real parameters give way. They may then take up the room that the opposite step makes.
  std::vector<Point> neighbours_of(const Point& point, const Point& widths) const {
    const Point real_widths = (as_point(landscape_.steps).array() > 0).select(0, widths);
    std::vector<Point> neighbours;
    for (Eigen::Index i = 0; i < dimensions_; ++i) {
      for (const double size : {-landscape_.steps[i], landscape_.steps[i]}) {
        if (std::abs(size) < widths[i]) continue;
        const Point step = size * Point::Unit(dimensions_, i), plain = region_.snapped(point + step);
        const std::optional<Point> near = region_.repaired(plain, real_widths);
        if (!near) continue;
        neighbours.push_back(*near);
        if (const auto opposite = region_.repaired(point - step - 3 * (*near - plain), real_widths))
          neighbours.push_back(*opposite);
      }
    }
    return neighbours;
  }

  // Finds the new best place, and returns whether it gains on the last by more than noise or a trifle.
  bool play_off(Evolution& evolution, const std::vector<Point>& means, std::size_t first_sample,
                bool is_last) {
    Point average = Point::Zero(dimensions_);
    for (const Point& mean : means) average += mean / static_cast<double>(means.size());
    const Point centre = region_.repaired(average, evolution.widths()).value_or(best_);
    const std::optional<Point> bottom = consult_parabola(evolution, first_sample);
    std::vector<Point> entrants = {best_, centre, bottom.value_or(centre),
                                   winner_of(std::span(samples_).last(evolution.population())).point};
    if (is_close_ || is_last)
      std::ranges::copy(neighbours_of(centre, evolution.widths()), std::back_inserter(entrants));

    Sampling sampling = sampling_;
    if (is_noisy() && (is_close_ || is_last)) {
      sampling.scale = landscape_.affordable(kScaleOfPlayOff * static_cast<double>(sampling.scale),
                                             kTrialsOfPlayOff, kTimeAfterPlayOffs);
      ++sampling_.stream;
    }
    std::vector<Sample> played;
    for (const Point& point : entrants) {
      if (trials_left_ > 0 && std::ranges::count(played, point, &Sample::point) == 0)
        played.push_back(measure(point, sampling));
    }
    const Sample& winner = winner_of(played);
    const auto beats = [&](const Point& point, double least_gain) {
      const Sample& other = *std::ranges::find(played, point, &Sample::point);
      if (shortfall_of(other) > 0) return shortfall_of(winner) < shortfall_of(other) / 2;
      return other.cost() - winner.cost() > least_gain + 2 * unshared_noise(std::array{&winner, &other});
    };
    const bool has_gained = beats(best_, kLeastGain * tolerance());
    // The evolution follows a parabola that leads it, and goes back to a peak that it has lost.
    if (bottom && winner.point == *bottom && beats(centre, 0)) {
      evolution.move_to(winner.point);
    } else if (beats(centre, 2 * standing_.spread)) {
      evolution.move_to(winner.point);
      evolution.widen(0.7);
    }
    best_ = winner.point;
    return has_gained;
  }

  void report_best() {
    if (trials_left_ == 0) return;
    ++sampling_.stream;
    measure(best_, sampling_);
    landscape_.report(as_place(best_), sampling_);
  }

  static constexpr int kLeastPopulation = 4;

  const Landscape& landscape_;
  Region region_;
  Eigen::Index dimensions_;
  int trials_left_;
  Sampling sampling_;
  std::vector<Sample> samples_;  // These are the spread trials and the generations, without the play-offs.
  Standing standing_;            // This is the last generation's.
  Point best_;
  double typical_cost_ = 0;  // This is the median of the spread trials.
  double pressure_ = 0;      // This grows while the generations are too noisy.
  bool is_close_ = false;    // The last generation had rays enough, and costs near each other.
};

}  // namespace

// This is the Kronecker sequence whose steps are powers of the root of x^(d+1) = x + 1.
Place spread_place(std::size_t dimensions, int number) {
  double root = 2;
  for (int i = 0; i < 60; ++i) root = std::pow(1 + root, 1 / static_cast<double>(dimensions + 1));
  Place place(dimensions);
  double step = 1;
  for (double& coordinate : place) coordinate = std::fmod(0.5 + number * (step /= root), 1);
  return place;
}

int usual_trials(std::size_t dimensions) {
  return static_cast<int>(200 + 300 * dimensions + 20 * dimensions * dimensions);
}

std::optional<Summit> climb(const Landscape& landscape) { return Climb(landscape).run(); }

}  // namespace psim::optimize
