#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/results/mcpl/input.hpp"

namespace psim::mcpl {

// This records where each source ray's particles lie in a file, in at most three bits a particle.
class RayIndex {
 public:
  // Adds the next particle. The first begins a ray in any case, since the file may be an extract.
  void add(bool follows) {
    follows = follows && !follows_.empty();
    if (!follows && rays_++ % kStride == 0) firsts_.push_back(follows_.size());
    follows_.push_back(follows);
    length_ = follows ? length_ + 1 : 1;
    longest_ = std::max(longest_, length_);
  }

  std::uint64_t rays() const { return rays_; }
  std::uint64_t longest() const { return longest_; }

  ParticleRange particles_of(std::uint64_t ray) const {
    ParticleRange range{firsts_[ray / kStride], 0};
    for (std::uint64_t i = 0; i <= ray % kStride; ++i) {
      range = {range.first + range.count, 1};
      while (range.first + range.count < follows_.size() && follows_[range.first + range.count])
        ++range.count;
    }
    return range;
  }

 private:
  static constexpr std::uint64_t kStride = 32;

  std::vector<bool> follows_;
  std::vector<std::uint64_t> firsts_;  // Every kStride-th ray has its first particle here.
  std::uint64_t rays_ = 0, length_ = 0, longest_ = 0;
};

}  // namespace psim::mcpl
