#include "lib/engine/gpu/sums.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace psim::gpu {
namespace {

// Each link gets enough counters that atomics seldom meet, but few enough in all to stay in the cache.
int choose_traffic_bits(const Job& job) {
  constexpr int kAllBits = 17;
  return job.count_traffic
             ? std::clamp(kAllBits - static_cast<int>(std::bit_width(job.chain.links.size())), 5, 14)
             : 0;
}

template <class Element>
std::vector<Element> fetch(const Device& device, const std::byte* begin, const std::byte* end) {
  std::vector<Element> elements((end - begin) / sizeof(Element));
  device.download(elements.data(), begin, end - begin);
  return elements;
}

}  // namespace

DeviceSums::DeviceSums(const Job& job, const Device& device)
    : job_(job),
      device_(device),
      traffic_bits_(choose_traffic_bits(job)),
      faults_at_(job.chain.plan.slots() * sizeof(kernel::Bin)),
      weights_at_(faults_at_ + job.chain.links.size() * kernel::kFates * sizeof(kernel::FaultCount)),
      rays_at_(weights_at_ + (job.chain.links.size() << traffic_bits_) * sizeof(double)),
      bytes_(rays_at_ + (job.chain.links.size() << traffic_bits_) * sizeof(kernel::U64)),
      block_(device_.allocate<std::byte>(bytes_)),
      on_host_(TallyPlan{}, job.chain.links.size()) {
  device_.zero(block_.get(), bytes_);
}

void DeviceSums::point_at(kernel::Launch& launch) const {
  launch.slots = reinterpret_cast<kernel::Bin*>(block_.get());
  launch.faults = reinterpret_cast<kernel::FaultCount*>(block_.get() + faults_at_);
  launch.traffic_weights = reinterpret_cast<double*>(block_.get() + weights_at_);
  launch.traffic_rays = reinterpret_cast<kernel::U64*>(block_.get() + rays_at_);
  launch.traffic_bits = traffic_bits_;
}

void DeviceSums::save() {
  if (!saved_) saved_ = device_.allocate<std::byte>(bytes_);
  device_.copy(saved_.get(), block_.get(), bytes_);
}

void DeviceSums::roll_back() { device_.copy(block_.get(), saved_.get(), bytes_); }

void DeviceSums::hand_in() {
  const std::byte* block = block_.get();
  // The slots come in pieces that stay in the cache. Fresh pages for them all would cost more than the copy.
  constexpr std::size_t kPiece = 1 << 16;
  const std::size_t slots = job_.chain.plan.slots();
  piece_.resize(std::min(kPiece, slots));
  for (std::size_t first = 0; first < slots; first += kPiece) {
    const std::span bins = std::span(piece_).first(std::min(kPiece, slots - first));
    device_.download(bins.data(), block + first * sizeof(kernel::Bin), bins.size_bytes());
    job_.tallies.take(first, bins);
  }
  const auto faults = fetch<kernel::FaultCount>(device_, block + faults_at_, block + weights_at_);
  for (std::size_t i = 0; i < faults.size(); ++i) {
    on_host_.traffic[i / kernel::kFates].faults[i % kernel::kFates] = {faults[i].rays, ~faults[i].example};
  }
  if (job_.count_traffic) {
    const auto weights = fetch<double>(device_, block + weights_at_, block + rays_at_);
    const auto rays = fetch<kernel::U64>(device_, block + rays_at_, block + bytes_);
    kernel::U64 flow = 0;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      on_host_.traffic[i >> traffic_bits_].weight += weights[i];
      on_host_.traffic[i >> traffic_bits_].entered = flow += rays[i];
    }
  }
  device_.zero(block_.get(), bytes_);
  job_.tallies.take(on_host_);
}

}  // namespace psim::gpu
