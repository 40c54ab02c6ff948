// Each option that changes a result is declared once, in the table of recorded_options.cpp. What a file
// records, what can be resumed or merged, and what the ranks must agree on all follow from that table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/instrument/run_options.hpp"
#include "lib/script/source.hpp"

namespace psim {

struct RecordedOption {
  const char* name;   // This is its name on the command line.
  const char* field;  // This is the option's name in /entry/provenance/run.
  script::Value (*value_in)(const RunOptions&);
  // This message says what a differing result has. `{0}` stands for its value, and `{1}` for the right one.
  const char* difference;
  // An option that changes only the noise lets `psim merge` add runs that differ in it.
  bool changes_only_noise = false;
};

std::span<const RecordedOption> recorded_options();

struct RecordedValues {
  RecordedValues() : RecordedValues(RunOptions{}) {}
  explicit RecordedValues(const RunOptions& options);

  // These two are for options in which the parts of a file cannot differ.
  bool flag(std::string_view field) const { return std::get<std::int64_t>(at(field).value()) != 0; }
  std::string text(std::string_view field) const { return std::get<std::string>(at(field).value()); }
  const std::optional<script::Value>& at(std::string_view field) const;

  // Forgets the values in which a further part of the file differs.
  void include(const RecordedValues& part);

  // The values are in the order of the table. One is absent where the parts of a file differ in it.
  std::vector<std::optional<script::Value>> values;
};

// These say what `b` has in place of `a`, and are empty if the two can be merged, or `b` can continue `a`.
std::string difference_for_merging(const RecordedValues& a, const RecordedValues& b);
std::string difference_for_resuming(const RecordedValues& a, const RecordedValues& b);

}  // namespace psim
