#include "lib/runner/aim/stored.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace psim::aim {
namespace {

using kernel::kBoxSides;
using kernel::kChanceParts;

// The list starts with this number, the count of components, the gain and whether there is roulette. Each
// component then has its copies or 0, any weight for roulette, and its count of boxes. Each box has its parts
// and its sides.
constexpr double kFormat = 1;

class NumberReader {
 public:
  explicit NumberReader(std::span<const double> numbers) : left_(numbers) {}

  // Returns `least` in place of a number that is missing or out of range.
  double real(double least = 0, double most = std::numeric_limits<double>::max()) {
    require(!left_.empty() && left_.front() >= least && left_.front() <= most);
    return is_sound_ ? std::exchange(left_, left_.subspan(1)).front() : least;
  }
  int integer(int least, int most) { return static_cast<int>(real(least, most)); }

  void require(bool holds) { is_sound_ = is_sound_ && holds; }
  bool has_read_all() const { return is_sound_ && left_.empty(); }

 private:
  std::span<const double> left_;
  bool is_sound_ = true;
};

// Boxes that did not fill the cube would move the means.
Boxes read_boxes(NumberReader& reader) {
  Boxes boxes;
  double volume = 0;
  for (int left = reader.integer(0, kernel::kMostBoxes); left > 0; --left) {
    const int parts = reader.integer(1, kChanceParts);
    std::array<int, kBoxSides> sides{};
    for (int& side : sides) {
      side = reader.integer(std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
      reader.require(kernel::low_end_of(side) + kernel::width_of(side) <= kernel::kBoxGrid);
    }
    boxes.add(sides, parts);
    volume += boxes.weight_factors.back() * parts / kChanceParts;
  }
  reader.require(boxes.sides.empty() ||
                 (boxes.box_of_part.size() == kChanceParts && std::abs(volume - 1) < 1e-12));
  return boxes;
}

}  // namespace

std::vector<double> numbers_of(const Learned& learned) {
  const bool has_roulette = !learned.roulette_weights.empty();
  std::vector<double> numbers = {kFormat, static_cast<double>(learned.components.size()),
                                 learned.gain_from_boxes, has_roulette ? 1.0 : 0.0};
  for (std::size_t i = 0; i < learned.components.size(); ++i) {
    numbers.push_back(learned.components[i].copies.value_or(0));
    if (has_roulette) numbers.push_back(learned.roulette_weights[i]);
    const Boxes& boxes = learned.components[i].boxes;
    numbers.push_back(static_cast<double>(boxes.weight_factors.size()));
    std::vector<double> parts(boxes.weight_factors.size());
    for (const int box : boxes.box_of_part) ++parts[box];
    for (std::size_t box = 0; box < parts.size(); ++box) {
      numbers.push_back(parts[box]);
      const auto sides = std::span(boxes.sides).subspan(1 + box * kBoxSides, kBoxSides);
      numbers.insert(numbers.end(), sides.begin(), sides.end());
    }
  }
  return numbers;
}

std::optional<Learned> learned_from(std::span<const double> numbers, const Chain& chain) {
  NumberReader reader(numbers);
  reader.real(kFormat, kFormat);
  reader.integer(chain.size(), chain.size());
  Learned learned{.gain_from_boxes = reader.real()};
  const bool has_roulette = reader.integer(0, 1) == 1;
  for (const Instance& instance : chain.instances) {
    const double copies = reader.real();
    if (has_roulette) learned.roulette_weights.push_back(reader.real());
    learned.components.push_back(
        {instance.name, copies > 0 ? std::optional(copies) : std::nullopt, read_boxes(reader)});
  }
  return reader.has_read_all() ? std::optional(std::move(learned)) : std::nullopt;
}

}  // namespace psim::aim
