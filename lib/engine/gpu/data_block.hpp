#pragma once

#include <fmt/core.h>

#include <span>

#include "lib/engine/gpu/source.hpp"

namespace psim::gpu {

// Builds a struct of arrays for the GPU, both as CUDA text and as bytes.
class DataBlock {
 public:
  explicit DataBlock(std::string name) : name_(std::move(name)) {}

  // The array's elements must be appended next.
  void declare(std::string_view type, std::string_view member, std::size_t count) {
    bytes_.resize(size());
    members_ += fmt::format("  alignas({}) {} {}[{}];\n", kAlignment, type, member, count);
  }

  void append(std::span<const std::byte> value) { bytes_.insert(bytes_.end(), value.begin(), value.end()); }

  template <class Value>
  void append_aligned(const Value& value) {
    bytes_.resize(size());
    append(std::as_bytes(std::span(&value, 1)));
  }

  const std::string& name() const { return name_; }
  std::size_t size() const { return (bytes_.size() + kAlignment - 1) / kAlignment * kAlignment; }
  DataSymbol symbol() const { return {name_, bytes_}; }

  std::string definition(std::string_view memory) const {
    if (bytes_.empty()) return "";
    return fmt::format(
        "struct {0}_type {{\n{1}}};\nstatic_assert(sizeof({0}_type) == {2});\nextern \"C\" {{\n{3} {0}_type "
        "{0};\n}}\n\n",
        name_, members_, size(), memory);
  }

 private:
  static constexpr std::size_t kAlignment = 16;

  std::string name_, members_;
  std::vector<std::byte> bytes_;
};

}  // namespace psim::gpu
