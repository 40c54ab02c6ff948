#include <fmt/ranges.h>

#include <algorithm>

#include "lib/runner/optimize/digits.hpp"
#include "lib/runner/optimize/method/climb.hpp"
#include "lib/runner/optimize/trial_runner.hpp"

namespace psim {
namespace optimize {
namespace {

constexpr std::uint64_t kUsualMostScale = 4096;

void note(const std::string& text) { MessageScope::send({Message::Kind::kNote, text}); }

// This joins the method, which knows only costs in the unit cube, to an instrument. It runs on the root.
class Optimizer {
 public:
  Optimizer(TrialRunner& runs, Objective& objective, const Bounds& bounds, const RunRequest& request)
      : runs_(runs),
        history_(runs.history()),
        objective_(objective),
        bounds_(bounds),
        request_(request),
        sign_(request.maximizes ? -1 : 1) {}

  void run() {
    Landscape landscape = make_landscape();
    std::optional<Summit> summit = climb(landscape);
    if (!summit) explain_failure();
    warn_if_flat();
    // The runs from here on are no trials. They are not kept, so a resumed search makes them again.
    landscape.measure = [&](const Place& place, Sampling sampling) {
      return as_cost(runs_.trace(bounds_.values_at(place), sampling.stream, sampling.scale));
    };
    constexpr double kLeewayUnlessKnown = 1e-3;
    std::vector<ParameterRange> ranges(summit->place.size(), {.leeway = kLeewayUnlessKnown});
    if (summit->has_climbed) ranges = (landscape.is_fit ? find_errors : find_ranges)(landscape, *summit);
    const Values best = rounded_values(summit->place, ranges, bounds_, landscape);
    const TrialOutcome outcome = runs_.confirm(best, confirming_scale(landscape, *summit));

    Search& search = history_.search();
    search.best = history_.record(best, outcome);
    search.confirmed = outcome.merit;
    search.tolerance = summit->has_climbed ? summit->tolerance : NAN;
    search.has_settled = summit->has_settled;
    for (std::size_t i = 0; i < best.size(); ++i) describe_range(ranges[i], best[i], sign_, search.free[i]);
    warn_of_broken_conditions(outcome);
    if (landscape.is_fit) warn_of_poor_fit(ranges[0].error, outcome.merit);
    history_.conclude();
    runs_.finish();
  }

 private:
  Landscape make_landscape() {
    const int trials = request_.trials > 0 ? request_.trials : usual_trials(bounds_.parameters().size());
    const std::optional<TrialRunner::Start>& start = runs_.start();
    const std::uint64_t ncount = runs_.rays_at(1), most_rays = std::numeric_limits<std::int64_t>::max();
    if (request_.max_ncount && *request_.max_ncount < ncount) {
      throw InputError(
          fmt::format("--max-ncount {} is below the {} rays that the search starts with. Lower -n.",
                      *request_.max_ncount, ncount));
    }
    const std::uint64_t wanted_scale = request_.max_ncount ? *request_.max_ncount / ncount : kUsualMostScale;
    return {.steps = bounds_.steps(),
            .measure = [this](const Place& place, Sampling sampling) { return try_place(place, sampling); },
            .guess = history_.start(),
            .most_trials = std::max(1, trials - 1),  // The run that confirms the best is the last trial.
            .most_scale =
                std::min(wanted_scale, (start ? start->most_rays.value_or(most_rays) : most_rays) / ncount),
            .is_fit = !request_.maximizes && start && objective_.merit().is_chi_squared(start->heading),
            .margins_at =
                [this](const Place& place) {
                  return objective_.margins_before_tracing(runs_.options_at(bounds_.values_at(place)));
                },
            .has_time_for = [this](double runs, std::uint64_t scale,
                                   double share_left) { return has_time_for(runs, scale, share_left); },
            .report = [this](const Place& place, Sampling sampling) { report(place, sampling); }};
  }

  // Until a run has been timed, a resumed search is still going through the trials that it had.
  bool has_time_for(double runs, std::uint64_t scale, double share_left) const {
    const double seconds = runs_.seconds_at(scale);
    return !request_.max_seconds || seconds == 0 ||
           request_.seconds_since_start() + runs * seconds <= (1 - share_left) * *request_.max_seconds;
  }

  TrialOutcome as_cost(TrialOutcome outcome) const {
    outcome.merit.value *= sign_;
    for (double& merit : outcome.partial_merits) merit *= sign_;
    return outcome;
  }

  TrialOutcome try_place(const Place& place, Sampling sampling) {
    const Values values = bounds_.values_at(place);
    std::optional<std::size_t> trial = history_.find(values, sampling.stream, runs_.rays_at(sampling.scale));
    if (!trial) {
      trial = history_.record(values, runs_.trace(values, sampling.stream, sampling.scale));
      is_repeating_ = false;
      if (history_.must_stop()) throw SearchStopped{};
    }
    return as_cost(history_.search().outcomes[*trial]);
  }

  void report(const Place& place, Sampling sampling) {
    const Values values = bounds_.values_at(place);
    Search& search = history_.search();
    const std::optional<std::size_t> trial =
        history_.find(values, sampling.stream, runs_.rays_at(sampling.scale));
    if (!trial || std::isnan(search.outcomes[*trial].merit.value)) return;
    search.best = trial;
    if (is_repeating_) return;
    std::vector<std::string> settings;
    for (std::size_t i = 0; i < values.size(); ++i)
      settings.push_back(fmt::format("{}={:.4g}", bounds_.parameters()[i].name, script::as_real(values[i])));
    note(fmt::format("best so far: {} at {} (trial {}, {} rays)", text_with_error(search.best_merit()),
                     fmt::join(settings, " "), *trial, search.outcomes[*trial].rays));
  }

  // The error of the merit should be a tenth of the tolerance, unless that takes far more rays than the
  // trials had. A chi-squared changes with the rays, and keeps those that gave the errors.
  std::uint64_t confirming_scale(const Landscape& landscape, const Summit& summit) const {
    constexpr double kTimeToWrite = 0.06, kGrowthIfSettled = 32;
    const Search& search = history_.search();
    double all_rays = 0;
    for (const TrialOutcome& outcome : search.outcomes)
      all_rays += outcome.stream == kConfirmingStream ? 0 : static_cast<double>(outcome.rays);
    const double excess = summit.error / (summit.tolerance / 10),
                 scale = static_cast<double>(summit.sampling.scale);
    const double most = all_rays / 2 / static_cast<double>(runs_.rays_at(1));
    const double wanted =
        std::min(excess * excess, summit.has_settled ? std::max(most, kGrowthIfSettled * scale) : most);
    return landscape.affordable(!landscape.is_fit && wanted > scale ? wanted : scale, 1, kTimeToWrite);
  }

  [[noreturn]] void explain_failure() const {
    if (runs_.first_failure()) std::rethrow_exception(runs_.first_failure());
    if (!history_.search().outcomes.empty())
      throw RunError("the figure of merit was not a finite number at any trial.");
    if (!objective_.first_fault().empty()) throw InputError(objective_.first_fault());
    throw InputError(fmt::format(
        "no parameters were found within the bounds that keep '{}'. Widen the bounds, or ease that.",
        fmt::join(request_.conditions, "' and '")));
  }

  void warn_if_flat() const {
    std::set<double> merits;
    for (const TrialOutcome& outcome : history_.search().outcomes) {
      if (outcome.stream == 0 && !std::isnan(outcome.merit.value)) merits.insert(outcome.merit.value);
    }
    if (merits.size() == 1)
      warn({},
           "the figure of merit was the same at every trial. Narrow the bounds, or raise --trials or -n.");
  }

  static void warn_of_poor_fit(double error, const Estimate& chi2) {
    constexpr double kMostShare = 0.3;
    if (std::isnan(error)) {
      warn({},
           "the fit has no errors, since chi2 was not found to be a parabola. Allow more time or trials.");
    } else if (simulations_share_in(chi2) > kMostShare) {
      warn({},
           "the simulation is about as noisy as the data, which can bias a fit. Allow more time or rays.");
    }
  }

  void warn_of_broken_conditions(const TrialOutcome& outcome) const {
    for (std::size_t i = 0; i < outcome.margins.size(); ++i) {
      const Estimate margin = outcome.margins[i];
      if (margin.value >= 0) continue;
      warn({}, fmt::format("the best parameters miss the condition '{}' by {}. Ease it, or widen the bounds.",
                           objective_.comparisons()[i].text, text_with_error({-margin.value, margin.error})));
    }
  }

  TrialRunner& runs_;
  History& history_;
  Objective& objective_;
  const Bounds& bounds_;
  const RunRequest& request_;
  double sign_;               // A merit times this is a cost.
  bool is_repeating_ = true;  // All trials so far were in the history already.
};

}  // namespace
}  // namespace optimize

Ending Runner::optimize(const Instrument& instrument, const Bounds& bounds, const RunRequest& request) {
  Ending ending{};
  perform([&] {
    RunRequest settled = request;
    std::optional<optimize::Objective> objective;
    ranks_.together([&] { objective.emplace(instrument, request); });
    optimize::TrialRunner runs(*this, instrument, bounds, settled, *objective);
    ending = runs.lead([&] { optimize::Optimizer(runs, *objective, bounds, settled).run(); });
  });
  return ending;
}

}  // namespace psim
