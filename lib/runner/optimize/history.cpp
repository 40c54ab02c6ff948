#include "lib/runner/optimize/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lib/base/message_scope.hpp"
#include "lib/results/combine.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/results/provenance.hpp"
#include "lib/runner/optimize/merit.hpp"
#include "lib/runner/resume.hpp"

namespace psim {

SearchHistory::SearchHistory(const RunRequest& request, const Bounds& bounds, const Runner& runner)
    : request_(request),
      runner_(runner),
      search_{request.merit, request.maximizes, request.run.seed},
      destination_(destination_of(request)),
      next_checkpoint_(request.checkpoint_seconds) {
  for (const Parameter& parameter : bounds.parameters())
    search_.trials.parameters.push_back({parameter.name, parameter.unit});
  if (is_resumed(request)) load_checkpoint(bounds);
}

void SearchHistory::load_checkpoint(const Bounds& bounds) {
  const ResultFile file(request_.output);
  const std::optional<Search>& stored = file.overview().search;
  if (!stored || stored->expression != search_.expression || stored->maximizes != search_.maximizes)
    refuse_to_resume(file.path(), "another figure of merit");
  if (file.overview().first_ncount != request_.run.ncount) refuse_to_resume(file.path(), "another ncount");
  require_same_options(file, stored->seed, request_.run);
  destination_->particles.continue_from(file.overview(), request_.force);
  learned_aim_ = file.overview().learned_aim;
  if (stored->merits.empty()) return;
  const auto same_name = [](const SweptParameter& a, const SweptParameter& b) { return a.name == b.name; };
  if (!std::ranges::equal(search_.trials.parameters, stored->trials.parameters, same_name))
    refuse_to_resume(file.path(), "other free parameters");
  for (std::size_t trial = 0; trial < stored->merits.size(); ++trial) {
    if (!bounds.contain(stored->trials.values_at(trial))) refuse_to_resume(file.path(), "narrower bounds");
  }
  search_.trials = stored->trials;
  search_.merits = stored->merits;
  heading_ = file.overview().heading;
  trials_in_file_ = stored->merits.size();
}

std::optional<double> SearchHistory::merit_at(const std::vector<script::Value>& values) const {
  for (std::size_t trial = 0; trial < search_.merits.size(); ++trial) {
    if (search_.trials.values_at(trial) == values) return search_.merits[trial];
  }
  return std::nullopt;
}

void SearchHistory::check(const RunResult& trial) {
  if (!is_checked_) merit_of(search_.expression, trial);
  if (!heading_) heading_ = trial;
  try {
    // A trial's data may have changed since the last.
    std::string difference = difference_in_model(*heading_, trial, search_.trials, true);
    if (!difference.empty() && !is_checked_) refuse_to_resume(request_.output, difference);
    if (!difference.empty()) {
      throw InputError(
          fmt::format("unlike the earlier trials, this one has {}. Restore what they had and add "
                      "--resume, or start afresh.",
                      difference));
    }
    require_same_models(request_.output, *heading_, trial);
  } catch (const InputError&) {
    write_checkpoint();
    throw;
  }
  include_provenance(*heading_, trial);
  if (!std::exchange(is_checked_, true))
    new_file(trial)->require_room_for_particles({0}, places_allowed_by(request_));
}

double SearchHistory::record(const std::vector<script::Value>& values, const RunResult* result) {
  for (std::size_t i = 0; i < values.size(); ++i) search_.trials.parameters[i].values.push_back(values[i]);
  {
    const MessageScope quiet(true);
    search_.merits.push_back(result != nullptr ? merit_of(search_.expression, *result) : NAN);
  }

  if (const std::size_t trial = search_.merits.size() - 1; search_.best() == trial)
    MessageScope::send({Message::Kind::kNote, fmt::format("best so far: {:.6g} at {}", search_.merits.back(),
                                                          search_.trials.label(trial))});
  if (request_.seconds_since_start() >= next_checkpoint_) write_checkpoint();
  return search_.merits.back();
}

bool SearchHistory::must_stop() const { return runner_.is_cancelled() || request_.is_out_of_time(); }

std::unique_ptr<OutputFile> SearchHistory::new_file(const RunResult& heading) const {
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

void SearchHistory::write_checkpoint() {
  // With no new trial, a confirmed run in the file still stands.
  if (!heading_ || trials_in_file_ == search_.merits.size()) return;
  new_file(*heading_)->write_checkpoint();
  trials_in_file_ = search_.merits.size();
  next_checkpoint_ = request_.seconds_since_start() + request_.checkpoint_seconds;
}

Ending SearchHistory::break_off() {
  write_checkpoint();
  return trials_in_file_ ? Ending::kStoppedEarly : Ending::kStoppedWithoutFile;
}

OutputFile& SearchHistory::begin_confirmation(const RunResult& trial) {
  confirmation_ = new_file(trial);
  include_provenance(confirmation_->overview().heading, heading_.value());
  confirmation_->events().set_origin({.seed = trial.seed});
  return *confirmation_;
}

void SearchHistory::add_confirming_part(RunResult part) {
  if (parts_.empty()) seconds_.setup = request_.seconds_since_start() - part.seconds.trace;
  seconds_.trace += part.seconds.trace;
  parts_.push_back(without_images(part));
  confirmation_->points().add(0, std::move(part));
}

void SearchHistory::conclude() {
  search_.confirmed = merit_with_error(search_.expression, parts_);
  Overview& overview = confirmation_->overview();
  overview.search = search_;
  PointSummary& point = overview.points[0];
  point.streams = {{.seed = overview.heading.seed, .rays = point.ncount()}};
  point.status = kDone;
  seconds_.total = request_.seconds_since_start();
  overview.heading.seconds = seconds_;
  confirmation_->write();
  runner_.sinks().results(*confirmation_);
}

}  // namespace psim
