#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/results/sweep.hpp"
#include "lib/results/tally/monitor.hpp"

namespace psim {

inline constexpr std::size_t kPartsOfTrial = 8;

// An outcome is what one run of a search has found. The merit of a run that failed is NaN.
struct TrialOutcome {
  std::uint64_t rays = 0;
  std::int64_t stream = 0;  // Runs of one stream have the same random numbers.
  Estimate merit{NAN, NAN};
  // These are the merits of the run without each of its parts. They show how much noise two runs share.
  std::vector<double> partial_merits = std::vector<double>(kPartsOfTrial, NAN);
  // Each comparison in the conditions holds by such a margin, which is negative if it is broken.
  std::vector<Estimate> margins{};
};

// This is the stream of the run that confirms the best parameters, with the next seed.
inline constexpr std::int64_t kConfirmingStream = -1;

struct ProfilePoint {
  double value = 0;
  Estimate merit;
};

// These describe one free parameter. The numbers from `low` on are NaN until they have been measured.
struct FreeParameter {
  double lower_bound = NAN, upper_bound = NAN, start = NAN;
  double low = NAN, high = NAN;         // The merit is within the search's tolerance between these.
  double error = NAN;                   // Only a fit gives this standard deviation.
  std::vector<ProfilePoint> profile{};  // The other parameters have their best values in these.
};

// This records what `psim optimize` tried, and what it found.
struct Search {
  std::string expression;
  bool maximizes = true;
  std::uint64_t seed = 0;
  std::vector<std::string> conditions{};
  std::string data_checksum{};           // This stands for the data that the merit and the conditions read.
  Sweep trials{.is_table = true};        // The table holds the values of the free parameters.
  std::vector<TrialOutcome> outcomes{};  // Each trial has one.
  std::vector<FreeParameter> free{};     // These are in the order of the table's columns.
  std::optional<std::size_t> best{};     // This trial ran the best parameters again, with fresh rays.
  std::optional<Estimate> confirmed{};   // Only a search that has ended has this merit.
  double tolerance = NAN;                // The merit is worse by so much at the ends of the ranges.
  bool has_settled = false;              // The search ended because it gained no more.

  Estimate best_merit() const {
    return confirmed ? *confirmed : best ? outcomes[*best].merit : Estimate{NAN, NAN};
  }
};

// Writes "0.8412 +- 0.0013", with no more digits than the error has.
std::string text_with_error(const Estimate& estimate);

}  // namespace psim
