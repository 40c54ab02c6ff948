#include "lib/cli/serve/server.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "lib/chain/names.hpp"
#include "lib/cli/invocation.hpp"
#include "lib/cli/page_options.hpp"
#include "lib/cli/pages/view_page.hpp"
#include "lib/cli/read_sweep.hpp"
#include "lib/cli/report/instrument_json.hpp"
#include "lib/cli/report/json.hpp"
#include "lib/cli/serve/send_result.hpp"
#include "lib/cli/shipped.hpp"
#include "lib/formats/read.hpp"
#include "lib/formats/toml/reader.hpp"
#include "lib/results/nexus/reader.hpp"
#include "lib/runner/optimize/bounds.hpp"
#include "lib/runner/pilot/survey_cache.hpp"
#include "lib/runner/runner.hpp"

namespace psim::serve {
namespace {

// python/psim/process.py has the same number. Raise both when the messages change.
constexpr int kProtocol = 2;

const Options& options_of(const std::string& command) {
  static const Options for_view = view_options(),
                       for_run = without(instrument_options(), {"trace-ray", "json"});
  return command == "sweep"      ? sweep_options()
         : command == "optimize" ? optimize_options()
         : command == "view"     ? for_view
                                 : for_run;
}

Instrument instrument_in(const Json& request) {
  const std::string path = request.at("path");
  return request.contains("text") ? parse_toml_instrument(request.at("text"), path)
                                  : read_instrument(find_named_file(kExamples, path));
}

Sweep sweep_in(const Json& request, Invocation& invocation) {
  if (request.at("swept").empty()) return read_sweep(invocation.instrument, invocation.request);
  Sweep sweep;
  for (const auto& [name, texts] : request.at("swept").items()) {
    const Parameter& parameter = assigned_parameter(invocation.instrument, {name, "..."});
    sweep.parameters.push_back({name, parameter.unit});
    for (const std::string text : texts)
      sweep.parameters.back().values.push_back(parse_assignment(parameter, text));
    if (invocation.request.moves_together) join_into_line(sweep);
    if (sweep.size() == 0 || sweep.size() > kMostPoints)
      throw InputError(fmt::format("with '{}' the sweep has {} points. Give from 1 to {}.", name,
                                   sweep.size(), kMostPoints));
  }
  return sweep;
}

class Server {
 public:
  void run() {
    Json options;
    for (const char* command : {"run", "check", "sweep", "optimize", "view"}) {
      for (const Option& option : options_of(command)) options[command].push_back(option.name);
    }
    channel_.send(
        {{"kind", "hello"}, {"protocol", kProtocol}, {"version", PSIM_VERSION}, {"options", options}});
    while (const std::optional<Json> request = channel_.receive()) {
      const MessageScope scope(runner_.sinks().messages);
      try {
        channel_.send({{"kind", "done"}, {"answer", answer(*request)}});
      } catch (const std::exception& error) {
        channel_.send({{"kind", "error"},
                       {"is_input", dynamic_cast<const InputError*>(&error) != nullptr},
                       {"text", error.what()}});
      }
    }
  }

 private:
  Json answer(const Json& request) {
    flag_of_stop_signals() = false;
    last_report_ = std::chrono::steady_clock::now();
    std::filesystem::current_path(request.at("folder").get<std::string>());
    const std::string command = request.at("command");
    if (command == "open") {
      send_result(channel_, ResultSource(ResultFile(request.at("path"))), request.at("monitors"));
      return {};
    }
    Instrument instrument = instrument_in(request);
    if (command == "load") {
      return {{"name", instrument.name},
              {"path", std::filesystem::absolute(instrument.sources.at(0).path)},
              {"parameters", declarations_json(instrument)}};
    }
    CommandLine line{.text = request.at("call"), .start = last_report_};
    for (const Json& option : request.at("options")) line.options.push_back({option.at(0), option.at(1)});
    Invocation invocation = invoke_for(std::move(instrument), request, line);
    if (command == "check" || command == "view") return describe(command, invocation, line);
    const Request& asked = invocation.request;
    if (command == "optimize") {
      if (asked.merit.empty()) throw InputError("no figure of merit is given. Add maximize or minimize.");
      const Bounds bounds(invocation.instrument, invocation.request.run.assignments);
      return runner_.optimize(invocation.instrument, bounds, asked) == Ending::kFinished;
    }
    const Sweep sweep = command == "sweep" ? sweep_in(request, invocation) : Sweep{};
    return runner_.sweep(invocation.instrument, sweep, asked) == Ending::kFinished;
  }

  Invocation invoke_for(Instrument instrument, const Json& request, const CommandLine& line) {
    std::vector<Assignment> assignments;
    for (const auto& [name, text] : request.at("parameters").items()) assignments.push_back({name, text});
    const bool has_file = std::ranges::count(line.options, "output", &OptionValue::option) > 0;
    Invocation invocation =
        invoke(std::move(instrument), std::move(assignments), line, options_of(request.at("command")), false);
    if (!has_file) {
      invocation.request.output = default_output(invocation.instrument.name);
      invocation.request.scratch_folder = std::filesystem::temp_directory_path();
    }
    cache_->renew(request.at("files"));
    invocation.request.run.data_cache = cache_;
    invocation.request.run.survey_cache = surveys_;
    return invocation;
  }

  Json describe(const std::string& command, const Invocation& invocation, const CommandLine& line) {
    const auto simulation = runner_.prepare(invocation.instrument, invocation.request.run);
    if (command == "check") return check_json(invocation.instrument, simulation->empty_result());
    Request asked;
    apply_options(view_options(), line.options, asked);
    std::ostringstream page;
    pages::print_page(page, "view", pages::view_data(*simulation, asked));
    return page.str();
  }

  void report_progress(double done, double all) {
    constexpr std::chrono::milliseconds kInterval(200);
    const auto now = std::chrono::steady_clock::now();
    if (now - last_report_ < kInterval) return;
    last_report_ = now;
    channel_.send({{"kind", "progress"}, {"done", done}, {"all", all}});
  }

  void pass_on(const Message& message) {
    constexpr std::array kKinds{"warning", "note", "print"};  // These are in the order of Message::Kind.
    channel_.send({{"kind", kKinds.at(static_cast<std::size_t>(message.kind))}, {"text", message.text}});
  }

  Channel channel_;
  std::shared_ptr<DataCache> cache_ = std::make_shared<DataCache>();
  std::shared_ptr<SurveyCache> surveys_ = std::make_shared<SurveyCache>();
  std::chrono::steady_clock::time_point last_report_;
  Runner runner_{{.messages = [this](const Message& message) { pass_on(message); },
                  .progress = [this](double done, double all) { report_progress(done, all); },
                  .results = [this](OutputFile& output) { send_result(channel_, ResultSource(output), {}); }},
                 nullptr,
                 &flag_of_stop_signals()};
};

}  // namespace

void answer_requests() {
  watch_for_stop_signal(SIGUSR1);
  clean_up_on_signals();
  Server().run();
}

}  // namespace psim::serve
