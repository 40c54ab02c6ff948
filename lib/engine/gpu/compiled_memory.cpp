#include "lib/engine/gpu/compiled_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "lib/engine/gpu/engine.hpp"

namespace psim::gpu {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t), kNoRegion = SIZE_MAX;

// The padding keeps each region aligned, and takes what code reads just beyond its end.
std::size_t padded_words(std::size_t bytes) { return (bytes + 15) / 16 * 2 + 8; }

bool is_on_gpu(const Chain& chain, int link) {
  return chain.instances[link].type->compiled && chain.links[link].cpu_reason.empty() &&
         (chain.links[link].kernel.traits & kernel::kInert) == 0;
}

std::uint64_t word_at(std::span<const std::byte> bytes, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, &bytes[index * kWord], kWord);
  return word;
}

}  // namespace

bool CompiledMemory::is_needed_by(const Chain& chain) {
  for (int link = 0; link < chain.size(); ++link) {
    if (is_on_gpu(chain, link)) return true;
  }
  return false;
}

std::vector<CompiledMemory::Region> CompiledMemory::regions_of(const compiled::Image& image) {
  std::vector<Region> regions;
  for (const std::span<std::byte> segment : image.segments())
    regions.push_back({segment, compiled::kNoComponent});
  std::map<std::uint64_t, Region> by_age;
  for (const auto& [start, block] : image.memory.blocks())
    by_age[block->serial] = {{block->start, block->bytes}, block->owner};
  for (const auto& entry : by_age) regions.push_back(entry.second);
  return regions;
}

CompiledMemory::CompiledMemory(const Job& job, const Device& device)
    : job_(job),
      device_(device),
      recorder_(job.chain.plan, job.chain.links.size(), nullptr),
      tallies_(job, recorder_),
      regions_(regions_of(tallies_.image())) {
  for (std::size_t i = 0; i < regions_.size(); ++i)
    by_address_[reinterpret_cast<std::uintptr_t>(regions_[i].on_host.data())] = i;
  const std::size_t components = job.chain.compiled->unit().components.size();
  words_.resize(padded_words(components * sizeof(kernel::CompiledStatus)));
  std::vector<std::size_t> pointers;
  for (int link = 0; link < job.chain.size(); ++link) {
    if (!is_on_gpu(job.chain, link)) continue;
    const int component = job.chain.instances[link].number;
    const std::size_t offset =
        offset_of(reinterpret_cast<std::uintptr_t>(tallies_.image().component(component)));
    words_[pointers.emplace_back(component * sizeof(kernel::CompiledStatus) / kWord)] = offset;
  }
  // A number may look like an address, but only a pointer has another value in a second image.
  const compiled::Program::Lease other_image = job.chain.compiled->lease(true);
  const std::vector<Region> others = regions_of(*other_image);
  // NOLINTNEXTLINE(modernize-loop-convert): each pointer that is found may place another region
  for (std::size_t next = 0; next < placed_.size(); ++next) {
    const std::size_t index = placed_[next];
    const std::span<const std::byte> own = regions_[index].on_host;
    const bool has_twin = others.size() == regions_.size() && others[index].on_host.size() == own.size();
    for (std::size_t i = 0; i < own.size() / kWord; ++i) {
      const std::uint64_t word = word_at(own, i);
      if (word == 0 || (has_twin && word == word_at(others[index].on_host, i)) ||
          find_region(word) == kNoRegion)
        continue;
      const std::size_t offset = offset_of(word);
      words_[pointers.emplace_back(*regions_[index].offset / kWord + i)] = offset;
    }
  }
  const std::size_t bytes = words_.size() * kWord;
  block_ = device.allocate<std::byte>(2 * bytes);
  for (const std::size_t pointer : pointers)
    words_[pointer] += reinterpret_cast<std::uintptr_t>(block_.get());
  device.upload(block_.get(), words_.data(), bytes);
  device.copy(block_.get() + bytes, block_.get(), bytes);
}

// A pointer may point just past the end of its block.
std::size_t CompiledMemory::find_region(std::uintptr_t address) const {
  const auto next = by_address_.upper_bound(address);
  if (next == by_address_.begin()) return kNoRegion;
  const auto [start, index] = *std::prev(next);
  return address - start <= regions_[index].on_host.size() ? index : kNoRegion;
}

std::size_t CompiledMemory::offset_of(std::uintptr_t address) {
  const std::size_t index = find_region(address);
  Region& region = regions_[index];
  if (!region.offset) {
    region.offset = words_.size() * kWord;
    words_.resize(words_.size() + padded_words(region.on_host.size()));
    std::memcpy(&words_[*region.offset / kWord], region.on_host.data(), region.on_host.size());
    placed_.push_back(index);
  }
  return *region.offset + (address - reinterpret_cast<std::uintptr_t>(region.on_host.data()));
}

void CompiledMemory::point_at(kernel::Launch& launch) const {
  launch.compiled = reinterpret_cast<kernel::CompiledStatus*>(block_.get());
  launch.compiled_bytes = std::ssize(std::as_bytes(std::span(words_)));
}

void CompiledMemory::save() {
  const std::size_t bytes = words_.size() * kWord;
  if (!saved_) saved_ = device_.allocate<std::byte>(bytes);
  device_.copy(saved_.get(), block_.get() + bytes, bytes);
}

void CompiledMemory::roll_back() {
  device_.copy(block_.get() + words_.size() * kWord, saved_.get(), words_.size() * kWord);
}

void CompiledMemory::check_status(std::span<const std::uint64_t> first_copy) {
  const compiled::Program& program = *job_.chain.compiled;
  for (int i = 0; i < std::ssize(program.unit().components); ++i) {
    kernel::CompiledStatus status{};
    std::memcpy(&status, &first_copy[i * sizeof status / kWord], sizeof status);
    const auto did = [&](const char* what) {
      return fmt::format("{} {} on the GPU. Add --backend cpu to see what it prints.",
                         program.name_of_section(i, compiled::kTrace), what);
    };
    if (status.has_exited != 0 || status.has_looped != 0)
      throw RunError(program.place_of(i),
                     did(status.has_exited != 0 ? "called exit" : "seems to be in an endless loop"));
    if (status.has_printed != 0 && !job_.silent && !std::exchange(has_warned_, true))
      warn(program.place_of(i), did("called printf"));
  }
}

void CompiledMemory::hand_in() {
  std::vector<std::uint64_t> copies(2 * words_.size());
  device_.download(copies.data(), block_.get(), copies.size() * kWord);
  check_status(copies);
  for (const std::size_t index : placed_) {
    const auto& [on_host, owner, offset] = regions_[index];
    for (std::size_t at = 0, i = *offset / kWord; at < on_host.size(); at += kWord, ++i) {
      if (copies[i] != words_[i]) throw SharedWriteError(*job_.chain.compiled, owner);
      const std::uint64_t sum = copies[words_.size() + i];
      if (sum != words_[i]) std::memcpy(&on_host[at], &sum, std::min(kWord, on_host.size() - at));
    }
  }
  tallies_.hand_in();
  job_.tallies.take(recorder_.tallies);
}

}  // namespace psim::gpu
