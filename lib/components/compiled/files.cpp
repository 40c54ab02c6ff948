#include "lib/components/compiled/files.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace psim::compiled {
namespace {

std::string plain_name(const std::string& name) { return std::filesystem::path(name).lexically_normal(); }

std::string path_of(const Files::Stream& file) { return fmt::format("/proc/self/fd/{}", fileno(file.get())); }

Files::Stream owned(std::FILE* file) { return file != nullptr ? Files::Stream(file, std::fclose) : nullptr; }

long size_of(std::FILE* file) {
  struct stat status {};
  fstat(fileno(file), &status);
  return status.st_size;
}

}  // namespace

std::FILE* Files::open(const std::string& name, const std::string& mode, int component) {
  const bool writes = mode.find_first_of("wa+") != std::string::npos && name != "/dev/null";
  // A file from the disk is never changed, so one that is appended to starts empty here.
  if (writes && (mode.starts_with('w') || !has_written(name))) {
    const Stream fresh = owned(std::tmpfile());
    if (!fresh) return nullptr;
    written_[plain_name(name)] = fresh;
    writers_[fresh.get()] = component;
  }
  const Stream file = owned(std::fopen(find(name).c_str(), mode.c_str()));
  return file ? (open_[file.get()] = file).get() : nullptr;
}

int Files::close(std::FILE* file) {
  return open_.contains(file) ? std::fflush(file) + (open_.erase(file), 0) : 0;
}

int Files::rename(const std::string& from, const char* to) {
  auto file = written_.extract(plain_name(from));
  if (file && to != nullptr) written_[plain_name(to)] = file.mapped();
  if (!file) errno = EPERM;
  return file ? 0 : -1;
}

bool Files::has_written(const std::string& name) const { return written_.contains(plain_name(name)); }

std::string Files::find(const std::string& name) const {
  if (name == "/dev/null") return name;
  return has_written(name) ? path_of(written_.at(plain_name(name))) : locate_(name);
}

void Files::flush() const {
  for (const auto& file : open_) std::fflush(file.first);
}

std::map<std::string, std::string> Files::written() const {
  flush();
  std::map<std::string, std::string> paths;
  for (const auto& [name, file] : written_) paths[name] = path_of(file);
  return paths;
}

std::optional<int> Files::writer_since(const Snapshot& snapshot) const {
  for (const auto& [file, size] : save().sizes) {
    if (!snapshot.sizes.contains(file) || snapshot.sizes.at(file) != size) return writers_.at(file);
  }
  return std::nullopt;
}

Files::Snapshot Files::save() const {
  flush();
  Snapshot snapshot{written_, open_};
  for (const auto& [name, file] : written_) snapshot.sizes[file.get()] = size_of(file.get());
  for (const auto& file : open_) snapshot.positions[file.first] = std::ftell(file.first);
  return snapshot;
}

void Files::restore(const Snapshot& snapshot) {
  flush();
  written_ = snapshot.written;
  open_ = snapshot.open;
  for (const auto& [file, size] : snapshot.sizes)
    [[maybe_unused]] const int status = ftruncate(fileno(file), size);
  for (const auto& [file, position] : snapshot.positions) std::fseek(file, position, SEEK_SET);
}

}  // namespace psim::compiled
