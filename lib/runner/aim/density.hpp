// A Density learns the boxes of one aimed component, and their chances: see kernels/engine/boxes.hpp.
//
// A box of volume v holds draws whose mean score is s and whose mean work is c. The variance times the work
// is least if its chance goes as v sqrt(s / c). Boxes are only ever cut further. The draws of all earlier
// trials therefore lie evenly within each, and can all be used.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "lib/runner/aim/scores.hpp"

namespace psim::aim {

// Each trial lowers the say of those before it by this factor, since they were aimed less well.
inline constexpr double kOlderTrialsShare = 0.7;

// These are the tables of a kernel::BoxChoice.
struct Boxes {
  std::vector<int> box_of_part, sides;
  std::vector<double> weight_factors;

  // Adds a box with these sides, whose chance is so many of kernel::kChanceParts.
  void add(std::span<const int> own_sides, int parts);
};

void aim_link(Chain& chain, int link, int number, const Boxes& boxes);

class Density {
 public:
  Density();

  // The link must have been aimed with boxes() during the trial.
  void learn(const Chain& chain, int link, const Trial& trial, const std::vector<Scores>& scores);

  const Boxes& boxes() const { return tables_; }
  // Returns how many times less work the boxes are expected to need for the same error.
  double gain() const;

 private:
  using Place = std::array<std::uint16_t, kernel::kBoxSides>;
  struct Draw {
    Place place;
    double score;  // This leaves out the box's own factor.
  };
  struct Cut {
    int side = 0, at = 0;
    double gain = 0;
  };
  struct Box {
    std::array<int, kernel::kBoxSides> low{}, width{};
    std::vector<Draw> draws;   // These are the draws that have scored.
    double exposure = 0;       // So many draws have been made for each unit of volume.
    double typical_score = 0;  // This is what a draw that has not yet scored here might.
    double work = 1;

    double volume() const;
    double score() const;
    double mean_score() const;
    void update_typical_score();
    // Cuts each side into so many steps, and returns those in which the draw lies.
    std::array<int, kernel::kBoxSides> steps_of(const Draw& draw, int steps) const;
    Cut best_cut() const;
    Cut cut_between_pairs() const;
  };

  void add_draws(const Chain& chain, int link, const Trial& trial, const std::vector<Scores>& scores);
  void cut_boxes();
  void write_tables();

  std::vector<Box> boxes_;
  Boxes tables_;
};

}  // namespace psim::aim
