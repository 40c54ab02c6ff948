#include "lib/runner/optimize/trial_runner.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "lib/results/nexus/reader.hpp"
#include "lib/runner/aim/stored.hpp"
#include "lib/runner/optimize/method/climb.hpp"
#include "lib/runner/pilot/survey_cache.hpp"
#include "lib/runner/resume.hpp"

namespace psim::optimize {
namespace {

constexpr std::uint64_t kConfirmingParts = 32;  // So many parts give the merit's error to 13 %.

// The median is not misled by a run that had to compile a kernel.
double median_of_last(const std::vector<double>& all) {
  constexpr std::size_t kCount = 7;
  if (all.empty()) return 0;
  const auto last = std::span(all).last(std::min(kCount, all.size()));
  std::vector<double> sorted(last.begin(), last.end());
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

}  // namespace

TrialRunner::TrialRunner(Runner& runner, const Instrument& instrument, const Bounds& bounds,
                         RunRequest& request, const Objective& objective)
    : runner_(runner),
      ranks_(runner.ranks()),
      instrument_(instrument),
      bounds_(bounds),
      request_(request),
      objective_(objective),
      threads_(runner.hardware_for(request.run).threads_for(request.run)) {
  if (!request_.run.survey_cache) request_.run.survey_cache = std::make_shared<SurveyCache>();
  if (!request_.run.data_cache) request_.run.data_cache = std::make_shared<DataCache>();
  choose_aim();
  ranks_.together([&] {
    if (ranks_.is_root()) history_.emplace(request_, bounds, objective, runner);
  });
  ranks_.require_agreement({{"another search", fmt::format("{}", bounds.parameters().size())}});
  ranks_.together([&] {
    if (history_) survey_start();
  });
}

RunOptions TrialRunner::options_at(const Values& values) const {
  RunOptions options = request_.run;
  options.threads = threads_;
  for (std::size_t i = 0; i < values.size(); ++i)
    options.assignments.push_back({bounds_.parameters()[i].name, plain_text(values[i])});
  return options;
}

Values TrialRunner::values_at_start() const {
  const std::vector<double> middle(bounds_.parameters().size(), 0.5);
  return bounds_.values_at(bounds_.place_of_defaults().value_or(middle));
}

// A resumed search keeps the monitors that it had.
void TrialRunner::choose_aim() {
  if (!request_.aims_at_merit || !request_.run.aim.empty() || request_.run.split_auto) return;
  const auto choose = [&]() -> std::string {
    const MessageScope quiet(true);
    try {
      if (is_resumed(request_))
        return plain_text(ResultFile(request_.output).overview().heading.options.at("aim").value_or(""));
      const Simulation start(instrument_, options_at(values_at_start()), true);
      if (!start.chain().undivided.empty() || !aim::is_worth_aiming(start.chain(), threads_)) return "";
      return fmt::format("{}",
                         fmt::join(monitors_to_aim_at(objective_.formulas(), start.empty_result()), ","));
    } catch (const std::runtime_error&) {
      return "";  // The history or the first trial will report it.
    }
  };
  std::istringstream monitors(ranks_.broadcast(ranks_.is_root() ? choose() : ""));
  for (std::string name; std::getline(monitors, name, ',');) request_.run.aim.push_back(name);
}

// The rays are aimed once, for the place where the search starts. A trial that this does not suit learns
// anew.
void TrialRunner::learn_aim() {
  constexpr double kTypicalTrials = 100;  // The true number may change when the search is resumed.
  if (request_.run.aim.empty()) return;
  const auto stored =
      values_in<double>(ranks_.broadcast(history_ ? bytes_of<double>(history_->learned_aim()) : ""));
  const auto learn = [&] {
    Simulation start(instrument_, options_at(values_at_start()));
    start.reduce_variance(kTypicalTrials, nullptr, stored);
    learned_ = start.learned();
    if (history_) history_->keep_aim(aim::numbers_of(*learned_));
  };
  ranks_.attempt([&] { ranks_.together(learn); },
                 [](const std::runtime_error& /*error*/) {});  // The first trial will report it.
}

// The instrument may refuse the start, so some other places are tried too. If it refuses them all, the first
// trial that can be built stands in.
void TrialRunner::survey_start() {
  constexpr int kPlaces = 20;
  const MessageScope quiet(true);
  for (int i = 0; i < kPlaces && !start_; ++i) {
    const Place place = spread_place(bounds_.parameters().size(), i);
    try {
      const Simulation run(instrument_, options_at(i == 0 ? values_at_start() : bounds_.values_at(place)),
                           true);
      start_ = Start{run.ncount(), run.chain().most_rays, run.empty_result()};
    } catch (const std::runtime_error&) {
      continue;
    }
    objective_.check(start_->heading);
  }
}

std::uint64_t TrialRunner::rays_at(std::uint64_t scale) const {
  return scale * (start_ ? start_->ncount : request_.run.ncount.value_or(kDefaultNcount));
}

double TrialRunner::seconds_at(std::uint64_t scale) const {
  return median_of_last(setup_seconds_) + static_cast<double>(scale) * median_of_last(seconds_per_scale_);
}

Ending TrialRunner::lead(const std::function<void()>& search) {
  std::exception_ptr error;
  bool has_stopped = false;
  if (ranks_.is_root()) {
    try {
      search();
    } catch (const SearchStopped&) {
      has_stopped = true;
    } catch (...) {
      if (is_running_) throw;  // The other ranks have the error too, or cannot be told of it.
      error = std::current_exception();
    }
    ranks_.broadcast(bytes_of(Order{}));
  } else {
    follow_orders();
  }
  return ranks_.ask_root([&] {
    if (error) std::rethrow_exception(error);
    return has_stopped ? history_->break_off() : Ending::kFinished;
  });
}

// An order is followed by the values, each on a line.
TrialOutcome TrialRunner::command(const Order& order, const Values& values) {
  std::string message = bytes_of(order);
  for (const script::Value& value : values) message += plain_text(value) + '\n';
  is_running_ = true;
  ranks_.broadcast(message);
  TrialOutcome outcome = carry_out(order, values);
  is_running_ = false;
  if (std::exchange(was_cut_short_, false)) throw SearchStopped{};
  return outcome;
}

void TrialRunner::follow_orders() {
  for (;;) {
    const std::string message = ranks_.broadcast("");
    const auto order = value_in<Order>(message);
    if (order.kind == Order::kEnd) return;
    Values values;
    std::istringstream lines(message.substr(sizeof order));
    for (std::string line; std::getline(lines, line);) values.emplace_back(line);
    carry_out(order, values);
  }
}

TrialOutcome TrialRunner::trace(const Values& values, std::int64_t stream, std::uint64_t scale) {
  return command({Order::kTrial, stream, scale}, values);
}

// Lists of events would grow with the rays, and some monitors suit only the ncount that the scripts saw. The
// file then gets a run of -n rays.
TrialOutcome TrialRunner::confirm(const Values& values, std::uint64_t scale) {
  const auto has_events = [](const MonitorResult& monitor) { return monitor.layout.event_list >= 0; };
  const bool stays_small = !start_ || !start_->heading.monitor_of_weight.empty() ||
                           std::ranges::any_of(start_->heading.monitors, has_events);
  if (scale == 1 || !stays_small) return command({Order::kOutput, kConfirmingStream, scale}, values);
  TrialOutcome outcome = command({Order::kConfirmation, kConfirmingStream, scale}, values);
  command({Order::kOutput, kConfirmingStream, 1}, values);
  return outcome;
}

void TrialRunner::finish() { command({Order::kFinish}, {}); }

// Hundreds of trials would make a flood, so a brief run prints nothing, and warnings of trials are limited.
void TrialRunner::pass_on(const Message& message, bool is_trial, bool is_brief) {
  constexpr std::size_t kMostWarnings = 10;
  if (message.kind == Message::Kind::kScriptOutput && is_brief) return;
  if (message.kind != Message::Kind::kWarning) return MessageScope::send(message);
  if ((is_trial && warnings_.size() == kMostWarnings) || !warnings_.insert(message.text).second) return;
  MessageScope::send(message);
  if (is_trial && warnings_.size() == kMostWarnings) {
    MessageScope::send({Message::Kind::kNote,
                        "further warnings of trials go untold. --subject-to keeps a search "
                        "from parameters that cannot work."});
  }
}

TrialOutcome TrialRunner::carry_out(const Order& order, const Values& values) {
  if (order.kind == Order::kFinish) {
    ranks_.together([&] {
      if (history_) simulation_->finish(request_);
    });
    return {};
  }
  if (!has_run_) learn_aim();
  const bool is_trial = order.kind == Order::kTrial;
  RunOptions options = options_at(values);
  options.stream_point = is_trial ? order.stream : 0;
  if (!is_trial) options.seed = (options.seed + 1) & std::numeric_limits<std::int64_t>::max();
  std::string label = "in the trial of";
  for (const auto& [name, value] : std::span(options.assignments).last(values.size()))
    label += fmt::format(" {}={}", name, value);
  const bool is_brief = std::exchange(has_run_, true) && order.kind != Order::kOutput;
  MessageScope::Route route = MessageScope::route();
  if (is_trial) route.subject = label;
  const MessageSink filter = [&](const Message& message) {
    const MessageScope outer(route);
    pass_on(message, is_trial, is_brief);
  };
  const MessageScope filtering(filter);

  const double began = request_.seconds_since_start();
  TrialOutcome outcome{.margins = std::vector<Estimate>(objective_.comparisons().size(), {NAN, NAN})};
  const auto on_failure = [&](const std::runtime_error& error) {
    if (!is_trial) throw;
    if (!first_failure_) first_failure_ = std::current_exception();
    warn({}, fmt::format("failed: {}", error.what()));  // A failure costs only the trial.
  };
  const auto prepare = [&] {
    simulation_.reset();
    simulation_ = std::make_unique<Simulation>(instrument_, options, is_brief);
    simulation_->reduce_variance(1, learned_.get());
  };
  if (ranks_.attempt([&] { ranks_.together(prepare); }, on_failure)) {
    const std::optional<double> tracing = trace_in_parts(order, on_failure, outcome);
    if (tracing) {
      setup_seconds_.push_back(request_.seconds_since_start() - began - *tracing);
      seconds_per_scale_.push_back(*tracing / static_cast<double>(order.scale));
    }
  }
  if (is_trial) outcome.rays = rays_at(order.scale);  // The history knows it by these, even if it failed.
  outcome.stream = order.stream;
  return outcome;
}

// The scripts see the ncount of -n at any scale, as they do in a run that is resumed to more rays.
std::optional<double> TrialRunner::trace_in_parts(const Order& order, const OnFailure& on_failure,
                                                  TrialOutcome& outcome) {
  const std::uint64_t wanted = order.scale * simulation_->ncount();
  const std::uint64_t rays = std::min(wanted, simulation_->chain().most_rays.value_or(wanted));
  const std::uint64_t all_parts = order.kind == Order::kTrial ? kPartsOfTrial : kConfirmingParts;
  RunResult heading;
  OutputFile* output = nullptr;
  std::vector<std::vector<MonitorResult>> parts;
  RayRange part;
  double seconds = 0;
  const auto next_part = [&] {
    const std::uint64_t first = part.first + part.count;
    part = {first, (rays - first) / (all_parts - parts.size())};
    return NextRound{.trace = true, .rays = part};
  };
  const auto first_round = [&] {
    heading = simulation_->empty_result();
    if (!start_)
      objective_.check(
          start_.emplace(Start{simulation_->ncount(), simulation_->chain().most_rays, heading}).heading);
    history_->check(heading);
    if (order.kind == Order::kOutput) output = &history_->begin_output(heading);
    return next_part();
  };
  const auto next_round = [&](RunResult last) {
    was_cut_short_ = last.ncount < part.count || (parts.size() + 1 < kPartsOfTrial && history_->must_stop());
    if (was_cut_short_) return NextRound{.stop = true};
    seconds += last.seconds.trace;
    parts.push_back(objective_.monitors_of(last));
    if (output != nullptr) history_->add_to_output(std::move(last));
    // A confirming run that would outlast --max-time makes do with fewer parts.
    const double after_two_more =
        request_.seconds_since_start() + 2 * seconds / static_cast<double>(parts.size());
    const bool is_late =
        parts.size() >= kPartsOfTrial && after_two_more > request_.max_seconds.value_or(INFINITY);
    if (parts.size() < all_parts && !is_late) return next_part();
    outcome = objective_.outcome_of(heading, parts);
    outcome.rays = part.first + part.count;
    return NextRound{};
  };
  const Ending ending = runner_.trace(
      *simulation_,
      {.first_round = first_round,
       .next_round = next_round,
       .should_pause = [&](std::uint64_t /*dealt*/) { return history_->must_stop(); },
       .events = [&]() -> EventSink* { return output != nullptr ? &output->events() : nullptr; },
       .total = [&] { return output != nullptr && !was_cut_short_ ? &output->points().result(0) : nullptr; },
       .on_failure = on_failure,
       .rays_to_share = order.kind == Order::kTrial ? std::optional(rays) : std::nullopt});
  return ending == Ending::kFinished ? std::optional(seconds) : std::nullopt;
}

}  // namespace psim::optimize
