// The best shape of a launch depends on the card and on the instrument. So the first batches of a long run
// try each in turn, and the choice is kept in the cache. No shape changes a result.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace psim::gpu {

struct LaunchShape {
  int threads;  // A block has this many, or fewer in proportion if its kernel takes more registers.
  // The warps of a block start their rays together, and so share the instructions that they fetch. That does
  // not pay where a few rays take far longer than the rest.
  bool in_step;
  bool refills_more;  // See Section::more_refills.
};

// The first is the usual one.
inline constexpr std::array<LaunchShape, 5> kLaunchShapes{
    {{512, true, false}, {512, true, true}, {1024, true, true}, {256, true, false}, {512, false, false}}};

class LaunchTuner {
 public:
  // The key tells the card and the kernels apart from others in the cache.
  LaunchTuner(std::size_t sections, std::string key, std::string folder);

  // Returns an index into kLaunchShapes.
  std::size_t shape_for(std::size_t section) const { return is_trying() ? turn() : chosen_[section]; }

  bool is_settled() const { return is_settled_; }
  bool is_trying() const { return has_begun_ && !is_settled_; }

  // Recalls an earlier choice, or else starts the trials. All their batches must be of one size.
  void begin();
  // Takes the time of each section in one trial.
  void record(std::span<const double> seconds);

 private:
  static constexpr std::size_t kRounds = 3;
  using Times = std::array<std::array<double, kRounds>, kLaunchShapes.size()>;

  std::size_t turn() const { return trials_ % kLaunchShapes.size(); }
  void choose();

  std::string key_, folder_;
  std::vector<Times> seconds_;
  std::vector<std::size_t> chosen_;
  std::size_t trials_ = 0;
  bool has_begun_ = false, is_settled_ = false;
};

}  // namespace psim::gpu
