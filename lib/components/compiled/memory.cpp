#include "lib/components/compiled/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace psim::compiled {
namespace {

// Code that writes just beyond an array then spoils nothing else.
constexpr std::size_t kSlackBytes = 64;

constexpr std::size_t kPageBytes = 4096;
constexpr char kZeros[kPageBytes] = {};

std::span<std::byte> page_of(std::span<std::byte> region, std::size_t page) {
  return region.subspan(page * kPageBytes, std::min(kPageBytes, region.size() - page * kPageBytes));
}

// Components ask for huge buffers that they hardly use, so pages of zeros are neither copied nor written.
Memory::Snapshot::Region copy_of(std::span<std::byte> place) {
  Memory::Snapshot::Region region{place,
                                  std::vector<std::string>((place.size() + kPageBytes - 1) / kPageBytes)};
  for (std::size_t i = 0; i < region.pages.size(); ++i) {
    const std::span<std::byte> page = page_of(place, i);
    if (std::memcmp(page.data(), kZeros, page.size()) != 0)
      region.pages[i].assign(reinterpret_cast<const char*>(page.data()), page.size());
  }
  return region;
}

}  // namespace

Memory::Block::Block(std::size_t size, int component, std::uint64_t number)
    : start(static_cast<std::byte*>(std::calloc(std::max(size, size + kSlackBytes), 1))),
      bytes(size),
      owner(component),
      serial(number) {}

Memory::Block::~Block() { std::free(start); }

void* Memory::reallocate(void* block, std::size_t bytes, int component) {
  const auto old = blocks_.find(block);
  // A block from another library stays allocated, since a snapshot may still point to it.
  if (block != nullptr && old == blocks_.end()) return bytes == 0 ? nullptr : std::realloc(block, bytes);
  std::shared_ptr<Block> made;
  if (bytes > 0 && block != nullptr && old->second.use_count() == 1 && bytes < SIZE_MAX - kSlackBytes) {
    void* moved = std::realloc(old->second->start, bytes + kSlackBytes);
    if (moved == nullptr) return nullptr;
    made = old->second;
    made->start = static_cast<std::byte*>(moved);
    made->bytes = bytes;
  } else if (bytes > 0) {
    made = std::make_shared<Block>(bytes, component, serials_++);
    if (made->start == nullptr) return nullptr;
    if (block != nullptr) std::memcpy(made->start, block, std::min(bytes, old->second->bytes));
  }
  if (old != blocks_.end()) blocks_.erase(old);
  return made ? (blocks_[made->start] = made)->start : nullptr;
}

std::span<std::byte> Memory::rest_of_block(const void* address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return {};
  const Block& block = *std::prev(next)->second;
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(block.start);
  return offset < block.bytes ? std::span(block.start + offset, block.bytes - offset)
                              : std::span<std::byte>();
}

Memory::Snapshot Memory::save(int component) const {
  Snapshot snapshot{blocks_, {copy_of(statics)}};
  for (const auto& [start, block] : blocks_) {
    if (component == kAllComponents || block->owner == component)
      snapshot.regions.push_back(copy_of({block->start, block->bytes}));
  }
  return snapshot;
}

void Memory::restore(const Snapshot& snapshot) {
  blocks_ = snapshot.blocks;
  for (const auto& [place, pages] : snapshot.regions) {
    for (std::size_t i = 0; i < pages.size(); ++i) {
      const std::span<std::byte> page = page_of(place, i);
      const char* saved = pages[i].empty() ? kZeros : pages[i].data();
      if (std::memcmp(page.data(), saved, page.size()) != 0) std::memcpy(page.data(), saved, page.size());
    }
  }
}

}  // namespace psim::compiled
