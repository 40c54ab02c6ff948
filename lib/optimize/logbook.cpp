#include "lib/optimize/logbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "lib/base/message_scope.hpp"
#include "lib/base/stop.hpp"
#include "lib/nexus/reader.hpp"
#include "lib/optimize/merit.hpp"
#include "lib/production/resume.hpp"
#include "lib/report/results.hpp"
#include "lib/results/combine.hpp"
#include "lib/results/provenance.hpp"

namespace psim {

Logbook::Logbook(const Request& request, const Bounds& bounds, const CommandLine& line)
    : request_(request),
      line_(line),
      search_{request.merit, request.maximizes, request.run.seed},
      destination_(std::make_shared<Destination>(request.output, request.force || is_resumed(request))),
      next_checkpoint_(request.checkpoint_seconds) {
  for (const Parameter& parameter : bounds.parameters())
    search_.trials.parameters.push_back({parameter.name, parameter.unit});
  if (is_resumed(request)) take_up_file(bounds);
}

void Logbook::take_up_file(const Bounds& bounds) {
  const ResultFile file(request_.output);
  const std::optional<Search>& stored = file.overview().search;
  if (!stored || stored->expression != search_.expression || stored->maximizes != search_.maximizes)
    refuse_to_resume(file.path(), "another figure of merit");
  if (file.overview().first_ncount != request_.run.ncount) refuse_to_resume(file.path(), "another ncount");
  require_same_sampling(file, stored->seed, request_.run);
  destination_->particles.continue_from(file.overview(), request_.force);
  if (stored->merits.empty()) return;
  const auto same_name = [](const SweptParameter& a, const SweptParameter& b) { return a.name == b.name; };
  const std::vector<SweptParameter>& free = search_.trials.parameters;
  if (!std::equal(free.begin(), free.end(), stored->trials.parameters.begin(),
                  stored->trials.parameters.end(), same_name)) {
    refuse_to_resume(file.path(), "other free parameters");
  }
  for (std::size_t trial = 0; trial < stored->merits.size(); ++trial) {
    if (!bounds.contain(stored->trials.values_at(trial))) refuse_to_resume(file.path(), "narrower bounds");
  }
  search_.trials = stored->trials;
  search_.merits = stored->merits;
  heading_ = file.overview().heading;
  trials_in_file_ = stored->merits.size();
}

std::optional<double> Logbook::merit_at(const std::vector<script::Value>& values) const {
  for (std::size_t trial = 0; trial < search_.merits.size(); ++trial) {
    if (search_.trials.values_at(trial) == values) return search_.merits[trial];
  }
  return std::nullopt;
}

void Logbook::check(const RunResult& outline) {
  if (!is_checked_) merit_of(search_.expression, outline);
  if (!heading_) heading_ = outline;
  try {
    // A trial's data may have changed since the last.
    const std::string difference = difference_in_model(*heading_, outline, search_.trials, true);
    if (!difference.empty() && !is_checked_) refuse_to_resume(request_.output, difference);
    if (!difference.empty()) {
      throw InputError(
          fmt::format("unlike the earlier trials, this one has {}. Restore what they had and add "
                      "--resume, or start afresh.",
                      difference));
    }
    require_same_models(request_.output, *heading_, outline);
  } catch (const InputError&) {
    write_checkpoint();
    throw;
  }
  include_provenance(*heading_, outline);
  if (!std::exchange(is_checked_, true))
    new_file(outline)->require_room_for_particles({0}, places_allowed_by(line_, request_));
}

double Logbook::record(const std::vector<script::Value>& values, const RunResult* result) {
  const MessageScope quiet(true);
  for (std::size_t i = 0; i < values.size(); ++i) search_.trials.parameters[i].values.push_back(values[i]);
  search_.merits.push_back(result != nullptr ? merit_of(search_.expression, *result) : NAN);

  if (const std::size_t trial = search_.merits.size() - 1; search_.best() == trial)
    std::cerr << fmt::format("psim: best so far: {:.6g} at {}\n", search_.merits.back(),
                             search_.trials.label(trial));
  if (line_.seconds_since_start() >= next_checkpoint_) write_checkpoint();
  return search_.merits.back();
}

bool Logbook::must_stop() const {
  return stop_requested() || line_.seconds_since_start() >= request_.max_seconds.value_or(INFINITY);
}

std::unique_ptr<OutputFile> Logbook::new_file(const RunResult& heading) const {
  auto file = std::make_unique<OutputFile>(destination_);
  Overview& overview = file->overview();
  file->points().take_heading(heading);
  overview.search = search_;
  overview.points[0].status = kStopped;
  overview.first_ncount = overview.last_ncount = request_.run.ncount;
  overview.command = line_.text;
  return file;
}

void Logbook::write_checkpoint() {
  // With no new trial, a confirmed run in the file still stands.
  if (!heading_ || trials_in_file_ == search_.merits.size()) return;
  new_file(*heading_)->write_checkpoint();
  trials_in_file_ = search_.merits.size();
  next_checkpoint_ = line_.seconds_since_start() + request_.checkpoint_seconds;
}

void Logbook::break_off() {
  write_checkpoint();
  if (trials_in_file_) print_stored(std::cout, ResultFile(request_.output), request_.json, false);
  std::cout.flush();
  std::cerr << "psim: stopped early. The same command with --resume continues the search.\n";
}

OutputFile& Logbook::begin_confirmation(const RunResult& outline) {
  confirmation_ = new_file(outline);
  include_provenance(confirmation_->overview().heading, heading_.value());
  confirmation_->events().set_origin({.seed = outline.seed});
  return *confirmation_;
}

void Logbook::add_confirming_part(RunResult part) {
  if (parts_.empty()) seconds_.setup = line_.seconds_since_start() - part.seconds.trace;
  seconds_.trace += part.seconds.trace;
  parts_.push_back(without_images(part));
  confirmation_->points().add(0, std::move(part));
}

void Logbook::conclude() {
  search_.confirmed = merit_with_error(search_.expression, parts_);
  Overview& overview = confirmation_->overview();
  overview.search = search_;
  PointSummary& point = overview.points[0];
  point.streams = {{.seed = overview.heading.seed, .rays = point.ncount()}};
  point.status = kDone;
  seconds_.total = line_.seconds_since_start();
  overview.heading.seconds = seconds_;
  confirmation_->write();
  print_written(std::cout, *confirmation_, request_.json, request_.run.losses);
  std::cout.flush();
}

}  // namespace psim
