// The Interpreter handles files, the heap and the ncount only outside per-ray scripts.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "lib/base/limits.hpp"
#include "lib/script/interpreter.hpp"

namespace psim::script {
namespace {

constexpr std::size_t kMostFiles = 1000;

}  // namespace

Cell Interpreter::open_file(const std::string& name, const std::string& mode, Site site) {
  Contents& contents = *changeable_;
  if (!mode.starts_with('w') && !mode.starts_with('a')) {
    throw UnsupportedError(locate(site),
                           fmt::format("scripts cannot read files, such as '{}'. Put its values in an "
                                       "array, or pass them as parameters",
                                       name));
  }
  if (name.size() > FILENAME_MAX ||
      (contents.opened_files.size() == kMostFiles && !contents.opened_files.contains(name))) {
    throw RunError(locate(site), fmt::format("scripts may write {} files, with names of up to {} characters",
                                             kMostFiles, FILENAME_MAX));
  }
  if (contents.opened_files.insert(name).second)
    warn(locate(site), fmt::format("'{}' is not saved: the files that scripts write stay in memory.", name));
  if (mode.starts_with('w')) contents.written_bytes -= std::exchange(contents.written_files[name], {}).size();
  const Cell stream = kernel::Pointer{kernel::kHeapSpace, contents.add_to_heap(1, locate(site)), 1, 0}.cell();
  contents.streams[stream.integer] = name;
  view_memory();
  return stream;
}

void Interpreter::write_to_file(Cell stream, const std::string& text, Site site) {
  const auto opened = changeable_->streams.find(stream.integer);
  if (opened == changeable_->streams.end())
    throw RunError(locate(site), "fprintf needs stderr, stdout or a file from fopen");
  // Text that is appended to a file on disk is dropped, since it would be only a part of that file.
  const auto file = changeable_->written_files.find(opened->second);
  if (file == changeable_->written_files.end()) return;
  if ((changeable_->written_bytes += text.size()) > kMostDataMegabytes * kMegabyte) {
    throw RunError(locate(site),
                   fmt::format("with '{}', the files grow beyond {} MB. Make it with another program",
                               file->first, kMostDataMegabytes));
  }
  file->second += text;
}

Cell Interpreter::read_table(const std::string& name, std::int64_t block, Site site) {
  Contents& contents = *changeable_;
  if (!contents.options.read_table) throw RunError(locate(site), "no table can be read here");
  std::vector<double> numbers;
  try {
    numbers = contents.options.read_table(name, block, contents.written_files);
  } catch (const InputError& error) {
    throw RunError(locate(site), fmt::format("the table '{}': {}", name, error.what()));
  }
  const kernel::Pointer copy = contents.allocate(std::ssize(numbers), locate(site));
  std::ranges::transform(numbers, contents.heap.end() - std::ssize(numbers), kernel::real_cell);
  view_memory();
  return copy.cell();
}

// Returns the new value of slot a.
Cell Interpreter::execute_setup_op(const Instruction& instruction, const Cell* frame, Site site) {
  Contents& contents = *changeable_;
  Cell a = frame[instruction.a];
  const std::int64_t b = frame[instruction.b].integer;
  if (instruction.op == Op::kSetNcount) {
    if (a.integer < 1)
      throw RunError(locate(site), fmt::format("mcset_ncount needs at least 1, not {}", a.integer));
    contents.requested_ncount = a.integer;
    if (!contents.options.ncount_is_given) contents.options.ncount = a.integer;
    state_.ncount = static_cast<double>(contents.options.ncount);
  } else if (instruction.op == Op::kAllocate) {
    a = contents.allocate(b, locate(site)).cell();
    steps_ -= b;  // Zeroing the cells takes time too.
  } else {
    contents.release(kernel::Pointer::from(a));
  }
  view_memory();
  return a;
}

}  // namespace psim::script
