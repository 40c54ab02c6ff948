#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "lib/results/nexus/reader.hpp"
#include "lib/runner/aim/stored.hpp"
#include "lib/runner/optimize/history.hpp"
#include "lib/runner/optimize/merit.hpp"
#include "lib/runner/optimize/unit_search.hpp"
#include "lib/runner/resume.hpp"
#include "lib/runner/runner.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kConfirmingParts = 32;  // So many parts give the merit's error to 13 %.

// This is thrown to leave the search from within NLopt's callback.
struct SearchStopped {
  Ending ending;
};

// All ranks take the same steps.
class Optimizer {
 public:
  Optimizer(Runner& runner, const Instrument& instrument, const Bounds& bounds, const RunRequest& request)
      : runner_(runner),
        instrument_(instrument),
        request_(request),
        bounds_(bounds),
        ranks_(runner.ranks()),
        threads_(runner.hardware_for(request.run).threads_for(request.run)) {
    if (request.aims_at_merit && request.run.aim.empty() && !request.run.split_auto) {
      std::istringstream monitors(ranks_.broadcast(ranks_.is_root() ? default_aim() : ""));
      for (std::string name; std::getline(monitors, name, ',');) request_.run.aim.push_back(name);
    }
    ranks_.together([&] {
      if (ranks_.is_root()) history_.emplace(request_, bounds, runner);
    });
  }

  void run() {
    const std::size_t dimensions = bounds_.parameters().size();
    const int budget = request_.trials > 0 ? request_.trials : static_cast<int>(50 + 50 * dimensions);
    ranks_.require_agreement(
        {{"another search", fmt::format("{} {} {}", dimensions, budget, request_.maximizes)}});
    learn_aim();
    bool has_merit = false;
    search_unit_cube(dimensions, bounds_.place_of_defaults(), budget, [&](const std::vector<double>& place) {
      const double merit = merit_at(bounds_.values_at(place));
      has_merit = has_merit || !std::isnan(merit);
      return std::isnan(merit) ? INFINITY : request_.maximizes ? -merit : merit;
    });
    if (first_failure_ && !has_merit) std::rethrow_exception(first_failure_);
    ranks_.together([&] {
      if (history_) check_merits();
    });
    confirm(best_trial());
  }

 private:
  struct Answer {
    bool is_known = false;
    double merit = NAN;
  };

  void check_merits() const {
    const Search& search = history_->search();
    if (!search.best()) throw RunError("the figure of merit was not a finite number at any trial.");
    const double best = search.merits[*search.best()];
    if (std::ranges::all_of(search.merits, [&](double merit) { return std::isnan(merit) || merit == best; }))
      warn({},
           "the figure of merit was the same at every trial. Narrow the bounds, or raise --trials or -n.");
  }

  // The root sends the values as text, since the best trial may be one of the run that this one resumes.
  std::vector<script::Value> best_trial() const {
    std::vector<script::Value> values(bounds_.parameters().size());
    if (history_) values = history_->search().trials.values_at(history_->search().best().value());
    for (script::Value& value : values) value = ranks_.broadcast(plain_text(value));
    return values;
  }

  RunOptions options_at(const std::vector<script::Value>& values, std::uint64_t seed) const {
    RunOptions options = request_.run;
    options.seed = seed;
    options.threads = threads_;
    for (std::size_t i = 0; i < values.size(); ++i)
      options.assignments.push_back({bounds_.parameters()[i].name, plain_text(values[i])});
    return options;
  }

  std::unique_ptr<Simulation> prepare(const std::vector<script::Value>& values, std::uint64_t seed) const {
    return runner_.prepare(instrument_, options_at(values, seed), learned_.get());
  }

  RunOptions options_at_start() const {
    const std::vector<double> middle(bounds_.parameters().size(), 0.5);
    return options_at(bounds_.values_at(bounds_.place_of_defaults().value_or(middle)), request_.run.seed);
  }

  // Returns the monitors, with commas. A resumed search keeps those that it had.
  std::string default_aim() const {
    const MessageScope quiet(true);
    try {
      if (is_resumed(request_))
        return plain_text(ResultFile(request_.output).overview().heading.options.at("aim").value_or(""));
      const Simulation start(instrument_, options_at_start(), true);
      if (!start.chain().undivided.empty() || !aim::is_worth_aiming(start.chain(), threads_)) return "";
      return fmt::format("{}", fmt::join(monitors_to_aim_at(request_.merit, start.empty_result()), ","));
    } catch (const std::runtime_error&) {
      return "";  // The history or the first trial will report it.
    }
  }

  // The rays are aimed once, for the place where the search starts. A trial that this does not suit learns
  // anew.
  void learn_aim() {
    constexpr double kTypicalTrials = 100;  // The true number may change when the search is resumed.
    if (request_.run.aim.empty()) return;
    const auto stored =
        values_in<double>(ranks_.broadcast(history_ ? bytes_of<double>(history_->learned_aim()) : ""));
    const auto learn = [&] {
      Simulation start(instrument_, options_at_start());
      start.reduce_variance(kTypicalTrials, nullptr, stored);
      learned_ = start.learned();
      if (history_) history_->keep_aim(aim::numbers_of(*learned_));
    };
    ranks_.attempt([&] { ranks_.together(learn); },
                   [](const std::runtime_error& /*error*/) {});  // The first trial will report it.
  }

  void stop_if_asked() {
    const Ending ending =
        ranks_.ask_root([&] { return history_->must_stop() ? history_->break_off() : Ending::kFinished; });
    if (ending != Ending::kFinished) throw SearchStopped{ending};
  }

  std::string label_of(const std::vector<script::Value>& values) const {
    std::string label = "in the trial of";
    for (std::size_t i = 0; i < values.size(); ++i)
      label += fmt::format(" {}={}", bounds_.parameters()[i].name, plain_text(values[i]));
    return label;
  }

  double merit_at(const std::vector<script::Value>& values) {
    const Answer earlier = ranks_.ask_root([&] {
      const std::optional<double> merit = history_->merit_at(values);
      return Answer{merit.has_value(), merit.value_or(NAN)};
    });
    if (earlier.is_known) return earlier.merit;

    const MessageScope scope(false, label_of(values));
    // A failure costs only the trial.
    const auto on_failure = [&](const std::runtime_error& error) {
      if (!first_failure_) first_failure_ = std::current_exception();
      warn({}, fmt::format("failed: {}", error.what()));
    };
    std::unique_ptr<Simulation> simulation;
    std::optional<RunResult> result;
    const auto first_round = [&] {
      history_->check(simulation->empty_result());
      return NextRound{.trace = true, .rays = {0, simulation->ncount()}};
    };
    const auto keep = [&](RunResult last) {
      result = std::move(last);
      return NextRound{};
    };
    if (ranks_.attempt([&] { simulation = prepare(values, request_.run.seed); }, on_failure))
      runner_.trace(*simulation, {.first_round = first_round,
                                  .next_round = keep,
                                  .should_pause = should_pause_,
                                  .on_failure = on_failure});
    const double merit = ranks_.ask_root([&] {
      const bool is_cut_short = result && result->ncount < simulation->ncount();
      return is_cut_short ? NAN : history_->record(values, result ? &*result : nullptr);
    });
    stop_if_asked();
    return merit;
  }

  void confirm(const std::vector<script::Value>& best) {
    const auto simulation = prepare(best, (request_.run.seed + 1) & std::numeric_limits<std::int64_t>::max());
    OutputFile* output = nullptr;
    std::uint64_t parts_left = kConfirmingParts;
    RayRange part;
    bool is_complete = false;
    const auto next_part = [&] {
      if (parts_left == 0) return NextRound{};
      const std::uint64_t first = part.first + part.count;
      part = {first, (simulation->ncount() - first) / parts_left--};
      return NextRound{.trace = true, .rays = part};
    };
    const auto first_round = [&] {
      history_->check(simulation->empty_result());
      output = &history_->begin_confirmation(simulation->empty_result());
      return next_part();
    };
    const auto next_round = [&](RunResult last) {
      if (history_->must_stop()) return NextRound{.stop = true};
      history_->add_confirming_part(std::move(last));
      is_complete = parts_left == 0;
      return next_part();
    };
    const Ending ending = runner_.trace(
        *simulation, {.first_round = first_round,
                      .next_round = next_round,
                      .should_pause = should_pause_,
                      .events = [&] { return &output->events(); },
                      .total = [&] { return is_complete ? &output->points().result(0) : nullptr; }});
    if (ending == Ending::kStoppedEarly) stop_if_asked();
    ranks_.together([&] {
      if (!history_) return;
      history_->conclude();
      simulation->finish(request_);
    });
  }

  Runner& runner_;
  const Instrument& instrument_;
  RunRequest request_;
  const Bounds& bounds_;
  const Ranks& ranks_;
  int threads_;
  ShouldPause should_pause_ = [this](std::uint64_t /*dealt*/) { return history_->must_stop(); };
  std::optional<SearchHistory> history_;  // Only the root has one.
  std::shared_ptr<const aim::Learned> learned_;
  std::exception_ptr first_failure_;
};

}  // namespace

Ending Runner::optimize(const Instrument& instrument, const Bounds& bounds, const RunRequest& request) {
  try {
    perform([&] { Optimizer(*this, instrument, bounds, request).run(); });
  } catch (const SearchStopped& stopped) {
    return stopped.ending;
  }
  return Ending::kFinished;
}

}  // namespace psim
