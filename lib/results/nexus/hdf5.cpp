#include "lib/results/nexus/hdf5.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <string_view>
#include <type_traits>

#include "lib/base/utf8.hpp"
#include "lib/results/nexus/crash_guard.hpp"

namespace psim::hdf5 {
namespace {

// Returns the innermost cause on HDF5's error stack, or only the system's words if HDF5 quotes them.
std::string last_cause() {
  std::string cause = "HDF5 gives no reason";
  const auto keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  constexpr std::string_view kQuote = "error message = '";
  if (const std::size_t found = cause.find(kQuote); found != std::string::npos) {
    cause.erase(0, found + kQuote.size());
    return cause.substr(0, cause.find('\''));
  }
  return cause;
}

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Error(last_cause());
  return status;
}

// Every file shares these objects. They are made once, because a short run spends much of its time in HDF5.
struct Shared {
  hid_t text, scalar, file_access, file_creation, group_creation, compact, contiguous, transfer;

  Shared() {
    // HDF5's exit handler crashes on a file that could not be closed, as on a full disk.
    H5dont_atexit();
    text = checked(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(text, H5T_VARIABLE));
    checked(H5Tset_cset(text, H5T_CSET_UTF8));
    scalar = checked(H5Screate(H5S_SCALAR));

    file_access = checked(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_libver_bounds(file_access, H5F_LIBVER_V18, H5F_LIBVER_LATEST));
    // Files are whole before anyone sees them, and many cluster file systems have no locks.
    checked(H5Pset_file_locking(file_access, false, true));
    // Nothing is buffered, so that a write fails in H5Dwrite and never in a destructor.
    checked(H5Pset_sieve_buf_size(file_access, 0));
    checked(H5Pset_cache(file_access, 0, 0, 0, 1));

    file_creation = list_without_times(H5P_FILE_CREATE);
    group_creation = list_without_times(H5P_GROUP_CREATE);
    checked(H5Pset_link_creation_order(group_creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    compact = list_without_times(H5P_DATASET_CREATE);
    checked(H5Pset_layout(compact, H5D_COMPACT));
    contiguous = list_without_times(H5P_DATASET_CREATE);

    // By default HDF5 clears two megabytes for every string that it converts, which takes a millisecond.
    transfer = checked(H5Pcreate(H5P_DATASET_XFER));
    checked(H5Pset_buffer(transfer, 1024, nullptr, nullptr));
  }

  static hid_t list_without_times(hid_t list_class) {
    const hid_t list = checked(H5Pcreate(list_class));
    checked(H5Pset_obj_track_times(list, false));
    return list;
  }
};

const Shared& shared() {
  static const Shared instance;
  return instance;
}

// HDF5 keeps this setting for each thread.
hid_t quiet_file_access() {
  const hid_t access = shared().file_access;
  checked(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  return access;
}

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, std::string>) {
    return shared().text;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
  } else {
    return std::is_same_v<T, std::int64_t> ? H5T_NATIVE_INT64
           : std::is_signed_v<T>           ? H5T_NATIVE_INT32
                                           : H5T_NATIVE_UINT32;
  }
}

// HDF5 has no text of length 0, so an empty one holds its closing zero.
Handle fixed_type_for(const std::string& text) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), std::max<std::size_t>(text.size(), 1)));
  checked(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  return type;
}

Handle space_of(const Shape& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

std::size_t points_in(const Handle& space) { return checked(H5Sget_simple_extent_npoints(space.id())); }

// Calls `write` with the values as HDF5 takes them.
template <class T, class Write>
void write_values(const std::vector<T>& values, const Write& write) {
  if (values.empty()) return;
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<std::string> texts(values.size());
    std::vector<const char*> pointers(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      pointers[i] = (texts[i] = as_valid_utf8(values[i])).c_str();
    checked(write(pointers.data()));
  } else {
    checked(write(values.data()));
  }
}

CrashGuard guard_for_texts(hid_t object, std::size_t count) {
  // These limits are at least a hundred times what reading the texts takes.
  constexpr double kSecondsPerText = 1e-4, kLeastSeconds = 1.5;
  std::string path(checked(H5Fget_name(object, nullptr, 0)), '\0');
  H5Fget_name(object, path.data(), path.size() + 1);
  return {path + ": this file is damaged (its texts cannot be read). Copy it again, or remove it.",
          kLeastSeconds + kSecondsPerText * static_cast<double>(count)};
}

// Calls `read` with room for that many of the object's values.
template <class T, class Read>
std::vector<T> read_values(hid_t object, std::size_t count, const Read& read) {
  std::vector<T> values(count);
  if (count == 0) return values;
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char*> pointers(count);
    const CrashGuard guard = guard_for_texts(object, count);
    checked(read(pointers.data()));
    for (std::size_t i = 0; i < count; ++i) {
      if (pointers[i] != nullptr) values[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    checked(read(values.data()));
  }
  return values;
}

template <class T>
void write_attribute(hid_t object, const std::string& name, const std::vector<T>& values, hid_t space) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type_of<T>(), space, H5P_DEFAULT, H5P_DEFAULT));
  write_values(values, [&](const void* data) { return H5Awrite(attribute.id(), type_of<T>(), data); });
}

constexpr std::size_t kMostCompactValues = 256;  // So few lie in the dataset's header, which saves a write.

Handle rows_of(const Dataset& column, hsize_t first, hsize_t count) {
  Handle rows(H5Dget_space(column.id()));
  if (H5Sget_simple_extent_ndims(rows.id()) != 1) throw Error("a column is not of one dimension");
  checked(H5Sselect_hyperslab(rows.id(), H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  return rows;
}

// Returns a block's place in the file, and a space of its shape, with which HDF5 copies it in one piece.
std::pair<Handle, Handle> block_of(const Dataset& array, const Shape& blocks, std::size_t index,
                                   std::size_t values) {
  Handle place(H5Dget_space(array.id()));
  std::vector<hsize_t> count(checked(H5Sget_simple_extent_ndims(place.id()))), start(count.size());
  checked(H5Sget_simple_extent_dims(place.id(), count.data(), nullptr));
  if (count.size() < blocks.size()) throw Error("a field lacks the dimensions of the sweep");
  for (std::size_t i = blocks.size(); i-- > 0; index /= blocks[i]) {
    start[i] = index % blocks[i];
    count[i] = 1;
  }
  if (!blocks.empty())
    checked(H5Sselect_hyperslab(place.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  Handle block = space_of({count.begin(), count.end()});
  if (points_in(block) != values)
    throw Error(fmt::format("a field has {} values, not {}", points_in(block), values));
  return {std::move(place), std::move(block)};
}

Dataset create_dataset(hid_t group, const std::string& name, hid_t type, const Shape& shape, hid_t creation) {
  if (name.empty()) return Dataset(H5Dcreate_anon(group, type, space_of(shape).id(), creation, H5P_DEFAULT));
  return Dataset(
      H5Dcreate2(group, name.c_str(), type, space_of(shape).id(), H5P_DEFAULT, creation, H5P_DEFAULT));
}

}  // namespace

Handle::Handle(std::int64_t id) : id_(checked(id)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

const Object& Object::set(const std::string& name, const std::string& text) const {
  write_attribute<std::string>(id(), name, {text}, shared().scalar);
  return *this;
}

template <class T>
const Object& Object::set(const std::string& name, const std::vector<T>& values) const {
  write_attribute(id(), name, values, space_of({values.size()}).id());
  return *this;
}

const Object& Object::set_fixed(const std::string& name, const std::string& text) const {
  const std::string valid = as_valid_utf8(text);
  const Handle type = fixed_type_for(valid);
  const Handle attribute(
      H5Acreate2(id(), name.c_str(), type.id(), shared().scalar, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), type.id(), valid.c_str()));
  return *this;
}

const Object& Object::set_int32(const std::string& name, std::int32_t value) const {
  write_attribute<std::int32_t>(id(), name, {value}, shared().scalar);
  return *this;
}

bool Object::has_attribute(const std::string& name) const {
  return checked(H5Aexists(id(), name.c_str())) > 0;
}

template <class T>
std::vector<T> Object::attribute(const std::string& name) const {
  const Handle found(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
  return read_values<T>(id(), points_in(Handle(H5Aget_space(found.id()))),
                        [&](void* data) { return H5Aread(found.id(), type_of<T>(), data); });
}

std::string Object::text_attribute(const std::string& name, const std::string& otherwise) const {
  if (!has_attribute(name)) return otherwise;
  const auto texts = attribute<std::string>(name);
  return texts.empty() ? otherwise : texts[0];
}

Dataset::Holds Dataset::holds() const {
  const H5T_class_t type = H5Tget_class(Handle(H5Dget_type(id())).id());
  return type == H5T_STRING ? Holds::kText : type == H5T_INTEGER ? Holds::kIntegers : Holds::kReals;
}

std::size_t Dataset::size() const { return points_in(Handle(H5Dget_space(id()))); }

template <class T>
std::vector<T> Dataset::read(std::size_t count) const {
  if (size() != count) throw Error(fmt::format("a field has {} values, not {}", size(), count));
  return read_values<T>(id(), count, [&](void* data) {
    return H5Dread(id(), type_of<T>(), H5S_ALL, H5S_ALL, shared().transfer, data);
  });
}

template <class T>
void Dataset::write_rows(std::size_t first, const std::vector<T>& values) const {
  if (values.empty()) return;
  const Handle rows(H5Dget_space(id()));
  std::array<hsize_t, 2> start{first, 0}, count{0, 1};
  checked(H5Sget_simple_extent_dims(rows.id(), count.data(), nullptr));
  count[0] = values.size() / count[1];
  checked(H5Sselect_hyperslab(rows.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  checked(
      H5Dwrite(id(), type_of<T>(), space_of({values.size()}).id(), rows.id(), H5P_DEFAULT, values.data()));
}

template <class T>
std::vector<T> Dataset::read_rows(std::size_t first, std::size_t count) const {
  return read_values<T>(id(), count, [&](void* data) {
    return H5Dread(id(), type_of<T>(), space_of({count}).id(), rows_of(*this, first, count).id(), H5P_DEFAULT,
                   data);
  });
}

template <class T>
void Dataset::write_block(const Shape& blocks, std::size_t index, const std::vector<T>& values) const {
  const auto spaces = block_of(*this, blocks, index, values.size());
  write_values(values, [&](const void* data) {
    return H5Dwrite(id(), type_of<T>(), spaces.second.id(), spaces.first.id(), H5P_DEFAULT, data);
  });
}

template <class T>
std::vector<T> Dataset::read_block(const Shape& blocks, std::size_t index, std::size_t count) const {
  const auto spaces = block_of(*this, blocks, index, count);
  return read_values<T>(id(), count, [&](void* data) {
    return H5Dread(id(), type_of<T>(), spaces.second.id(), spaces.first.id(), H5P_DEFAULT, data);
  });
}

void Dataset::write_chunk(const Shape& blocks, std::size_t index, std::size_t row,
                          std::string_view bytes) const {
  std::array<hsize_t, H5S_MAX_RANK> start{};
  for (std::size_t i = blocks.size(); i-- > 0; index /= blocks[i]) start.at(i) = index % blocks[i];
  start.at(blocks.size()) = row;
  checked(H5Dwrite_chunk(id(), H5P_DEFAULT, 0, start.data(), bytes.size(), bytes.data()));
}

Group Group::add_classless_group(const std::string& name) const {
  return Group(H5Gcreate2(id(), name.c_str(), H5P_DEFAULT, shared().group_creation, H5P_DEFAULT));
}

Dataset Group::add_fixed(const std::string& name, const std::string& text) const {
  const std::string valid = as_valid_utf8(text);
  const Handle type = fixed_type_for(valid);
  Dataset added = create_dataset(id(), name, type.id(), {1}, shared().contiguous);
  checked(H5Dwrite(added.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, valid.c_str()));
  return added;
}

Group Group::add_group(const std::string& name, const std::string& nexus_class) const {
  Group added = add_classless_group(name);
  added.set("NX_class", nexus_class);
  return added;
}

template <class T>
Dataset Group::add_array(const std::string& name, const std::vector<T>& values, const Shape& shape) const {
  const bool compact = !values.empty() && values.size() <= kMostCompactValues;
  Dataset added =
      create_dataset(id(), name, type_of<T>(), shape, compact ? shared().compact : shared().contiguous);
  if (added.size() != values.size())
    throw Error(fmt::format("the values of '{}' do not fit its shape", name));
  write_values(values, [&](const void* data) {
    return H5Dwrite(added.id(), type_of<T>(), H5S_ALL, H5S_ALL, shared().transfer, data);
  });
  return added;
}

template <class T>
Dataset Group::add_column(const std::string& name, std::size_t rows, std::size_t width) const {
  return create_dataset(id(), name, type_of<T>(), width > 0 ? Shape{rows, width} : Shape{rows},
                        shared().contiguous);
}

template <class T>
Dataset Group::add_blocks(const std::string& name, const Shape& blocks, const Shape& block, T unwritten,
                          std::size_t rows_in_chunk) const {
  const std::size_t values = std::accumulate(block.begin(), block.end(), std::size_t{1}, std::multiplies());
  if (blocks.empty() && rows_in_chunk == 0) {
    return create_dataset(id(), name, type_of<T>(), block,
                          values <= kMostCompactValues ? shared().compact : shared().contiguous);
  }
  const Handle creation(H5Pcopy(shared().contiguous));
  checked(H5Pset_fill_value(creation.id(), type_of<T>(), &unwritten));
  std::vector<hsize_t> chunk(blocks.size(), 1);
  chunk.insert(chunk.end(), block.begin(), block.end());
  if (rows_in_chunk > 0) {
    chunk[blocks.size()] = rows_in_chunk;
    checked(H5Pset_deflate(creation.id(), 1));
  }
  if (values > 1) checked(H5Pset_chunk(creation.id(), static_cast<int>(chunk.size()), chunk.data()));
  Shape whole = blocks;
  whole.insert(whole.end(), block.begin(), block.end());
  return create_dataset(id(), name, type_of<T>(), whole, creation.id());
}

template <class T>
Dataset Group::add_constant_column(const std::string& name, std::size_t rows, T value) const {
  const Handle creation(H5Pcopy(shared().contiguous));
  checked(H5Pset_fill_value(creation.id(), type_of<T>(), &value));
  return create_dataset(id(), name, type_of<T>(), {rows}, creation.id());
}

void Group::add_link(const std::string& name, const Object& target) const {
  checked(H5Olink(target.id(), id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

bool Group::has(const std::string& name) const {
  return checked(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> found;
  // The type of `info` depends on HDF5's version.
  const auto keep = [](hid_t, const char* name, const auto* /*info*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(id(), H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, keep, &found));
  return found;
}

Group Group::group(const std::string& path) const { return Group(H5Gopen2(id(), path.c_str(), H5P_DEFAULT)); }

Dataset Group::dataset(const std::string& path) const {
  return Dataset(H5Dopen2(id(), path.c_str(), H5P_DEFAULT));
}

File File::create(const std::string& path) {
  const hid_t access = quiet_file_access();
  return File(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, shared().file_creation, access));
}

File File::open(const std::string& path) {
  const hid_t access = quiet_file_access();
  return File(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

void File::close() { checked(H5Fclose(release())); }

#define PSIM_HDF5_VALUE(T)                                                             \
  template const Object& Object::set(const std::string&, const std::vector<T>&) const; \
  template std::vector<T> Object::attribute<T>(const std::string&) const;              \
  template std::vector<T> Dataset::read<T>(std::size_t) const;                         \
  template Dataset Group::add_array(const std::string&, const std::vector<T>&, const Shape&) const;
PSIM_HDF5_VALUE(double)
PSIM_HDF5_VALUE(std::int64_t)
PSIM_HDF5_VALUE(std::string)
#undef PSIM_HDF5_VALUE

#define PSIM_HDF5_NUMBER(T)                                                                     \
  template std::vector<T> Dataset::read_rows<T>(std::size_t, std::size_t) const;                \
  template void Dataset::write_block(const Shape&, std::size_t, const std::vector<T>&) const;   \
  template std::vector<T> Dataset::read_block<T>(const Shape&, std::size_t, std::size_t) const; \
  template Dataset Group::add_blocks<T>(const std::string&, const Shape&, const Shape&, T, std::size_t) const;
PSIM_HDF5_NUMBER(double)
PSIM_HDF5_NUMBER(std::int64_t)
#undef PSIM_HDF5_NUMBER

#define PSIM_HDF5_COLUMN(T)                                                                  \
  template void Dataset::write_rows(std::size_t, const std::vector<T>&) const;               \
  template Dataset Group::add_column<T>(const std::string&, std::size_t, std::size_t) const; \
  template Dataset Group::add_constant_column<T>(const std::string&, std::size_t, T) const;
PSIM_HDF5_COLUMN(double)
PSIM_HDF5_COLUMN(float)
PSIM_HDF5_COLUMN(std::int64_t)
PSIM_HDF5_COLUMN(std::int32_t)
PSIM_HDF5_COLUMN(std::uint32_t)
#undef PSIM_HDF5_COLUMN

}  // namespace psim::hdf5
