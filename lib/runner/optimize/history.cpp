#include "lib/runner/optimize/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/results/combine.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/provenance.hpp"
#include "lib/runner/resume.hpp"

namespace psim::optimize {

History::History(const RunRequest& request, const Bounds& bounds, const Objective& objective,
                 const Runner& runner)
    : request_(request),
      bounds_(bounds),
      runner_(runner),
      search_{request.merit, request.maximizes, request.run.seed, request.conditions,
              objective.data_checksum()},
      destination_(destination_of(request)),
      next_checkpoint_(request.checkpoint_seconds) {
  for (const Parameter& parameter : bounds.parameters()) {
    search_.trials.parameters.push_back({parameter.name, parameter.unit});
    search_.free.push_back({parameter.min.value(), parameter.max.value()});
  }
  if (is_resumed(request)) load_checkpoint();
}

void History::load_checkpoint() {
  const ResultFile file(request_.output);
  const std::optional<Search>& stored = file.overview().search;
  if (!stored || stored->expression != search_.expression || stored->maximizes != search_.maximizes)
    refuse_to_resume(file.path(), "another figure of merit");
  if (stored->conditions != search_.conditions) refuse_to_resume(file.path(), "other conditions");
  if (stored->data_checksum != search_.data_checksum) refuse_to_resume(file.path(), "other data for chi2");
  if (file.overview().first_ncount != request_.run.ncount) refuse_to_resume(file.path(), "another ncount");
  require_same_options(file, stored->seed, request_.run);
  destination_->particles.continue_from(file.overview(), request_.force);
  learned_aim_ = file.overview().learned_aim;
  if (stored->outcomes.empty()) return;
  if (!std::ranges::equal(search_.trials.parameters, stored->trials.parameters, {}, &SweptParameter::name,
                          &SweptParameter::name))
    refuse_to_resume(file.path(), "other free parameters");
  for (std::size_t trial = 0; trial < stored->outcomes.size(); ++trial) {
    const Values values = stored->trials.values_at(trial);
    if (!bounds_.contain(values)) refuse_to_resume(file.path(), "narrower bounds");
    numbers_[{values, stored->outcomes[trial].stream, stored->outcomes[trial].rays}] = trial;
  }
  const auto bounds_of = [](const FreeParameter& one) { return std::pair(one.lower_bound, one.upper_bound); };
  const bool has_same_bounds = std::ranges::equal(search_.free, stored->free, {}, bounds_of, bounds_of);
  for (std::size_t i = 0; i < search_.free.size(); ++i) {
    search_.free[i].start = has_same_bounds || !stored->best
                                ? stored->free[i].start
                                : script::as_real(stored->trials.values_at(*stored->best)[i]);
  }
  search_.trials = stored->trials;
  search_.outcomes = stored->outcomes;
  search_.best = stored->best;
  heading_ = file.overview().heading;
  trials_in_file_ = stored->outcomes.size();
}

std::optional<std::size_t> History::find(const Values& values, std::int64_t stream,
                                         std::uint64_t rays) const {
  const auto found = numbers_.find({values, stream, rays});
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::vector<double>> History::start() const {
  Values values;
  for (const FreeParameter& parameter : search_.free) values.emplace_back(parameter.start);
  return bounds_.contain(values) ? bounds_.place_of(values) : bounds_.place_of_defaults();
}

void History::check(const RunResult& run) {
  if (!heading_) heading_ = run;
  try {
    // A run's data may have changed since the last.
    std::string difference = difference_in_model(*heading_, run, search_.trials, true);
    if (!difference.empty() && !is_checked_) refuse_to_resume(request_.output, difference);
    if (!difference.empty()) {
      throw InputError(
          fmt::format("unlike the earlier trials, this one has {}. Restore what they had and add "
                      "--resume, or start afresh.",
                      difference));
    }
    require_same_models(request_.output, *heading_, run);
  } catch (const InputError&) {
    write_checkpoint();
    throw;
  }
  include_provenance(*heading_, run);
  if (!std::exchange(is_checked_, true))
    new_file(run)->require_room_for_particles({0}, places_allowed_by(request_));
}

std::size_t History::record(const Values& values, const TrialOutcome& outcome) {
  const auto [entry, is_new] =
      numbers_.try_emplace({values, outcome.stream, outcome.rays}, search_.outcomes.size());
  if (is_new) {
    for (std::size_t i = 0; i < values.size(); ++i) search_.trials.parameters[i].values.push_back(values[i]);
    search_.outcomes.emplace_back();
  }
  search_.outcomes[entry->second] = outcome;
  if (outcome.stream != kConfirmingStream && request_.seconds_since_start() >= next_checkpoint_)
    write_checkpoint();
  return entry->second;
}

bool History::must_stop() const { return runner_.is_cancelled() || request_.is_out_of_time(); }

std::unique_ptr<OutputFile> History::new_file(const RunResult& heading) const {
  auto file = std::make_unique<OutputFile>(destination_);
  Overview& overview = file->overview();
  file->points().take_heading(heading);
  overview.search = search_;
  overview.points[0].status = kStopped;
  overview.first_ncount = overview.last_ncount = request_.run.ncount;
  overview.learned_aim = learned_aim_;
  overview.command = request_.command;
  return file;
}

void History::write_checkpoint() {
  // With no new trial, a confirmed run in the file still stands.
  if (!heading_ || trials_in_file_ == search_.outcomes.size()) return;
  new_file(*heading_)->write_checkpoint();
  trials_in_file_ = search_.outcomes.size();
  next_checkpoint_ = request_.seconds_since_start() + request_.checkpoint_seconds;
}

Ending History::break_off() {
  write_checkpoint();
  return trials_in_file_ ? Ending::kStoppedEarly : Ending::kStoppedWithoutFile;
}

OutputFile& History::begin_output(const RunResult& run) {
  output_ = new_file(run);
  include_provenance(output_->overview().heading, heading_.value());
  output_->events().set_origin({.seed = run.seed});
  return *output_;
}

void History::add_to_output(RunResult part) {
  if (seconds_.trace == 0) seconds_.setup = request_.seconds_since_start() - part.seconds.trace;
  seconds_.trace += part.seconds.trace;
  output_->points().add(0, std::move(part));
}

void History::conclude() {
  Overview& overview = output_->overview();
  overview.search = search_;
  PointSummary& point = overview.points[0];
  point.streams = {{.seed = overview.heading.seed, .rays = point.ncount()}};
  point.status = kDone;
  seconds_.total = request_.seconds_since_start();
  overview.heading.seconds = seconds_;
  output_->write();
  runner_.sinks().results(*output_);
}

}  // namespace psim::optimize
