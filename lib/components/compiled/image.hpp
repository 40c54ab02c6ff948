// An image is one loaded copy of an instrument's compiled C, with variables of its own. Each thread has one,
// so that no two threads ever write to the same variable.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/compiled/interface.h"
#include "kernels/core/random.hpp"
#include "lib/base/placement.hpp"
#include "lib/components/compiled/files.hpp"
#include "lib/components/compiled/guard.hpp"
#include "lib/components/compiled/memory.hpp"
#include "lib/data/table.hpp"

namespace psim::compiled {

class Program;

class Image : private psim_host {
 public:
  // Loads the library. Only an image that `speaks` passes on what its code prints.
  Image(const Program& program, bool speaks);
  ~Image();
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  const Program& program() const { return program_; }
  const psim_library& library() const { return *library_; }
  psim_component* component(int number) const { return components_[number]; }
  const std::vector<std::span<std::byte>>& segments() const { return segments_; }
  psim_host& host() { return *this; }

  // Runs a component's code, or the instrument's. A crash, an exit or an endless loop is a RunError.
  void run(int component, const char* section, const std::function<void()>& code);
  void run_section(int component, const char* section, void (*psim_class::*function)(void*));
  int running() const { return running_; }
  bool is_broken() const { return is_broken_; }

  // The code's random numbers then come from this stream, until the next call.
  void start_ray(kernel::Stream<double> stream, const kernel::AimedKey& key) {
    stream_ = stream;
    key_ = key;
    numbers_left = 0;
    watch_.count_call();
  }
  kernel::U32 draws() const { return stream_.draws; }
  std::uint64_t rays_started() const { return watch_.calls; }

  struct Snapshot {
    Memory::Snapshot memory;
    Files::Snapshot files;
  };
  Snapshot save(int component = kAllComponents) const { return {memory.save(component), files.save()}; }
  void restore(const Snapshot& snapshot);

  // A number of a variable is one of its elements, with the letter of its type.
  struct Number {
    void* address;
    char type;

    double value() const;
    void set(double value) const;
  };
  struct Variable {
    std::string name;
    bool is_sum;
    std::vector<Number> numbers;
  };
  // Returns the variables that a component's TRACE sets or adds to.
  std::vector<Variable> variables_of(int component);

  bool speaks;
  Memory memory;
  Files files;
  std::optional<Snapshot> initial;  // An image that is lent for a pilot run comes back to this.

  // The code's calls go to these, where they are set.
  std::function<void(int component, const psim_output&)> on_output;
  std::function<void(std::vector<Vector>)> on_line;
  std::function<void(psim_ray&)> on_flight;

 private:
  template <auto Method>
  struct Callback;

  void load(const std::string& library);
  void draw_numbers();
  void* reallocate_block(void* block, std::size_t bytes) { return memory.reallocate(block, bytes, running_); }
  std::FILE* open_file(const char* name, const char* mode) { return files.open(name, mode, running_); }
  int close_file(std::FILE* file) { return files.close(file); }
  const char* find_file(const char* name) { return (found_ = files.find(name)).c_str(); }
  int rename_file(const char* from, const char* to) { return files.rename(from, to); }
  psim_table read_table_file(const char* name, long block, long offset, long most_rows);
  void take_output(const psim_output* made);
  void take_line(const Coords* points, int count);
  void take_variable(const psim_variable* listed);
  void take_flight(psim_ray* ray) { on_flight(*ray); }
  void decline_call(const char* function);
  [[noreturn]] void end_run(int status);
  void add_numbers(std::span<std::byte> bytes, int pointers, char type, std::set<const void*>& seen);
  void pass_on_printed();
  [[noreturn]] void fail(const std::string& how);

  const Program& program_;
  int library_file_ = -1;
  void* handle_ = nullptr;
  const psim_library* library_ = nullptr;
  std::vector<std::span<std::byte>> segments_;
  std::vector<psim_component*> components_;

  Watch watch_;
  int running_ = kNoComponent;
  const char* section_ = "";
  bool is_broken_ = false;
  kernel::Stream<double> stream_{};
  kernel::AimedKey key_;
  std::string printed_text_, found_, table_header_;
  Table table_;
  std::vector<Variable> variables_;
};

}  // namespace psim::compiled
