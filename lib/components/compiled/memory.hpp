#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace psim::compiled {

inline constexpr int kAllComponents = -2, kNoComponent = -1;

// This is the memory of one image: its static variables, and the blocks that its code has from malloc.
class Memory {
 public:
  struct Block {
    Block(std::size_t size, int component, std::uint64_t number);
    ~Block();
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    std::byte* start;  // This is null if there was no room.
    std::size_t bytes;
    int owner;             // This component's code asked for the block.
    std::uint64_t serial;  // Blocks count in the order in which they were asked for.
  };
  using Blocks = std::map<const void*, std::shared_ptr<Block>>;

  // A snapshot keeps its blocks from being freed.
  struct Snapshot {
    struct Region {
      std::span<std::byte> place;
      std::vector<std::string> pages;  // A page of zeros is empty here.
    };

    Blocks blocks;
    std::vector<Region> regions;
  };

  // Works as realloc does, and as free for 0 bytes. A new block holds zeros.
  void* reallocate(void* block, std::size_t bytes, int component);

  // Returns the bytes from that address to the end of its block, or none if it lies in no block.
  std::span<std::byte> rest_of_block(const void* address) const;

  const Blocks& blocks() const { return blocks_; }

  // The snapshot has the statics, and the contents of one component's blocks or of all.
  Snapshot save(int component) const;
  void restore(const Snapshot& snapshot);

  std::span<std::byte> statics;

 private:
  Blocks blocks_;
  std::uint64_t serials_ = 0;
};

}  // namespace psim::compiled
