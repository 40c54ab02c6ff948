// The little of HDF5 that psim needs, with handles that close themselves and failures as exceptions.
// Numbers are double or std::int64_t; text is std::string, stored as UTF-8 of variable length.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace psim::hdf5 {

// Says why, but does not name the file.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Shape = std::vector<std::size_t>;  // empty for a scalar

class Handle {
 public:
  explicit Handle(std::int64_t id);  // throws if the call that gave it failed
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle();

  std::int64_t id() const { return id_; }

 protected:
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

// A group or a dataset: whatever has attributes.
class Object : public Handle {
 public:
  using Handle::Handle;

  const Object& set(const std::string& name, const std::string& text) const;
  template <class T>
  const Object& set(const std::string& name, const std::vector<T>& values) const;

  bool has_attribute(const std::string& name) const;
  template <class T>
  std::vector<T> attribute(const std::string& name) const;
  // `otherwise` stands for an attribute that is absent or empty.
  std::string text_attribute(const std::string& name, const std::string& otherwise = {}) const;
};

class Dataset : public Object {
 public:
  enum class Holds { kReals, kIntegers, kText };

  using Object::Object;

  Holds holds() const;
  // All of it, which must be that many values.
  template <class T>
  std::vector<T> read(std::size_t count) const;
  std::size_t size() const;
  // For a dataset from add_column.
  template <class T>
  void write_rows(std::size_t first, const std::vector<T>& values) const;
  template <class T>
  std::vector<T> read_rows(std::size_t first, std::size_t count) const;
  // For a dataset from add_blocks: the block at that row-major index, which must be that many values.
  template <class T>
  void write_block(const Shape& blocks, std::size_t index, const std::vector<T>& values) const;
  template <class T>
  std::vector<T> read_block(const Shape& blocks, std::size_t index, std::size_t count) const;
};

class Group : public Object {
 public:
  using Object::Object;

  Group add_group(const std::string& name, const std::string& nexus_class) const;
  template <class T>
  Dataset add_array(const std::string& name, const std::vector<T>& values, const Shape& shape) const;
  template <class T>
  Dataset add_array(const std::string& name, const std::vector<T>& values) const {
    return add_array(name, values, {values.size()});
  }
  Dataset add(const std::string& name, const std::string& text) const {
    return add_array<std::string>(name, {text}, {});
  }
  Dataset add(const std::string& name, double value) const { return add_array<double>(name, {value}, {}); }
  Dataset add(const std::string& name, std::int64_t value) const {
    return add_array<std::int64_t>(name, {value}, {});
  }
  // To be filled by write_rows.
  template <class T>
  Dataset add_column(const std::string& name, std::size_t rows) const;
  // An array of arrays, to be filled by write_block. Large blocks that are never written take no room.
  template <class T>
  Dataset add_blocks(const std::string& name, const Shape& blocks, const Shape& block, T unwritten) const;
  // Takes no room on disk until it is written to.
  Dataset add_constant_column(const std::string& name, std::size_t rows, std::int64_t value) const;
  // A second name for the same data.
  void add_link(const std::string& name, const Dataset& target) const;

  bool has(const std::string& name) const;
  std::vector<std::string> names() const;  // in the order in which they were added
  Group group(const std::string& path) const;
  Dataset dataset(const std::string& path) const;
  template <class T>
  T scalar(const std::string& path) const {
    return dataset(path).read<T>(1)[0];
  }
};

class File : public Group {
 public:
  static File create(const std::string& path);
  static File open(const std::string& path);  // to read

  // Reports what the destructor cannot: a failure to write. Every group and dataset must be gone.
  void close();

 private:
  explicit File(std::int64_t id) : Group(id) {}
};

}  // namespace psim::hdf5
