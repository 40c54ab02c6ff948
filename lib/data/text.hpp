// The readers of data files share this reading of lines and numbers.
#pragma once

#include <optional>
#include <string_view>

#include "lib/base/error.hpp"
#include "lib/data/files.hpp"

namespace psim {

// Reads the lines of a text file, whichever way they end, and skips a byte-order mark.
class LineReader {
 public:
  explicit LineReader(const DataFile& file);

  // Returns the next line without the white space around it, or nothing at the end of the file.
  std::optional<std::string_view> next();
  int line() const { return line_; }

  // Throws an InputError at the line that `next` gave last.
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  const DataFile& file_;
  std::string_view text_, rest_;  // These are the last line and what follows it.
  int line_ = 0;
};

// The whole word must be a finite number, as C or Fortran print one: -1, +.5, 1e-3, 1.0D-3. The minus sign
// may be Unicode's.
std::optional<double> parse_number(std::string_view word);

// An error such as #N/A begins no comment.
bool is_spreadsheet_error(std::string_view word);

// Returns the word for a message: in quotes, cut short, and as valid UTF-8.
std::string quoted_word(std::string_view word);

}  // namespace psim
