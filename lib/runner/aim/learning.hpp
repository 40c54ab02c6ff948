// --aim and --split auto learn from trials how to reach a given error with the least work. Like all pilot
// runs they use fixed rays, so every rank, shard and resumed run learns the same.
#pragma once

#include <string>
#include <vector>

#include "lib/runner/aim/density.hpp"

namespace psim::aim {

// This is what was learned for one chain. It leaves the means of any other unchanged too.
struct Learned {
  struct Component {
    std::string name;
    std::optional<double> copies;  // This is absent where the split is not psim's to choose.
    Boxes boxes;                   // These are empty where the draws stay plain.
  };
  std::vector<Component> components;
  double gain_from_boxes = 1;            // See Scores.
  std::vector<double> roulette_weights;  // Each link has one, or none has. They suit no other parameters.
};

// Throws an InputError if the chain has no monitor of one of these names.
std::vector<Goal> goals_named(const Chain& chain, const std::vector<std::string>& monitors);

// Aims the chain at the monitors. A small share of the work of so many rays is spent on learning. What is
// `known` from other parameters is used instead if it still serves, or if so few rays would not repay the
// learning.
Learned aim_at(Chain& chain, const std::vector<std::string>& monitors, double rays, const Learned* known,
               int threads);

// Repeats what aim_at has done to an equal chain.
void aim_as_before(Chain& chain, const std::vector<std::string>& monitors, const Learned& learned);

// Returns whether the chain's ncount takes several times as much work as the shortest learning.
bool is_worth_aiming(const Chain& chain, int threads);

// Sets the splits for the total of the last monitor. They stay as they are if too few rays reach it.
void split_for_least_work(Chain& chain, int threads);

}  // namespace psim::aim
