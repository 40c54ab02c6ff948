// Plain values travel as the bytes of a message. All ranks run one build of psim, so they lay them out alike.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace psim {

template <class Value>
std::string bytes_of(std::span<const Value> values) {
  static_assert(std::is_trivially_copyable_v<Value>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class Value>
std::string bytes_of(const Value& value) {
  return bytes_of<Value>(std::span(&value, 1));
}

template <class Value>
std::vector<Value> values_in(std::string_view bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(Value));
  return values;
}

// Returns the first value in the bytes.
template <class Value>
Value value_in(std::string_view bytes) {
  return values_in<Value>(bytes.substr(0, sizeof(Value))).at(0);
}

}  // namespace psim
