#include "lib/runner/sweep/look_ahead.hpp"

#include <algorithm>

#include "lib/components/catalogue.hpp"

namespace psim {
namespace {

// A type that runs only on the CPU calls a library, which may not load one point while it traces another.
bool has_library_component(const Instrument& instrument) {
  return std::ranges::any_of(instrument.components, [&](const ComponentSpec& spec) {
    const ComponentType* type = catalogue_of(instrument).find(spec.type);
    return type != nullptr && type->cpu_only;
  });
}

}  // namespace

// A point that turns out to be long is given up, since it needs checkpoints and a progress bar.
LookAhead::Lane::Lane()
    : runner({.messages = [this](const Message& message) { messages.push_back(message); },
              .progress =
                  [this](double /*done*/, double /*all*/) {
                    constexpr int kMostPolls = 5;
                    if (++polls > kMostPolls) runner.cancel();
                  }}) {}

LookAhead::LookAhead(const SweepPoints& points, const std::vector<std::size_t>& order, Backend backend)
    : points_(points),
      order_(order),
      backend_(backend),
      may_overlap_((backend == Backend::kGpu || points.options.threads > 1) &&
                   !has_library_component(points.instrument)) {
  if (points.options.aim.empty() || points.sweep.size() == 1) return;
  // Every shard aims the sweep's middle point first, so that no point depends on which others its shard has.
  const MessageScope quiet(true);
  try {
    Simulation middle(points.instrument, points.options_at(points.sweep.size() / 2));
    middle.reduce_variance(static_cast<double>(points.sweep.size()), nullptr, points.stored_aim);
    learned_ = middle.learned();
  } catch (const std::runtime_error&) {
    learned_.reset();  // The point will report its fault when its turn comes, and the others learn alone.
  }
}

std::unique_ptr<Simulation> LookAhead::build(std::size_t place) const {
  // The full pilot run for overlaps takes a core twenty times as long as a GPU takes to trace the point, and
  // also longer than the tracing of a kept beam.
  constexpr std::size_t kPointsPerFullPilot = 64;
  const bool is_brief = (backend_ == Backend::kGpu || keeps_beam_) && place % kPointsPerFullPilot != 0;
  auto simulation =
      std::make_unique<Simulation>(points_.instrument, points_.options_at(order_.at(place)), is_brief);
  simulation->reduce_variance(1, learned_.get(),
                              points_.sweep.size() == 1 ? points_.stored_aim : std::span<const double>());
  simulation->plan_for(backend_);
  return simulation;
}

std::unique_ptr<Simulation> LookAhead::preview(std::size_t place) const {
  const MessageScope quiet(true);
  try {
    return build(place);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

void LookAhead::trace(Lane& lane, PreparedPoint& point) {
  Simulation& simulation = *point.simulation;
  const Chain& chain = simulation.chain();
  // Events, and what compiled code keeps, could not be taken back if the result is not wanted after all.
  if (!traces_ || chain.compiled || !chain.plan.event_row_cells.empty()) return;
  try {
    {
      const MessageScope quiet(true);
      if (lane.runner.hardware_for(simulation.options()).backend() != backend_) return;
    }
    lane.messages.clear();
    lane.polls = 0;
    point.result = lane.runner.run(simulation);
    // The time during which both lanes trace counts once.
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> since_last = now - last_traced_.exchange(now);
    point.result->seconds.trace = std::clamp(since_last.count(), 0.0, point.result->seconds.trace);
    point.messages = std::move(lane.messages);
    if (point.result->ncount < simulation.ncount()) traces_ = false;
  } catch (const std::runtime_error&) {
    traces_ = false;
  }
}

void LookAhead::start_next() {
  const std::size_t place = started_++;
  Lane& lane = lanes_[place % lanes_.size()];
  std::promise<void> turn;
  std::shared_future<void> earlier = std::exchange(lane.last_turn, turn.get_future().share());
  const auto prepare = [this, place, &lane, earlier = std::move(earlier),
                        is_quiet = MessageScope::is_quiet()](std::promise<void> own_turn,
                                                             std::unique_ptr<Simulation> retired) {
    retired.reset();
    Early early;
    const MessageSink hold = [&](const Message& message) { early.messages.push_back(message); };
    const MessageScope holding(hold), scope(is_quiet);
    try {
      early.point.simulation = build(place);
    } catch (...) {
      early.error = std::current_exception();
    }
    if (earlier.valid()) earlier.wait();
    if (!early.error) trace(lane, early.point);
    own_turn.set_value();
    return early;
  };
  coming_.push_back(std::async(std::launch::async, prepare, std::move(turn), std::move(retired_)));
}

PreparedPoint LookAhead::next() {
  constexpr int kMostBuiltAhead = 6, kMostTracedAhead = 12;
  const bool builds = may_overlap_ && backend_ == Backend::kGpu && started_ > 0;
  const std::size_t ahead = std::min(points_.options.threads + 1, traces_  ? kMostTracedAhead
                                                                  : builds ? kMostBuiltAhead
                                                                           : 0);
  while (coming_.size() < ahead && started_ < order_.size()) start_next();
  if (coming_.empty()) return {build(started_++)};
  Early early = coming_.front().get();
  coming_.pop_front();
  for (Message& message : early.messages) MessageScope::send(std::move(message));
  if (early.error) std::rethrow_exception(early.error);
  return std::move(early.point);
}

}  // namespace psim
