// This wraps the part of HDF5 that psim needs, with handles that close themselves and failures as exceptions.
// Numbers are double or std::int64_t. Text is std::string, stored as UTF-8 of variable length. Other
// programs' formats also need the narrower columns, and the functions for texts of fixed length.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace psim::hdf5 {

// The message says why, but does not name the file.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using Shape = std::vector<std::size_t>;  // A scalar's shape is empty.

class Handle {
 public:
  explicit Handle(std::int64_t id);  // Throws if the call that gave the id failed.
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle();

  std::int64_t id() const { return id_; }

 protected:
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_;
};

// An object is a group or a dataset, and has attributes.
class Object : public Handle {
 public:
  using Handle::Handle;

  const Object& set(const std::string& name, const std::string& text) const;
  template <class T>
  const Object& set(const std::string& name, const std::vector<T>& values) const;
  const Object& set_fixed(const std::string& name, const std::string& text) const;
  const Object& set_int32(const std::string& name, std::int32_t value) const;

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
  // Reads the whole dataset, which must have that many values.
  template <class T>
  std::vector<T> read(std::size_t count) const;
  std::size_t size() const;
  // These two need a dataset from add_column. Only the first takes a table, whose rows follow one another.
  template <class T>
  void write_rows(std::size_t first, const std::vector<T>& values) const;
  template <class T>
  std::vector<T> read_rows(std::size_t first, std::size_t count) const;
  // These two need a dataset from add_blocks. The index is row-major, and the values must fill the block.
  template <class T>
  void write_block(const Shape& blocks, std::size_t index, const std::vector<T>& values) const;
  template <class T>
  std::vector<T> read_block(const Shape& blocks, std::size_t index, std::size_t count) const;
  // Writes the chunk that starts at this row of a block. With `rows_in_chunk`, the bytes are a zlib stream of
  // a whole chunk's values. Otherwise they are those of a block, among others, that has more than one value.
  void write_chunk(const Shape& blocks, std::size_t index, std::size_t row, std::string_view bytes) const;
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
  Group add_classless_group(const std::string& name) const;
  // The text is the one element of an array.
  Dataset add_fixed(const std::string& name, const std::string& text) const;
  // Adds a column for write_rows to fill, or with a `width` a table.
  template <class T>
  Dataset add_column(const std::string& name, std::size_t rows, std::size_t width = 0) const;
  // Adds an array of arrays for write_block to fill. Blocks that are never written take no room, unless they
  // are single values. With `rows_in_chunk` the blocks are cut along their first dimension, for write_chunk
  // to fill. An array without a name waits for add_link to give it one.
  template <class T>
  Dataset add_blocks(const std::string& name, const Shape& blocks, const Shape& block, T unwritten,
                     std::size_t rows_in_chunk = 0) const;
  // This column takes no room on disk until it is written to.
  template <class T>
  Dataset add_constant_column(const std::string& name, std::size_t rows, T value) const;
  // Gives the target a second name.
  void add_link(const std::string& name, const Object& target) const;

  bool has(const std::string& name) const;
  std::vector<std::string> names() const;  // The names come in the order in which they were added.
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
  static File open(const std::string& path);  // The file is opened read-only.

  // Reports a failure to write, which the destructor cannot. Every group and dataset must be gone.
  void close();

 private:
  explicit File(std::int64_t id) : Group(id) {}
};

}  // namespace psim::hdf5
