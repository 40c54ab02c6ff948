#include "lib/runner/aim/density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

namespace psim::aim {
namespace {

using kernel::kBoxGrid;
using kernel::kBoxSides;

// So large a share of the draws is plain. No weight can then grow by more than its inverse.
constexpr double kPlainShare = 0.1;
// Each box is taken to hold so many typical scores besides those that were seen.
constexpr double kUnseenScores = 1;
// Chance alone seldom gives a larger chi-square, among all the cuts that are tried.
constexpr double kLeastChiSquare = 12, kLeastChiSquareOfPairs = 45;

// Scores that are far below the typical one teach little. One in several of them stands for the others.
std::vector<Ancestor> thinned(const std::vector<Ancestor>& ancestors) {
  constexpr double kShareOfTypical = 0.1, kMostKept = 20000;
  double sum = 0, squares = 0;
  for (const Ancestor& ancestor : ancestors) {
    sum += ancestor.score;
    squares += ancestor.score * ancestor.score;
  }
  const double least = std::clamp(kShareOfTypical * squares / sum, sum / kMostKept, sum / 2000);
  std::vector<Ancestor> kept;
  double owed = least / 2;
  for (const Ancestor& ancestor : ancestors) {
    if (ancestor.score >= least) {
      kept.push_back(ancestor);
    } else if ((owed += ancestor.score) >= least) {
      kept.push_back({ancestor.source, ancestor.lineage, least});
      owed -= least;
    }
  }
  return kept;
}

}  // namespace

void Boxes::add(std::span<const int> own_sides, int parts) {
  if (sides.empty()) sides = {0};
  box_of_part.insert(box_of_part.end(), parts, sides[0]++);
  sides.insert(sides.end(), own_sides.begin(), own_sides.end());
  double volume = 1;
  for (const int side : own_sides) volume *= static_cast<double>(kernel::width_of(side)) / kBoxGrid;
  weight_factors.push_back(volume * kernel::kChanceParts / parts);
}

void aim_link(Chain& chain, int link, int number, const Boxes& boxes) {
  chain.links[link].aim = {chain.pools.add(boxes.box_of_part), chain.pools.add(boxes.sides),
                           chain.pools.add(boxes.weight_factors), static_cast<kernel::U32>(number)};
}

double Density::Box::volume() const {
  double volume = 1;
  for (const int steps : width) volume *= static_cast<double>(steps) / kBoxGrid;
  return volume;
}

double Density::Box::score() const {
  return std::accumulate(draws.begin(), draws.end(), 0.0,
                         [](double sum, const Draw& draw) { return sum + draw.score; });
}

double Density::Box::mean_score() const {
  return (score() + kUnseenScores * typical_score) / (exposure * volume());
}

// This is the mean of the scores, weighted by themselves. The present value counts as one of them.
void Density::Box::update_typical_score() {
  double squares = typical_score * typical_score;
  for (const Draw& draw : draws) squares += draw.score * draw.score;
  if (squares > 0) typical_score = squares / (typical_score + score());
}

// Single precision holds these numbers exactly, and divides them as vectors.
std::array<int, kBoxSides> Density::Box::steps_of(const Draw& draw, int steps) const {
  std::array<int, kBoxSides> places{};
  for (int side = 0; side < kBoxSides; ++side)
    places[side] = static_cast<int>(static_cast<float>((draw.place[side] - low[side]) * steps) /
                                    static_cast<float>(width[side]));
  return places;
}

Density::Cut Density::Box::best_cut() const {
  constexpr int kSteps = 32;
  const double unseen = kUnseenScores * typical_score, all = score() + 2 * unseen;
  std::array<std::array<double, kSteps>, kBoxSides> sums{};
  for (const Draw& draw : draws) {
    const auto steps = steps_of(draw, kSteps);
    for (int side = 0; side < kBoxSides; ++side) sums[side][steps[side]] += draw.score;
  }
  Cut best;
  for (int side = 0; side < kBoxSides; ++side) {
    double below = unseen;
    for (int step = 1; step < kSteps && width[side] >= kSteps; ++step) {
      below += sums[side][step - 1];
      const int at = (step * width[side] + kSteps - 1) / kSteps;
      const double share = static_cast<double>(at) / width[side];
      const double gain =
          1 - std::sqrt(below / all * share) - std::sqrt(std::max(0.0, 1 - below / all) * (1 - share));
      if (gain > best.gain) best = {side, at, gain};
    }
  }
  // For so many draws of equal score, eight times the gain would be the chi-square of the two parts.
  const double count = all / typical_score;
  if (8 * best.gain * count >= kLeastChiSquare) return best;
  best = count > kLeastChiSquareOfPairs ? cut_between_pairs() : Cut{};
  return 8 * best.gain * count >= kLeastChiSquareOfPairs ? best : Cut{};
}

// A diagonal band, such as a chopper's in wavelength and time, shows along neither of its two sides. A cut
// through the middle of one reveals it.
Density::Cut Density::Box::cut_between_pairs() const {
  constexpr int kSteps = 4;
  constexpr std::size_t kMostDraws = 2000;
  std::array<std::array<std::array<double, std::size_t{kSteps} * kSteps>, kBoxSides>, kBoxSides> sums{};
  const double unseen = kUnseenScores * typical_score;
  double all = unseen * kSteps * kSteps;
  for (const Draw& draw : std::span(draws).last(std::min(draws.size(), kMostDraws))) {
    const auto steps = steps_of(draw, kSteps);
    for (int a = 0; a < kBoxSides; ++a) {
      for (int b = 0; b < a; ++b) sums[a][b][steps[a] * kSteps + steps[b]] += draw.score;
    }
    all += draw.score;
  }
  Cut best;
  for (int a = 0; a < kBoxSides; ++a) {
    for (int b = 0; b < a && width[a] >= kBoxGrid / 1024; ++b) {
      double gain = 1;
      for (const double sum : sums[a][b]) gain -= std::sqrt((sum + unseen) / all) / kSteps;
      if (gain > best.gain && width[b] >= kBoxGrid / 1024) best = {a, width[a] / 2, gain};
    }
  }
  return 8 * best.gain * all / typical_score >= kLeastChiSquareOfPairs ? best : Cut{};
}

Density::Density() : boxes_(1) {
  boxes_[0].width.fill(kBoxGrid);
  write_tables();
}

void Density::learn(const Chain& chain, int link, const Trial& trial, const std::vector<Scores>& scores) {
  add_draws(chain, link, trial, scores);
  if (boxes_[0].typical_score == 0) return;
  cut_boxes();
  write_tables();
}

void Density::add_draws(const Chain& chain, int link, const Trial& trial, const std::vector<Scores>& scores) {
  const kernel::BoxChoice<double>& aim = chain.links[link].aim.value();
  auto context = trial_context(chain);
  context.key.boxes = aim.boxes.in(context);
  std::vector<std::pair<int, Draw>> added;
  double integral = 0;
  const auto entered = static_cast<double>(trial.traffic[link].entered);
  for (const Scores& goal : scores) {
    if (goal.link() <= link) continue;
    for (const auto [source, lineage, score] : thinned(goal.ancestors(chain.links[link].lineages))) {
      const int box = aim.box_of(source, lineage, context);
      const double factor = tables_.weight_factors[box];
      Draw draw{{}, score / (factor * factor)};
      kernel::Stream<double> stream{source, lineage, aim.first_draw_in(box)};
      for (int side = 0; side < kBoxSides;) {
        for (const double uniform : stream.uniforms(context.key, true).elements)
          draw.place[side++] = static_cast<std::uint16_t>(uniform * kBoxGrid);
      }
      added.emplace_back(box, draw);
      integral += draw.score * factor / entered;
    }
  }
  if (!(integral > 0)) return;
  // The scores of each trial are scaled to a mean of 1 over the cube, so that trials can be pooled.
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    boxes_[i].exposure = kOlderTrialsShare * boxes_[i].exposure + entered / tables_.weight_factors[i];
    for (Draw& draw : boxes_[i].draws) draw.score *= kOlderTrialsShare;
  }
  for (const auto& [box, draw] : added) boxes_[box].draws.push_back({draw.place, draw.score / integral});
  for (Box& box : boxes_) box.update_typical_score();

  if (aim.number != 0 || trial.boxes.empty()) return;
  constexpr double kRaysOfEarlierEstimate = 10;
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    const auto [rays, work] = trial.boxes[i];
    boxes_[i].work = (kRaysOfEarlierEstimate * boxes_[i].work + static_cast<double>(work)) /
                     (kRaysOfEarlierEstimate + static_cast<double>(rays));
  }
}

void Density::cut_boxes() {
  std::priority_queue<std::tuple<double, std::size_t, int, int>> cuts;
  const auto consider = [&](std::size_t index) {
    const Box& box = boxes_[index];
    if (box.draws.size() < 2 || boxes_.size() == kernel::kMostBoxes) return;
    if (const Cut cut = box.best_cut(); cut.gain > 0)
      cuts.emplace(cut.gain * box.volume() * std::sqrt(box.mean_score() * box.work), index, cut.side, cut.at);
  };
  for (std::size_t i = 0; i < boxes_.size(); ++i) consider(i);
  while (!cuts.empty() && boxes_.size() < kernel::kMostBoxes) {
    const auto [gain, index, side, at] = cuts.top();
    cuts.pop();
    const std::vector<Draw> draws = std::exchange(boxes_[index].draws, {});
    Box &upper = boxes_.emplace_back(Box(boxes_[index])), &lower = boxes_[index];
    lower.width[side] = at;
    upper.low[side] += at;
    upper.width[side] -= at;
    for (const Draw& draw : draws) (draw.place[side] < upper.low[side] ? lower : upper).draws.push_back(draw);
    for (const std::size_t part : {index, boxes_.size() - 1}) {
      boxes_[part].update_typical_score();
      consider(part);
    }
  }
}

void Density::write_tables() {
  std::vector<double> chances;
  chances.reserve(boxes_.size());
  for (const Box& box : boxes_)
    chances.push_back(boxes_.size() == 1 ? 1 : box.volume() * std::sqrt(box.mean_score() / box.work));
  const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
  // Each box gets its plain share first, rounded up, and then its share of the parts that are left.
  std::vector<int> parts;
  parts.reserve(boxes_.size());
  for (const Box& box : boxes_)
    parts.push_back(static_cast<int>(std::ceil(kPlainShare * box.volume() * kernel::kChanceParts)));
  const int left = kernel::kChanceParts - std::accumulate(parts.begin(), parts.end(), 0);
  tables_ = {};
  double so_far = 0;
  int given = 0;
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    const auto due = static_cast<int>(std::lround((so_far += chances[i]) / sum * left));
    parts[i] += due - std::exchange(given, due);
    std::array<int, kBoxSides> sides{};
    for (int side = 0; side < kBoxSides; ++side)
      sides[side] =
          static_cast<int>(static_cast<unsigned>(boxes_[i].width[side] - 1) << 16 | boxes_[i].low[side]);
    tables_.add(sides, parts[i]);
  }
}

double Density::gain() const {
  if (boxes_.size() == 1) return 1;
  double plain_variance = 0, plain_work = 0, variance = 0, work = 0;
  for (std::size_t i = 0; i < boxes_.size(); ++i) {
    const double volume = boxes_[i].volume(), score = boxes_[i].mean_score(),
                 factor = tables_.weight_factors[i];
    plain_variance += volume * score;
    variance += volume * score * factor;
    plain_work += volume * boxes_[i].work;
    work += volume * boxes_[i].work / factor;
  }
  return plain_variance * plain_work / (variance * work);
}

}  // namespace psim::aim
