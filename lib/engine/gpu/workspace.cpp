#include "lib/engine/gpu/workspace.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace psim::gpu {
namespace {

// Batches that fill these take a millisecond or more, which hides the cost of starting one.
constexpr std::size_t kQueueBytes = std::size_t{1} << 29;
constexpr std::size_t kSumsBytes = std::size_t{1} << 29;
constexpr std::size_t kEventBytes = std::size_t{1} << 26;  // All lists share these bytes.

constexpr double kTableLoad = 0.4;  // Above this load, probes grow long.
constexpr std::size_t kSmallestTable = 1 << 16;

}  // namespace

Workspace::Workspace(const Job& job, const Device& device, std::size_t bytes_per_ray, std::size_t scale)
    : job_(job), device_(device), bytes_per_ray_(bytes_per_ray), queue_count_(job.sections.size() + 1) {
  const TallyPlan& plan = job.chain.plan;
  const std::size_t share = device.free_bytes() / 16;
  const auto room = [&](std::size_t usual) { return scale * std::min(usual, share); };
  counters_ = device.allocate<kernel::U64>(kStatusWords + queue_count_ + plan.event_row_cells.size());

  if (job.sections.size() > 1 || job.sections[0].on_cpu) {
    queue_capacity_ = std::min<std::size_t>(room(kQueueBytes) / bytes_per_ray, 1U << 31);
    for (auto& queue : queues_)
      queue = device.allocate<kernel::Cell>(queue_capacity_ * bytes_per_ray / sizeof(kernel::Cell));
  }
  if (plan.has_correlated()) {
    sums_capacity_ = std::bit_floor(room(kSumsBytes) / sizeof(kernel::RaySum));
    ray_sums_ = device.allocate<kernel::RaySum>(sums_capacity_);
  }
  if (job.events == nullptr) return;
  for (const int row_cells : plan.event_row_cells) {
    const std::size_t rows =
        room(kEventBytes) / plan.event_row_cells.size() / (row_cells * sizeof(kernel::Cell));
    list_rows_.push_back(device.allocate<kernel::Cell>(rows * row_cells));
    lists_.push_back({list_rows_.back().get(), queue_counts(queue_count_ + lists_.size()), rows, row_cells});
  }
  lists_on_device_ = device.allocate<kernel::EventBuffer>(lists_.size());
  device.upload(lists_on_device_.get(), lists_.data(), lists_.size() * sizeof(kernel::EventBuffer));
}

double Workspace::fullness(const Usage& usage) const {
  const auto share = [](double used, double capacity) { return capacity > 0 ? used / capacity : 0; };
  double fullest = share(usage.status.sums_opened, kTableLoad * sums_capacity_);
  for (const kernel::U64 counts : usage.queues) {
    fullest = std::max(
        fullest, share(1.0 * kernel::front_count(counts) + kernel::back_count(counts), queue_capacity_));
  }
  for (std::size_t i = 0; i < lists_.size(); ++i)
    fullest = std::max(fullest, share(usage.events[i], lists_[i].capacity));
  return fullest;
}

void Workspace::reset(double expected_sums) {
  const auto wanted = static_cast<std::size_t>(std::min<double>(expected_sums / kTableLoad, sums_capacity_));
  sums_in_use_ = std::min(std::bit_ceil(std::max(wanted, kSmallestTable)), sums_capacity_);
  device_.zero(ray_sums_.get(), sums_in_use_ * sizeof(kernel::RaySum));
  device_.zero(counters_.get(), (kStatusWords + queue_count_ + lists_.size()) * sizeof(kernel::U64));
}

void Workspace::point_at(kernel::Launch& launch, std::size_t section, bool has_input) const {
  launch.input = has_input ? queue_memory(section) : nullptr;
  launch.input_counts = queue_counts(section);
  launch.output = queue_memory(section + 1);
  launch.output_counts = queue_counts(section + 1);
  launch.queue_capacity = queue_capacity_;
  launch.status = reinterpret_cast<kernel::BatchStatus*>(counters_.get());
  launch.ray_sums = ray_sums_.get();
  launch.ray_sums_mask = sums_in_use_ - 1;
  launch.event_lists = lists_on_device_.get();
}

Usage Workspace::usage() const {
  std::vector<kernel::U64> words(kStatusWords + queue_count_ + lists_.size());
  device_.download(words.data(), counters_.get(), words.size() * sizeof(kernel::U64));
  const auto events = words.end() - std::ssize(lists_);
  Usage usage{{}, {words.begin() + kStatusWords, events}, {events, words.end()}};
  std::memcpy(&usage.status, words.data(), sizeof usage.status);
  return usage;
}

void Workspace::send_back(const Usage& usage) {
  flipped_ = (flipped_ + queue_count_ - 1) % 2;
  std::vector<kernel::U64> counts(queue_count_);
  counts[0] = usage.queues.back();
  device_.upload(queue_counts(0), counts.data(), counts.size() * sizeof(kernel::U64));
}

std::array<std::span<const std::byte>, 2> Workspace::filled_ends(std::size_t queue,
                                                                 const Usage& usage) const {
  const std::span memory(reinterpret_cast<const std::byte*>(queue_memory(queue)),
                         queue_capacity_ * bytes_per_ray_);
  return {memory.first(kernel::front_count(usage.queues[queue]) * bytes_per_ray_),
          memory.last(kernel::back_count(usage.queues[queue]) * bytes_per_ray_)};
}

void Workspace::download_queue(std::size_t queue, const Usage& usage, void* host) const {
  const auto [front, back] = filled_ends(queue, usage);
  device_.download(host, front.data(), front.size());
  device_.download(static_cast<std::byte*>(host) + front.size(), back.data(), back.size());
}

BeamPiece Workspace::copy_of_queue(std::size_t queue, const Usage& usage, RayRange sources) const {
  const auto [front, back] = filled_ends(queue, usage);
  const std::shared_ptr<std::byte> records = device_.try_to_allocate(front.size() + back.size());
  if (records) {
    device_.copy(records.get(), front.data(), front.size());
    device_.copy(records.get() + front.size(), back.data(), back.size());
  }
  return {sources, (front.size() + back.size()) / bytes_per_ray_, records, &device_};
}

std::size_t Workspace::upload_queue(std::size_t queue, Parts front, Parts back) const {
  auto* const memory = reinterpret_cast<std::byte*>(queue_memory(queue));
  std::size_t front_bytes = 0, back_bytes = 0;
  for (const std::span part : front)
    device_.upload(memory + std::exchange(front_bytes, front_bytes + part.size()), part.data(), part.size());
  for (const std::span part : back) {
    back_bytes += part.size();
    device_.upload(memory + queue_capacity_ * bytes_per_ray_ - back_bytes, part.data(), part.size());
  }
  const kernel::U64 counts = kernel::queue_counts(front_bytes / bytes_per_ray_, back_bytes / bytes_per_ray_);
  device_.upload(queue_counts(queue), &counts, sizeof counts);
  return (front_bytes + back_bytes) / bytes_per_ray_;
}

void Workspace::fetch_events(const Usage& usage) {
  hand_on_events();
  rows_on_host_.resize(lists_.size());
  for (std::size_t i = 0; i < lists_.size(); ++i) {
    std::vector<kernel::Cell>& rows = rows_on_host_[i];
    rows.resize(usage.events[i] * lists_[i].row_cells);
    if (!rows.empty()) device_.download(rows.data(), lists_[i].rows, rows.size() * sizeof(kernel::Cell));
  }
}

void Workspace::hand_on_events() {
  for (std::size_t i = 0; i < rows_on_host_.size(); ++i) {
    if (!rows_on_host_[i].empty()) job_.events->append(static_cast<int>(i), rows_on_host_[i]);
    rows_on_host_[i].clear();
  }
}

}  // namespace psim::gpu
