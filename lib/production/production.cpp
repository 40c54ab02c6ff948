#include "lib/production/production.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "lib/base/message_scope.hpp"
#include "lib/base/stop.hpp"
#include "lib/components/registry.hpp"
#include "lib/production/ledger.hpp"
#include "lib/production/preparer.hpp"
#include "lib/report/results.hpp"
#include "lib/results/streams.hpp"
#include "lib/run/tracing.hpp"

namespace psim {
namespace {

constexpr int kMostPointsAhead = 6;

// NCrystal has one error flag for all threads, so it may not load one point while it traces another.
bool has_library_component(const Instrument& instrument) {
  return std::any_of(instrument.components.begin(), instrument.components.end(),
                     [](const ComponentSpec& spec) {
                       const ComponentType* type = component_type_named(spec.type);
                       return type != nullptr && type->cpu_only;
                     });
}

std::string text_of_points(const Sweep& sweep) {
  std::string text = sweep.is_table ? "table" : "grid";
  for (const SweptParameter& parameter : sweep.parameters) {
    text += '\n' + parameter.name;
    for (const script::Value& value : parameter.values) text += ' ' + plain_text(value);
  }
  return text;
}

class Production {
 public:
  Production(const Invocation& invocation, const Sweep& sweep, const CommandLine& line, const Ranks& ranks)
      : request_(invocation.request),
        ranks_(ranks),
        study_{invocation.instrument, request_.run, sweep, request_.common_random} {
    const kernel::Shard shard = request_.run.shard;
    ranks.require_agreement({{"other sweep points", ranks.size() > 1 ? text_of_points(sweep) : ""},
                             {"another shard", fmt::format("{}/{}", shard.index, shard.count)}});
    if (!sweep.is_plain_run()) study_.options.shard = {};
    adopt(ranks.ask_root([&] { return open_ledger(line); }));
    agenda_ = values_in<std::size_t>(
        ranks.broadcast(ledger_ ? bytes_of<std::size_t>(std::span(ledger_->agenda())) : ""));
  }

  void run() {
    Workers workers(study_.options, ranks_);
    study_.options.threads = workers.threads();
    const bool looks_ahead = workers.backend() == Backend::kGpu && !has_library_component(study_.instrument);
    const int ahead = looks_ahead ? std::min(workers.threads(), kMostPointsAhead) : 0;
    PointPreparer preparer(study_, agenda_, workers.backend(), ahead);
    bool stopped = false;
    for (auto point = agenda_.begin(); point != agenda_.end() && !stopped; ++point) {
      const MessageScope scope(false, study_.label(*point));
      ReadyPoint ready;
      if (attempt(*point, [&] { ranks_.together([&] { ready = preparer.next(); }); }))
        stopped = trace_point(*point, ready, workers).stop;
    }
    ranks_.together([&] {
      if (ledger_) conclude(stopped);
    });
    if (stopped) throw StoppedEarly();
  }

 private:
  // What a resumed run takes over from the first.
  struct Inheritance {
    bool is_resumed = false, losses = false;
    std::uint64_t ncount = 0, last_ncount = 0;  // 0 if there was no -n
  };

  Inheritance open_ledger(const CommandLine& line) {
    ledger_.emplace(request_, study_.sweep, line);
    refuse_varying_monitors(study_);
    const Overview& overview = ledger_->output().overview();
    return {ledger_->output().points().has_heading(), overview.heading.has_traffic,
            overview.first_ncount.value_or(0), overview.last_ncount.value_or(0)};
  }

  void adopt(const Inheritance& first_run) {
    if (!first_run.is_resumed) return;
    study_.options.losses = first_run.losses;
    study_.options.ncount = first_run.ncount > 0 ? std::optional(first_run.ncount) : std::nullopt;
    if (first_run.last_ncount > 0) study_.options.resumed_ncount = first_run.last_ncount;
  }

  // For a step that fails on all ranks or none. In a sweep that costs only the point.
  bool attempt(std::size_t point, const std::function<void()>& step) {
    return ranks_.attempt(step, [&](const std::runtime_error& error) {
      if (study_.sweep.is_plain_run()) throw;
      if (!first_failure_) first_failure_ = std::current_exception();
      if (ranks_.ask_root([&] { return ledger_->fail_point(point, error.what()) ? 1 : 0; }) == 0) throw;
      warn({}, fmt::format("failed: {}", error.what()));
    });
  }

  // Returns the last order.
  Order trace_point(std::size_t point, const ReadyPoint& ready, Workers& workers) {
    Simulation& simulation = *ready.simulation;
    const Simulation::Prepared& prepared = simulation.prepared();
    require_agreement_on(simulation, ranks_);
    Order order = ranks_.ask_root(
        [&] { return ledger_->begin_point(point, prepared.outline(), prepared.chain.most_rays); });
    if (!order.trace) return order;

    std::optional<Tracing> tracing;
    const auto start = [&] {
      const std::uint64_t rays = std::max(order.rays.count, simulation.ncount());
      tracing.emplace(simulation, ready.plan, workers, ranks_,
                      ledger_ ? &ledger_->output().events() : nullptr, rays);
    };
    if (!attempt(point, [&] { ranks_.together(start); })) return {};
    while (order.trace) {
      RunResult round;
      const auto should_pause = [&](std::uint64_t dealt) { return ledger_->should_pause(dealt); };
      const auto trace = [&] {
        round = tracing->trace(order.rays, should_pause);
        require_unchanged_data(simulation, ranks_);
      };
      if (!attempt(point, trace)) return {};
      order = ranks_.ask_root([&] { return ledger_->account_for(std::move(round)); });
    }
    if (ledger_) tracing->warn_of_losses(ledger_->output().points().result(point));
    if (ledger_ && !order.stop) simulation.finish();
    return order;
  }

  // A shard whose points all failed still needs monitors to give NaN for.
  void find_heading() {
    PointStore& points = ledger_->output().points();
    for (std::size_t point = 0; !points.has_heading(); ++point) {
      if (point == study_.sweep.size()) std::rethrow_exception(first_failure_);
      if (std::binary_search(agenda_.begin(), agenda_.end(), point)) continue;
      if (const auto outline = quiet_outline(study_, point)) points.take_heading(*outline);
    }
  }

  void conclude(bool stopped) {
    find_heading();
    ledger_->close();
    OutputFile& output = ledger_->output();
    print_written(std::cout, output, request_.json, request_.run.losses);
    std::cout.flush();
    if (stopped) {
      std::cerr << "psim: stopped early. The same command with --resume continues the file.\n";
      return;
    }
    std::vector<std::uint64_t> failed(agenda_.begin(), agenda_.end());
    std::erase_if(failed, [&](std::uint64_t point) { return !output.overview().points[point].has_failed(); });
    if (failed.empty()) return;
    throw RunError({output.path()}, fmt::format("{} of {} points failed ({}); the file has the others.",
                                                failed.size(), agenda_.size(), number_ranges(failed)));
  }

  const Request& request_;
  const Ranks& ranks_;
  Study study_;
  std::optional<Ledger> ledger_;  // on the root
  std::vector<std::size_t> agenda_;
  std::exception_ptr first_failure_;
};

}  // namespace

void produce(const Invocation& invocation, const Sweep& sweep, const CommandLine& line, const Ranks& ranks) {
  Production(invocation, sweep, line, ranks).run();
}

}  // namespace psim
