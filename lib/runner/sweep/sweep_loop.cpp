#include <fmt/core.h>

#include <algorithm>

#include "lib/results/streams.hpp"
#include "lib/runner/aim/stored.hpp"
#include "lib/runner/pilot/survey_cache.hpp"
#include "lib/runner/runner.hpp"
#include "lib/runner/sweep/look_ahead.hpp"
#include "lib/runner/sweep/sweep_state.hpp"

namespace psim {
namespace {

constexpr std::size_t kLeastPointsToOverlap = 16;  // Fewer would not repay the start of more workers.

std::string text_of_points(const Sweep& sweep) {
  std::string text = sweep.is_table ? "table" : "grid";
  for (const SweptParameter& parameter : sweep.parameters) {
    text += '\n' + parameter.name;
    for (const script::Value& value : parameter.values) text += ' ' + plain_text(value);
  }
  return text;
}

class SweepLoop {
 public:
  SweepLoop(Runner& runner, const Instrument& instrument, const Sweep& sweep, const RunRequest& request)
      : runner_(runner), request_(request), ranks_(runner.ranks()), points_{instrument, request.run, sweep} {
    const kernel::Shard shard = request.run.shard;
    ranks_.require_agreement({{"other sweep points", ranks_.size() > 1 ? text_of_points(sweep) : ""},
                              {"another shard", fmt::format("{}/{}", shard.index, shard.count)}});
    if (!sweep.is_plain_run()) points_.options.shard = {};
    adopt(ranks_.ask_root([&] { return open_file(); }));
    to_do_ = values_in<std::size_t>(
        ranks_.broadcast(state_ ? bytes_of<std::size_t>(std::span(state_->to_do())) : ""));
    if (!request.run.aim.empty())
      points_.stored_aim = values_in<double>(ranks_.broadcast(
          state_ ? bytes_of<double>(std::span(state_->output().overview().learned_aim)) : ""));
  }

  Ending run() {
    const Hardware& hardware = runner_.hardware_for(points_.options);
    points_.options.threads = hardware.threads_for(points_.options);
    if (!points_.options.survey_cache) points_.options.survey_cache = std::make_shared<SurveyCache>();
    std::optional<LookAhead> ahead(std::in_place, points_, to_do_, hardware.backend());
    store_aim(ahead->learned());
    if (points_.options.common_random && to_do_.size() > 1 && ranks_.is_root()) {
      if (const auto second = ahead->preview(1)) runner_.kept_beam().expect(*second);
    }
    bool stopped = false;
    for (auto point = to_do_.begin(); point != to_do_.end() && !stopped; ++point) {
      const MessageScope scope(false, points_.label(*point));
      stopped = trace_point(*point, *ahead) == Ending::kStoppedEarly;
    }
    ahead.reset();
    ranks_.together([&] {
      if (state_) conclude(stopped);
    });
    return stopped ? Ending::kStoppedEarly : Ending::kFinished;
  }

 private:
  // A resumed run takes these over from the first.
  struct StoredOptions {
    bool is_resumed = false, losses = false;
    std::uint64_t ncount = 0, last_ncount = 0;  // Each is 0 if there was no -n.
  };

  StoredOptions open_file() {
    state_.emplace(request_, points_.sweep, runner_);
    refuse_varying_monitors(points_);
    const Overview& overview = state_->output().overview();
    return {state_->output().points().has_heading(), overview.heading.has_traffic,
            overview.first_ncount.value_or(0), overview.last_ncount.value_or(0)};
  }

  void adopt(const StoredOptions& first_run) {
    if (!first_run.is_resumed) return;
    points_.options.losses = first_run.losses;
    points_.options.ncount = first_run.ncount > 0 ? std::optional(first_run.ncount) : std::nullopt;
    if (first_run.last_ncount > 0) points_.options.resumed_ncount = first_run.last_ncount;
  }

  // A caller that brings a cache of surveys makes run after run, and some of those may have one seed.
  bool shares_rays() const {
    return points_.options.common_random || (points_.sweep.is_plain_run() && request_.run.survey_cache);
  }

  void store_aim(const aim::Learned* learned) {
    if (state_ && learned != nullptr) state_->output().overview().learned_aim = aim::numbers_of(*learned);
  }

  Ending trace_point(std::size_t point, LookAhead& ahead) {
    // In a sweep a failure costs only the point.
    const auto on_failure = [&](const std::runtime_error& error) {
      if (points_.sweep.is_plain_run()) throw;
      if (!first_failure_) first_failure_ = std::current_exception();
      if (ranks_.ask_root([&] { return state_->fail_point(point, error.what()) ? 1 : 0; }) == 0) throw;
      warn({}, fmt::format("failed: {}", error.what()));
    };
    PreparedPoint prepared;
    if (!ranks_.attempt([&] { ranks_.together([&] { prepared = ahead.next(); }); }, on_failure))
      return Ending::kFailed;
    const std::unique_ptr<Simulation>& simulation = prepared.simulation;
    if (points_.sweep.size() == 1) store_aim(simulation->learned().get());
    bool has_traced = false, is_short = false;
    const auto add_round = [&](RunResult last) {
      is_short =
          !has_traced && last.ncount == simulation->ncount() && last.seconds.trace < kShortPointSeconds;
      has_traced = true;
      return state_->add_round(std::move(last));
    };
    const auto first_round = [&] {
      const NextRound round = prepared.result
                                  ? state_->begin_point(point, *simulation, *prepared.result)
                                  : state_->begin_point(point, *simulation, simulation->empty_result());
      if (!prepared.result || !round.trace || round.rays.first != 0 ||
          round.rays.count != prepared.result->ncount)
        return round;
      for (Message& message : prepared.messages) MessageScope::send(std::move(message));
      return add_round(std::move(*prepared.result));
    };
    const Ending ending = runner_.trace(
        *simulation, {.first_round = first_round,
                      .next_round = add_round,
                      .should_pause = [&](std::uint64_t dealt) { return state_->should_pause(dealt); },
                      .events = [&] { return &state_->output().events(); },
                      .total = [&] { return &state_->output().points().result(point); },
                      .on_failure = on_failure,
                      .rays_to_share = shares_rays() ? std::optional(simulation->ncount()) : std::nullopt});
    const bool keeps_beam = shares_rays() && runner_.kept_beam().cut() > 0;
    is_short = is_short && ending == Ending::kFinished && to_do_.size() >= kLeastPointsToOverlap;
    if (is_short) state_->output().write_ahead(point);
    ahead.set_keeps_beam(keeps_beam);
    ahead.set_tracing(is_short && !keeps_beam && ranks_.size() == 1 && !request_.until);
    // A run that cannot be resumed has its files now or never.
    const bool is_over = ending == Ending::kFinished ||
                         (ending == Ending::kStoppedEarly && !simulation->chain().undivided.empty());
    if (has_traced && is_over)
      simulation->finish(request_, points_.sweep.is_plain_run() ? "" : fmt::format("_point{}", point));
    if (!simulation->chain().compiled) ahead.retire(std::move(prepared.simulation));
    return ending;
  }

  // A shard whose points all failed still needs monitors to give NaN for.
  void find_heading() {
    PointStore& stored = state_->output().points();
    for (std::size_t point = 0; !stored.has_heading(); ++point) {
      if (point == points_.sweep.size()) std::rethrow_exception(first_failure_);
      if (std::ranges::binary_search(to_do_, point)) continue;
      if (const auto heading = quiet_empty_result(points_, point)) stored.take_heading(*heading);
    }
  }

  void conclude(bool stopped) {
    find_heading();
    state_->close();
    OutputFile& output = state_->output();
    runner_.sinks().results(output);
    if (stopped) return;
    std::vector<std::uint64_t> failed(to_do_.begin(), to_do_.end());
    std::erase_if(failed, [&](std::uint64_t point) { return !output.overview().points[point].has_failed(); });
    if (failed.empty()) return;
    throw RunError({output.path()}, fmt::format("{} of {} points failed ({}); the file has the others.",
                                                failed.size(), to_do_.size(), number_ranges(failed)));
  }

  Runner& runner_;
  const RunRequest& request_;
  const Ranks& ranks_;
  SweepPoints points_;
  std::optional<SweepState> state_;  // Only the root has one.
  std::vector<std::size_t> to_do_;
  std::exception_ptr first_failure_;
};

}  // namespace

Ending Runner::sweep(const Instrument& instrument, const Sweep& points, const RunRequest& request) {
  Ending ending{};
  perform([&] { ending = SweepLoop(*this, instrument, points, request).run(); });
  return ending;
}

}  // namespace psim
