#include "lib/results/deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <new>

namespace psim {

// Sums and coordinates seldom repeat, so a search for more than runs of one byte would gain a few per cent.
std::string deflated(std::string_view bytes, DeflateFormat format, bool compresses) {
  constexpr int kGzipHeader = 16, kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, compresses ? Z_BEST_SPEED : Z_NO_COMPRESSION, Z_DEFLATED,
                   MAX_WBITS + (format == DeflateFormat::kGzip ? kGzipHeader : 0), kMemoryLevel,
                   Z_RLE) != Z_OK)
    throw std::bad_alloc();
  const std::size_t bound = deflateBound(&stream, bytes.size());
  const auto room = std::make_unique_for_overwrite<char[]>(bound);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(room.get());
  stream.avail_out = static_cast<uInt>(bound);
  deflate(&stream, Z_FINISH);  // It cannot fail with room for the bound.
  deflateEnd(&stream);
  return {room.get(), bound - stream.avail_out};
}

}  // namespace psim
