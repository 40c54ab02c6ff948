#include "lib/cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "lib/cli/report/results.hpp"

namespace psim {

Console::Console(const Request& request, const Ranks& ranks)
    : Console(request, ranks, {.results = [&request](OutputFile& output) {
                print_written(std::cout, output, request.json, request.run.losses);
                std::cout.flush();
              }}) {}

Console::Console(const Request& request, const Ranks& ranks, Sinks sinks)
    : request_(request),
      runner_({std::move(sinks.messages), [this](double done, double all) { show_progress(done, all); },
               std::move(sinks.results)},
              &ranks, &flag_of_stop_signals()) {}

void Console::show_progress(double done, double all) {
  if (!meter_) {
    const auto style = isatty(STDERR_FILENO) != 0 ? ProgressMeter::Style::kBar : ProgressMeter::Style::kLog;
    meter_.emplace(std::cerr, style, all, [this] { return request_.seconds_since_start(); });
  }
  meter_->update(static_cast<std::uint64_t>(done));
}

void Console::end(Ending ending, std::string_view work) const {
  if (ending == Ending::kFinished) return;
  std::cout.flush();
  MessageScope::send({Message::Kind::kNote,
                      fmt::format("stopped early. The same command with --resume continues the {}.", work)});
  throw StoppedEarly();
}

}  // namespace psim
