// This decides whether a monitor agrees with its reference. docs/validation.md explains the method.
#pragma once

#include <optional>
#include <string>

#include "lib/cli/validate/reading.hpp"

namespace psim {

enum class Verdict {
  kAgrees,
  kDiffers,
  kTooFewRays,  // No difference is seen, but a large one could hide in the error.
  // Only a monitor has the next verdict.
  kVagueReference,  // A large difference could hide in the reference's own error.
  // Only a case has the remaining verdicts.
  kLacksTypes,
  kBadInput,
  kFailed,
};
const char* name_of(Verdict verdict);

struct Deviation {
  double sigmas = 0;  // This is psim's value less the reference's.
  double limit = 0;   // The magnitude of `sigmas` may reach this.
  bool is_too_large() const;
};

struct Comparison {
  std::string monitor;
  Verdict verdict = Verdict::kDiffers;
  Estimate result, reference;
  Deviation total;
  std::optional<Deviation> shape;  // This is for the region of the histogram that deviates most.
  std::string note;                // The note says where that region is, or what prevents a comparison.
};

// Returns the magnitude that a normal deviate exceeds with this probability.
double sigmas_for_probability(double probability);

// Compares totals and shapes. A correct run is said to differ with a probability below `false_alarm`.
Comparison compare(const Reading& run, const Expectation& expected, double false_alarm);

inline constexpr double kSeedsInTable = 8;

// Compares totals alone, by the fixed rule for tables of totals.
Comparison compare_by_table_rule(const Reading& run, const Expectation& expected);

}  // namespace psim
