#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace psim::compiled {

// These are the files of one image. What its code writes goes to temporary files without names, so that pilot
// runs and other threads leave nothing behind.
class Files {
 public:
  using Stream = std::shared_ptr<std::FILE>;

  struct Snapshot {
    std::map<std::string, Stream> written;
    std::map<std::FILE*, Stream> open;
    std::map<std::FILE*, long> sizes, positions;
  };

  // `locate` returns the path of a data file, or "" if there is none.
  explicit Files(std::function<std::string(const std::string& name)> locate) : locate_(std::move(locate)) {}

  // These three work as fopen, fclose and rename do. Without `to`, the file is removed.
  std::FILE* open(const std::string& name, const std::string& mode, int component);
  int close(std::FILE* file);
  int rename(const std::string& from, const char* to);

  // Returns the path under which a file can be read, or "" if there is none.
  std::string find(const std::string& name) const;
  bool has_written(const std::string& name) const;

  // Returns the path of each written file, by the name that the code gave it.
  std::map<std::string, std::string> written() const;

  // Returns a component whose file has been written to since the snapshot.
  std::optional<int> writer_since(const Snapshot& snapshot) const;

  Snapshot save() const;
  void restore(const Snapshot& snapshot);

 private:
  void flush() const;

  std::function<std::string(const std::string&)> locate_;
  std::map<std::string, Stream> written_;
  std::map<std::FILE*, Stream> open_;
  std::map<std::FILE*, int> writers_;  // These components have opened the written files.
};

}  // namespace psim::compiled
