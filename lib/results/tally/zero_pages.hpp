#pragma once

#include <cstdlib>
#include <new>

namespace psim {

// This allocates plain structs that start as zeros. The system gives a large block its pages only as they are
// written, so each thread's copy of a sparse histogram costs only what that thread has hit.
template <class Value>
struct ZeroPages {
  using value_type = Value;

  ZeroPages() = default;
  template <class Other>
  explicit ZeroPages(const ZeroPages<Other>& /*other*/) {}
  bool operator==(const ZeroPages&) const = default;

  Value* allocate(std::size_t count) {
    void* memory = std::calloc(count, sizeof(Value));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<Value*>(memory);
  }
  void deallocate(Value* memory, std::size_t /*count*/) { std::free(memory); }
  void construct(Value* /*zeros*/) {}
  void construct(Value* place, const Value& value) { *place = value; }
};

}  // namespace psim
