#include "lib/results/recorded_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/results/sweep.hpp"

namespace psim {
namespace {

script::Value as_flag(bool on) { return std::int64_t{on ? 1 : 0}; }

// The seed, ncount and shard are not listed, since they only say which rays are traced: see RayStream.
constexpr RecordedOption kRecordedOptions[] = {
    {"precision", "precision", [](const RunOptions& o) -> script::Value { return name_of(o.precision); },
     "{0} precision in place of {1}"},
    {"gravity", "gravity", [](const RunOptions& o) { return as_flag(o.gravity.value_or(false)); },
     "gravity {0} in place of {1}"},
    {"split", "split_auto", [](const RunOptions& o) { return as_flag(o.split_auto); },
     "another choice of --split", true},
    {"roulette", "roulette", [](const RunOptions& o) -> script::Value { return o.roulette; },
     "another choice of --roulette", true},
    {"aim", "aim",
     [](const RunOptions& o) -> script::Value { return fmt::format("{}", fmt::join(o.aim, ",")); },
     "another choice of --aim", true},
    {"common-random", "common_random", [](const RunOptions& o) { return as_flag(o.common_random); },
     "another choice of --common-random"},
};

std::string option_text(const std::optional<script::Value>& value) {
  if (!value) return "mixed";
  if (const auto* flag = std::get_if<std::int64_t>(&*value)) return *flag != 0 ? "on" : "off";
  return plain_text(*value);
}

std::string first_difference(const RecordedValues& a, const RecordedValues& b, bool noise_may_differ) {
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    const RecordedOption& option = kRecordedOptions[i];
    if (a.values[i] == b.values[i] || (noise_may_differ && option.changes_only_noise)) continue;
    return fmt::format(fmt::runtime(option.difference), option_text(b.values[i]), option_text(a.values[i]));
  }
  return "";
}

}  // namespace

std::span<const RecordedOption> recorded_options() { return kRecordedOptions; }

RecordedValues::RecordedValues(const RunOptions& options) {
  for (const RecordedOption& option : kRecordedOptions) values.emplace_back(option.value_in(options));
}

const std::optional<script::Value>& RecordedValues::at(std::string_view field) const {
  return values.at(std::ranges::find(kRecordedOptions, field, &RecordedOption::field) - kRecordedOptions);
}

void RecordedValues::include(const RecordedValues& part) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] != part.values[i]) values[i].reset();
  }
}

std::string difference_for_merging(const RecordedValues& a, const RecordedValues& b) {
  return first_difference(a, b, true);
}

std::string difference_for_resuming(const RecordedValues& a, const RecordedValues& b) {
  return first_difference(a, b, false);
}

}  // namespace psim
