#include "lib/results/mcpl/file_writer.hpp"

#include "lib/base/sha256.hpp"
#include "lib/results/deflate.hpp"

namespace psim::mcpl {

FileWriter::FileWriter(std::string path, std::size_t header_size)
    : path_(std::move(path)),
      is_gzipped_(path_.ends_with(".gz")),
      output_(path_),
      // ext4 would flush a file that was truncated when it is closed.
      file_(output_.temporary_path(), std::ios::binary | std::ios::in),
      flush_(output_.temporary_path()),
      members_([this](const std::string& member) { write(member); }) {
  write_header(std::string(header_size, '\0'));
}

void FileWriter::write(std::string_view bytes) {
  if (!file_.write(bytes.data(), std::ssize(bytes)).flush()) throw_write_error(path_);
  flush_.note_written(bytes.size());
}

// The header is not compressed, so that it fills the room that was left for it.
void FileWriter::write_header(std::string_view header) {
  file_.seekp(0);
  write(is_gzipped_ ? deflated(header, DeflateFormat::kGzip, false) : std::string(header));
}

void FileWriter::append(std::string_view records) {
  constexpr std::size_t kBytesInMember = 1 << 20;
  if (!is_gzipped_) return write(records);
  while (!records.empty()) {
    const std::string_view some = records.substr(0, kBytesInMember - pending_.size());
    pending_.reserve(kBytesInMember);
    pending_ += some;
    records.remove_prefix(some.size());
    if (pending_.size() == kBytesInMember) pack_pending();
  }
}

void FileWriter::pack_pending() {
  members_.add([bytes = std::exchange(pending_, {})] { return deflated(bytes, DeflateFormat::kGzip); });
}

std::string FileWriter::commit(std::string_view header, bool replace) {
  if (!pending_.empty()) pack_pending();
  members_.finish();
  write_header(header);
  file_.close();
  if (!file_) throw_write_error(path_);
  std::string checksum = sha256_of_file(output_.temporary_path());
  output_.commit(replace);
  return checksum;
}

}  // namespace psim::mcpl
