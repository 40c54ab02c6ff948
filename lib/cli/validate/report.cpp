#include "lib/cli/validate/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "lib/cli/report/text_table.hpp"

namespace psim {
namespace {

constexpr TextTable::Align kNumbers = TextTable::Align::kRight;

std::map<Verdict, int> count_verdicts(const std::vector<CaseResult>& results) {
  std::map<Verdict, int> counts;
  for (const CaseResult& result : results) ++counts[result.verdict];
  return counts;
}

std::string number_cell(std::string_view format, double number) {
  return std::isfinite(number) ? fmt::format(fmt::runtime(format), number) : "-";
}

// Returns the deviation, with its limit in brackets.
std::string deviation_cell(const std::optional<Deviation>& deviation) {
  if (!deviation || std::isnan(deviation->sigmas)) return "-";
  return fmt::format("{:+.1f} ({:.1f})", deviation->sigmas, deviation->limit);
}

std::string monitors_table(const std::vector<CaseResult>& results) {
  TextTable table({{"case"},
                   {"monitor"},
                   {"psim", kNumbers},
                   {"reference", kNumbers},
                   {"difference", kNumbers},
                   {"total/σ (limit)", kNumbers},
                   {"shape/σ (limit)", kNumbers},
                   {"verdict"}});
  bool has_rows = false;
  for (const CaseResult& result : results) {
    for (const Comparison& monitor : result.monitors) {
      const double percent = 100 * (monitor.result.value / monitor.reference.value - 1);
      table.add({result.name, monitor.monitor, number_cell("{:.5e}", monitor.result.value),
                 number_cell("{:.5e}", monitor.reference.value), number_cell("{:+.2f} %", percent),
                 deviation_cell(monitor.total), deviation_cell(monitor.shape), name_of(monitor.verdict)});
      has_rows = true;
    }
  }
  return has_rows ? table.text() + '\n' : "";
}

// Returns the deviation that comes nearest to its limit, or goes furthest past it.
std::optional<Deviation> worst_deviation(const CaseResult& result) {
  std::optional<Deviation> worst;
  const auto severity = [](const Deviation& deviation) {
    return std::abs(deviation.sigmas) / deviation.limit;
  };
  for (const Comparison& monitor : result.monitors) {
    for (const Deviation& deviation : {monitor.total, monitor.shape.value_or(monitor.total)}) {
      if (!worst || severity(deviation) > severity(*worst)) worst = deviation;
    }
  }
  return worst;
}

std::string cases_table(const std::vector<CaseResult>& results) {
  TextTable table({{"case"},
                   {"rays", kNumbers},
                   {"seconds", kNumbers},
                   {"monitors", kNumbers},
                   {"worst/σ (limit)", kNumbers},
                   {"verdict"}});
  for (const CaseResult& result : results) {
    const bool ran = result.ncount > 0;
    std::string verdict = name_of(result.verdict);
    if (!result.missing_types.empty()) verdict += fmt::format(": {}", fmt::join(result.missing_types, ", "));
    table.add({result.name, ran ? fmt::to_string(result.ncount) : "-",
               ran ? fmt::format("{:.1f}", result.seconds) : "-",
               ran ? fmt::to_string(result.monitors.size()) : "-", deviation_cell(worst_deviation(result)),
               verdict});
  }
  return table.text() + '\n';
}

std::string reasons_text(const std::vector<CaseResult>& results) {
  std::string text;
  for (const CaseResult& result : results) {
    if (!result.message.empty()) text += fmt::format("{}: {}\n", result.name, result.message);
    for (const Comparison& monitor : result.monitors) {
      if (!monitor.note.empty())
        text += fmt::format("{}, {}: {}\n", result.name, monitor.monitor, monitor.note);
    }
  }
  return text.empty() ? "" : printable_lines(text) + '\n';
}

// Returns a line such as "Agreement in 5 of 7 cases; lacks types: 2."
std::string validation_summary(const std::vector<CaseResult>& results) {
  std::map<Verdict, int> counts = count_verdicts(results);
  std::string text = fmt::format("Agreement in {} of {} cases", counts[Verdict::kAgrees], results.size());
  counts.erase(Verdict::kAgrees);
  for (const auto& [verdict, count] : counts) text += fmt::format("; {}: {}", name_of(verdict), count);
  return text + '.';
}

nlohmann::ordered_json comparison_json(const Comparison& monitor) {
  const auto estimate = [](const Estimate& of) {
    return nlohmann::ordered_json{{"intensity", of.value}, {"error", of.error}};
  };
  const auto deviation = [](const Deviation& of) {
    return nlohmann::ordered_json{{"sigma", of.sigmas}, {"limit", of.limit}};
  };
  return {{"name", monitor.monitor},
          {"verdict", name_of(monitor.verdict)},
          {"psim", estimate(monitor.result)},
          {"reference", estimate(monitor.reference)},
          {"total", deviation(monitor.total)},
          {"shape", monitor.shape ? deviation(*monitor.shape) : nullptr},
          {"note", monitor.note}};
}

}  // namespace

bool suite_passes(const std::vector<CaseResult>& results) {
  return count_verdicts(results).contains(Verdict::kAgrees) &&
         std::ranges::all_of(results, &CaseResult::passes);
}

std::string validation_text(const std::vector<CaseResult>& results) {
  return monitors_table(results) + cases_table(results) + reasons_text(results) +
         validation_summary(results) + '\n';
}

std::string validation_json(const std::vector<CaseResult>& results) {
  nlohmann::ordered_json all = {{"passes", suite_passes(results)}};
  for (const auto& [verdict, count] : count_verdicts(results)) all["counts"][name_of(verdict)] = count;
  for (const CaseResult& result : results) {
    auto monitors = nlohmann::ordered_json::array();
    for (const Comparison& monitor : result.monitors) monitors.push_back(comparison_json(monitor));
    all["cases"].push_back({{"name", result.name},
                            {"verdict", name_of(result.verdict)},
                            {"message", result.message},
                            {"missing_types", result.missing_types},
                            {"ncount", result.ncount},
                            {"seconds", result.seconds},
                            {"monitors", monitors}});
  }
  return all.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace psim
