// These classes find the data files of a run, and read each once.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

namespace psim {

struct Instrument;

class DataFile {
 public:
  explicit DataFile(std::string path);
  DataFile(std::string name, std::string text) : path_(std::move(name)), text_(std::move(text)) {}

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }

  // Returns the file as Parsed's constructor reads it. That constructor runs once.
  template <class Parsed>
  const Parsed& as() const {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const void>& parsed = parsed_[typeid(Parsed)];
    if (!parsed) parsed = std::make_shared<const Parsed>(*this);
    return *static_cast<const Parsed*>(parsed.get());
  }

 private:
  std::string path_, text_;
  mutable std::recursive_mutex mutex_;  // One parsed form may be made from another.
  mutable std::map<std::type_index, std::shared_ptr<const void>> parsed_;
};

// A stamp holds a file's inode, size and time of last change. While these stay the same, so do its contents.
using FileStamp = std::array<std::int64_t, 4>;

// The cache keeps files that were read and parsed, for the next point of a sweep. Any thread may use it.
class DataCache {
 public:
  struct Entry {
    std::shared_ptr<const DataFile> file;  // This is null if only the checksum was wanted.
    std::string sha256;
    FileStamp stamp{};
  };
  // Contents stay as they were first read. A checksum alone is that of the file as it is now.
  Entry get(const std::string& path, bool with_contents);

  // Starts another run. Files that have changed are then read again, and these texts stand for any files of
  // their names.
  void renew(const std::map<std::string, std::string>& texts);
  // The entry has no file unless a text stands for that name.
  Entry text_named(const std::string& name);

 private:
  std::mutex mutex_;
  std::map<std::string, Entry> by_real_path_, texts_;
  std::size_t bytes_ = 0;
};

// A DataUse names the component's parameter that a file is read for, such as "guide.reflect", and its text.
// Further files of one parameter are numbered, as in "sample.cfg[2]".
struct DataUse {
  std::string parameter, value;

  auto operator<=>(const DataUse&) const = default;  // NOLINT(modernize-use-nullptr): false alarm
};

// The path of a file that NCrystal has found by itself starts with this.
inline constexpr const char* kLibraryPrefix = "NCrystal:";

// A result records this much of each data file.
struct DataFileNote {
  std::string path, sha256;
  std::set<DataUse> uses;  // The results of psim 0.1 record no uses.

  bool operator==(const DataFileNote&) const = default;
};

class DataFiles {
 public:
  DataFiles() = default;
  explicit DataFiles(std::vector<std::string> folders, std::shared_ptr<DataCache> cache = nullptr)
      : folders_(std::move(folders)), cache_(cache ? std::move(cache) : std::make_shared<DataCache>()) {}

  // Adds a file that exists only in memory, and hides any other of that name. The file gets no note.
  void add(const std::string& name, const std::string& text);

  // Reads the file from the first folder that has it, or throws an InputError that lists the folders.
  const DataFile& open(const std::string& name, const DataUse& use = {});
  // Finds and notes a file that may not fit in memory, and returns its path.
  std::string locate(const std::string& name, const DataUse& use);
  bool has(const std::string& name) const;
  // Records data that a library has found by itself.
  void note(const std::string& path, const std::string& sha256, const DataUse& use);

  void add_notes(const std::vector<DataFileNote>& notes);

  // Rays read the located files as they go. Throws a RunError if one of them has been overwritten.
  void require_unchanged() const;

  // The files are in the order of their first use.
  const std::vector<DataFileNote>& notes() const { return notes_; }

 private:
  std::string find(const std::string& name) const;

  std::vector<std::string> folders_;
  std::shared_ptr<DataCache> cache_ = std::make_shared<DataCache>();
  std::map<std::string, std::shared_ptr<const DataFile>> in_memory_;
  // Each entry is paired with the path by which the file was first opened.
  std::map<std::string, std::pair<std::string, DataCache::Entry>> by_real_path_;
  std::map<std::string, DataCache::Entry> located_;
  std::vector<DataFileNote> notes_;
};

// Returns the instrument's folder, `data_path`, the instrument's own list, $PSIM_DATA_PATH, the data of
// McStas or McXtrace, and the current folder.
std::vector<std::string> data_folders(const Instrument& instrument,
                                      const std::vector<std::string>& data_path);

}  // namespace psim
