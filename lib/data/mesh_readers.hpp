// The formats of meshes share these two readers, one of text and one of bytes.
#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "lib/data/text.hpp"

namespace psim {

// Gives a mesh file line by line, as words, without comments and empty lines.
class WordReader {
 public:
  explicit WordReader(const DataFile& file) : file_(file), lines_(file) {}

  bool advance();
  void advance_to(std::string_view expected);

  double number(std::size_t index) const;
  int count(std::size_t index, std::string_view what) const;
  // Returns the bytes after the current line.
  std::string_view rest() const;

  Location where() const { return {file_.path(), lines_.line()}; }
  [[noreturn]] void refuse(std::string_view reason) const { lines_.refuse(reason); }

  std::vector<std::string_view> words;

 private:
  const DataFile& file_;
  LineReader lines_;
};

struct NumberType {
  enum Kind { kSigned, kUnsigned, kReal } kind;
  std::size_t bytes;
};

inline constexpr NumberType kInt32{NumberType::kSigned, 4}, kFloat32{NumberType::kReal, 4};

// Gives the numbers in a binary part of a mesh file.
class ByteReader {
 public:
  // The bytes are the end of the file's text.
  ByteReader(const DataFile& file, std::string_view bytes, bool is_big_endian)
      : file_(file), rest_(bytes), is_big_endian_(is_big_endian) {}

  // Says what comes next, as in "a vertex", for the message of a file that ends too soon.
  void advance_to(std::string_view expected) { expected_ = expected; }
  double next(NumberType type);
  void skip(NumberType type, std::size_t count) { take(type.bytes * count); }
  // Warns if more than white space is left.
  void finish() const;

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::string_view take(std::size_t size);

  const DataFile& file_;
  std::string_view rest_, expected_;
  bool is_big_endian_;
};

inline constexpr std::string_view kRestOfMeshIsNotRead =
    "the file goes on beyond the counts in its header. The rest is not read.";

// Returns the reason to refuse a value that should be a whole number up to `most`, or "" if it is one.
std::string fault_of_whole_number(double value, std::string_view what, int most);

}  // namespace psim
