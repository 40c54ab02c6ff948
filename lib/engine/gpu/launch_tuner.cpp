#include "lib/engine/gpu/launch_tuner.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lib/base/cache.hpp"

namespace psim::gpu {
namespace {

constexpr const char* kEnding = ".launch";  // An entry has one digit for each section.

}  // namespace

LaunchTuner::LaunchTuner(std::size_t sections, std::string key, std::string folder)
    : key_(std::move(key)), folder_(std::move(folder)), seconds_(sections), chosen_(sections) {}

void LaunchTuner::begin() {
  has_begun_ = true;
  const std::string digits = recall(key_, kEnding, folder_);
  const auto is_shape = [](char digit) { return digit >= '0' && digit - '0' < std::ssize(kLaunchShapes); };
  is_settled_ = digits.size() == chosen_.size() && std::ranges::all_of(digits, is_shape);
  if (is_settled_) std::ranges::transform(digits, chosen_.begin(), [](char digit) { return digit - '0'; });
}

void LaunchTuner::record(std::span<const double> seconds) {
  for (std::size_t section = 0; section < seconds_.size(); ++section)
    seconds_[section][turn()][trials_ / kLaunchShapes.size()] = seconds[section];
  if (++trials_ == kRounds * kLaunchShapes.size()) choose();
}

void LaunchTuner::choose() {
  constexpr double kLeastGain = 1.02;  // A smaller gain over the usual shape may be noise.
  std::string digits;
  for (std::size_t section = 0; section < seconds_.size(); ++section) {
    std::array<double, kLaunchShapes.size()> medians{};
    std::ranges::transform(seconds_[section], medians.begin(), [](auto times) {
      std::ranges::sort(times);
      return times[kRounds / 2];
    });
    medians.front() /= kLeastGain;
    chosen_[section] = std::ranges::min_element(medians) - medians.begin();
    digits += static_cast<char>('0' + chosen_[section]);
  }
  is_settled_ = true;
  try {
    remember(key_, kEnding, digits, folder_);
  } catch (const std::runtime_error&) {
    return;  // The kernels' cache has already warned of this folder.
  }
}

}  // namespace psim::gpu
