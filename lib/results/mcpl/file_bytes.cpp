#include "lib/results/mcpl/file_bytes.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "lib/base/error.hpp"

namespace psim::mcpl {
namespace {

[[noreturn]] void throw_read_error(const std::string& path) {
  const char* reason = std::strerror(errno);
  throw InputError({path}, fmt::format("cannot read the particles: {}.", reason));
}

}  // namespace

class FileBytes::Inflater {
 public:
  Inflater() {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater& other) : stored_offset_(other.stored_offset_) {
    if (inflateCopy(&stream_, &other.stream_) != Z_OK) throw std::bad_alloc();
  }
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::string next(const FileBytes& file, std::size_t size) {
    constexpr std::size_t kBlock = 1 << 16;
    std::string bytes(size, 0);
    stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
    stream_.avail_out = static_cast<uInt>(size);
    while (stream_.avail_out > 0) {
      std::string stored = file.read_stored(stored_offset_, kBlock);
      stream_.next_in = reinterpret_cast<Bytef*>(stored.data());
      stream_.avail_in = static_cast<uInt>(stored.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      stored_offset_ += stored.size() - stream_.avail_in;
      if (status == Z_BUF_ERROR) break;  // The file has ended.
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);  // Another gzip member may follow.
      } else if (status != Z_OK) {
        throw InputError({file.path()},
                         fmt::format("the compressed data are damaged ({}). Copy the file again.",
                                     stream_.msg != nullptr ? stream_.msg : zError(status)));
      }
    }
    bytes.resize(size - stream_.avail_out);
    return bytes;
  }

 private:
  mutable z_stream stream_{};  // inflateCopy only reads this.
  std::uint64_t stored_offset_ = 0;
};

FileBytes::FileBytes(std::string path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  if (!file_) throw_read_error(path_);
  if (read_stored(0, 2) == "\x1f\x8b") bookmarks_[0] = std::make_unique<Inflater>();
}

FileBytes::~FileBytes() = default;

std::uint64_t FileBytes::stored_size() const {
  const off_t size = lseek(fileno(file_.get()), 0, SEEK_END);
  if (size < 0) throw_read_error(path_);
  return size;
}

std::string FileBytes::read_stored(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, 0);
  const ssize_t count = pread(fileno(file_.get()), bytes.data(), size, static_cast<off_t>(offset));
  if (count < 0) throw_read_error(path_);
  bytes.resize(count);
  return bytes;
}

std::string FileBytes::read(std::uint64_t offset, std::size_t size) const {
  constexpr std::uint64_t kLongestSkip = 1 << 20;
  const std::lock_guard lock(mutex_);
  if (bookmarks_.empty()) return read_stored(offset, size);
  const auto nearest = std::prev(bookmarks_.upper_bound(offset));
  auto inflater = std::make_unique<Inflater>(*nearest->second);
  for (std::uint64_t at = nearest->first; at < offset; at += kLongestSkip) {
    if (inflater->next(*this, std::min(kLongestSkip, offset - at)).empty()) return "";
  }
  std::string bytes = inflater->next(*this, size);
  if (bytes.size() == size) bookmarks_[offset + size] = std::move(inflater);
  thin_out_bookmarks(offset);
  return bytes;
}

// Bookmarks stay dense near the place being read and grow sparse away from it, so a short way back is cheap.
void FileBytes::thin_out_bookmarks(std::uint64_t offset) const {
  constexpr std::size_t kMostBookmarks = 128;  // Each takes 40 kB.
  if (bookmarks_.size() <= kMostBookmarks) return;
  const auto worth = [&](auto bookmark) {
    const auto gap = static_cast<double>(std::next(bookmark)->first - std::prev(bookmark)->first);
    return gap / (1 + std::abs(static_cast<double>(bookmark->first) - static_cast<double>(offset)));
  };
  auto least = std::next(bookmarks_.begin());
  for (auto bookmark = least; std::next(bookmark) != bookmarks_.end(); ++bookmark) {
    if (worth(bookmark) < worth(least)) least = bookmark;
  }
  bookmarks_.erase(least);
}

}  // namespace psim::mcpl
