#include "lib/base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "lib/base/lookalikes.hpp"
#include "lib/base/message_scope.hpp"

namespace psim {
namespace {

// Counts the insertions, deletions, replacements and swaps of neighbours that turn a into b, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<std::size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({last[j + 1] + 1, row[j] + 1, last[j] + (same(i, j) ? 0 : 1)});
      const bool swapped = i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j);
      if (swapped) row[j + 1] = std::min(row[j + 1], before[j - 1] + 1);
    }
    before.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

std::string located(const Location& where, std::string_view message) {
  std::string text = where.file;
  if (where.line > 0) text += fmt::format(":{}", where.line);
  if (!text.empty()) text += ": ";
  if (!where.component.empty()) text += fmt::format("component '{}': ", where.component);
  return text.append(message);
}

void warn(const Location& where, std::string_view message) {
  MessageScope::send({Message::Kind::kWarning, located(where, message)});
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t kLongestWord = 256;  // The time grows with the square of the length.
  if (std::string hint = lookalike_hint(word); !hint.empty() || word.size() > kLongestWord) return hint;
  std::size_t best = (word.size() + 1) / 3 + 1;  // A word this far away is no typing error.
  std::string nearest;
  for (const std::string& candidate : known) {
    if (candidate.size() >= word.size() + best) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format(" Did you mean '{}'?", nearest);
}

}  // namespace psim
