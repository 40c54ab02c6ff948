// Whether a monitor agrees with its reference. docs/validation.md explains the method.
#pragma once

#include <optional>
#include <string>

#include "lib/cli/validate/reading.hpp"

namespace psim {

enum class Verdict {
  kAgrees,
  kDiffers,
  kTooFewRays,  // no difference is seen, but a large one could hide in the error
  // Of a monitor only:
  kVagueReference,  // the same, through the reference's own error
  // Of a case only:
  kLacksTypes,
  kBadInput,
  kFailed,
};
const char* name_of(Verdict verdict);

struct Deviation {
  double sigmas = 0;  // psim less the reference
  double limit = 0;   // of their magnitude
  bool is_too_large() const;
};

struct Comparison {
  std::string monitor;
  Verdict verdict = Verdict::kDiffers;
  Estimate result, reference;
  Deviation total;
  std::optional<Deviation> shape;  // of the region of the histogram that deviates most
  std::string note;                // where that is, or what prevents a comparison
};

// The magnitude that a normal deviate exceeds with this probability.
double sigmas_for_probability(double probability);

// Totals and shapes. An honest run is said to differ with a probability below `false_alarm`.
Comparison compare(const Reading& run, const Expectation& expected, double false_alarm);

inline constexpr double kSeedsInTable = 8;

// Totals alone, by the fixed rule for tables of totals.
Comparison compare_by_table_rule(const Reading& run, const Expectation& expected);

}  // namespace psim
