#pragma once

#include "lib/script/source.hpp"

namespace psim {

// Of a value that is no text.
inline double as_real(const script::Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

}  // namespace psim
