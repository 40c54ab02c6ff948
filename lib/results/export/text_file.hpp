#pragma once

#include <fmt/format.h>

#include <fstream>
#include <string>
#include <utility>

#include "lib/base/atomic_file.hpp"

namespace psim {

// A TextFile may be longer than memory allows. It appears whole when it is committed.
class TextFile {
 public:
  explicit TextFile(std::string path)
      : path_(std::move(path)), file_(path_), out_(file_.temporary_path(), std::ios::binary) {}

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    constexpr std::size_t kBufferBytes = 1 << 16;
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
    if (buffer_.size() > kBufferBytes) flush();
  }

  void commit(bool replace) {
    flush();
    file_.commit(replace);
  }

 private:
  void flush() {
    if (!out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size())).flush())
      throw_write_error(path_);
    buffer_.clear();
  }

  std::string path_;
  AtomicFile file_;
  std::ofstream out_;
  fmt::memory_buffer buffer_;
};

}  // namespace psim
