#include "lib/optimize/optimizer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "lib/base/message_scope.hpp"
#include "lib/base/stop.hpp"
#include "lib/optimize/logbook.hpp"
#include "lib/optimize/unit_search.hpp"
#include "lib/production/preparer.hpp"
#include "lib/run/tracing.hpp"

namespace psim {
namespace {

constexpr std::uint64_t kConfirmingParts = 32;  // which give the merit's error to 13 %

class Optimizer {
 public:
  Optimizer(const Invocation& invocation, const Bounds& bounds, const CommandLine& line, const Ranks& ranks)
      : invocation_(invocation),
        request_(invocation.request),
        bounds_(bounds),
        ranks_(ranks),
        workers_(request_.run, ranks) {
    ranks.together([&] {
      if (ranks.is_root()) logbook_.emplace(request_, bounds, line);
    });
  }

  void run() {
    const std::size_t dimensions = bounds_.parameters().size();
    const int budget = request_.trials > 0 ? request_.trials : static_cast<int>(50 + 50 * dimensions);
    ranks_.require_agreement(
        {{"another search", fmt::format("{} {} {}", dimensions, budget, request_.maximizes)}});
    bool has_merit = false;
    search_unit_cube(dimensions, bounds_.place_of_defaults(), budget, [&](const std::vector<double>& place) {
      const double merit = merit_at(bounds_.values_at(place));
      has_merit = has_merit || !std::isnan(merit);
      return std::isnan(merit) ? INFINITY : request_.maximizes ? -merit : merit;
    });
    if (first_failure_ && !has_merit) std::rethrow_exception(first_failure_);
    ranks_.together([&] {
      if (logbook_) judge_search();
    });
    confirm(best_of_logbook());
  }

 private:
  struct Answer {
    bool is_known = false;
    double merit = NAN;
  };

  void judge_search() const {
    const Search& search = logbook_->search();
    if (!search.best()) throw RunError("the figure of merit was not a finite number at any trial.");
    const double best = search.merits[*search.best()];
    if (std::all_of(search.merits.begin(), search.merits.end(),
                    [&](double merit) { return std::isnan(merit) || merit == best; }))
      warn({},
           "the figure of merit was the same at every trial. Narrow the bounds, or raise --trials or -n.");
  }

  // As text, from the root: it may be a trial of the run that this one resumes.
  std::vector<script::Value> best_of_logbook() const {
    std::vector<script::Value> values(bounds_.parameters().size());
    if (logbook_) values = logbook_->search().trials.values_at(logbook_->search().best().value());
    for (script::Value& value : values) value = ranks_.broadcast(plain_text(value));
    return values;
  }

  ReadyPoint prepare(const std::vector<script::Value>& values, std::uint64_t seed) const {
    RunOptions options = request_.run;
    options.seed = seed;
    options.threads = workers_.threads();
    for (std::size_t i = 0; i < values.size(); ++i)
      options.assignments.push_back({bounds_.parameters()[i].name, plain_text(values[i])});
    ReadyPoint ready;
    ranks_.together([&] {
      ready.simulation = std::make_unique<Simulation>(invocation_.instrument, options);
      ready.plan = ready.simulation->prepared().plan_for(workers_.backend());
    });
    return ready;
  }

  void check(const Simulation& simulation) {
    require_agreement_on(simulation, ranks_);
    ranks_.together([&] {
      if (logbook_) logbook_->check(simulation.prepared().outline());
    });
  }

  std::unique_ptr<Tracing> start(const ReadyPoint& ready, EventSink* events) {
    std::unique_ptr<Tracing> tracing;
    ranks_.together([&] {
      tracing = std::make_unique<Tracing>(*ready.simulation, ready.plan, workers_, ranks_, events,
                                          ready.simulation->ncount());
    });
    return tracing;
  }

  RunResult trace(const ReadyPoint& ready, Tracing& tracing, RayRange rays) {
    RunResult result = tracing.trace(rays, [&](std::uint64_t /*dealt*/) { return logbook_->must_stop(); });
    require_unchanged_data(*ready.simulation, ranks_);
    return result;
  }

  void stop_if_asked() {
    const int stops = ranks_.ask_root([&] {
      if (!logbook_->must_stop()) return 0;
      logbook_->break_off();
      return 1;
    });
    if (stops != 0) throw StoppedEarly();
  }

  // For a step that fails on all ranks or none, which costs only the trial.
  bool attempt(const std::function<void()>& step) {
    return ranks_.attempt(step, [&](const std::runtime_error& error) {
      if (!first_failure_) first_failure_ = std::current_exception();
      warn({}, fmt::format("failed: {}", error.what()));
    });
  }

  std::string label_of(const std::vector<script::Value>& values) const {
    std::string label = "in the trial of";
    for (std::size_t i = 0; i < values.size(); ++i)
      label += fmt::format(" {}={}", bounds_.parameters()[i].name, plain_text(values[i]));
    return label;
  }

  double merit_at(const std::vector<script::Value>& values) {
    const Answer earlier = ranks_.ask_root([&] {
      const std::optional<double> merit = logbook_->merit_at(values);
      return Answer{merit.has_value(), merit.value_or(NAN)};
    });
    if (earlier.is_known) return earlier.merit;

    const MessageScope scope(false, label_of(values));
    ReadyPoint ready;
    RunResult result;
    bool succeeded = attempt([&] { ready = prepare(values, request_.run.seed); });
    if (succeeded) {
      check(*ready.simulation);
      succeeded = attempt([&] {
        result = trace(ready, *start(ready, nullptr), {0, ready.simulation->ncount()});
      });
    }
    const bool is_cut_short = succeeded && result.ncount < ready.simulation->ncount();
    const double merit = ranks_.ask_root(
        [&] { return is_cut_short ? NAN : logbook_->record(values, succeeded ? &result : nullptr); });
    stop_if_asked();
    return merit;
  }

  void confirm(const std::vector<script::Value>& best) {
    const ReadyPoint ready =
        prepare(best, (request_.run.seed + 1) & std::numeric_limits<std::int64_t>::max());
    check(*ready.simulation);
    OutputFile* output = nullptr;
    ranks_.together([&] {
      if (logbook_) output = &logbook_->begin_confirmation(ready.simulation->prepared().outline());
    });
    const auto tracing = start(ready, output != nullptr ? &output->events() : nullptr);
    const std::uint64_t ncount = ready.simulation->ncount();
    for (std::uint64_t part = 0, first = 0; part < kConfirmingParts; ++part) {
      const std::uint64_t count = (ncount - first) / (kConfirmingParts - part);
      RunResult result = trace(ready, *tracing, {first, count});
      first += count;
      stop_if_asked();
      if (logbook_) logbook_->add_confirming_part(std::move(result));
    }
    ranks_.together([&] {
      if (!logbook_) return;
      tracing->warn_of_losses(output->points().result(0));
      logbook_->conclude();
      ready.simulation->finish();
    });
  }

  const Invocation& invocation_;
  const Request& request_;
  const Bounds& bounds_;
  const Ranks& ranks_;
  Workers workers_;
  std::optional<Logbook> logbook_;  // on the root
  std::exception_ptr first_failure_;
};

}  // namespace

void optimize(const Invocation& invocation, const Bounds& bounds, const CommandLine& line,
              const Ranks& ranks) {
  Optimizer(invocation, bounds, line, ranks).run();
}

}  // namespace psim
