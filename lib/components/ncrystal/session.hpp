// These classes wrap NCrystal's C interface, whose errors and messages are global.
#pragma once

#include <NCrystal/ncrystal.h>

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/caller.hpp"

namespace psim::ncrystal {

// Owns one of NCrystal's handles.
template <class Handle>
class Owned {
 public:
  explicit Owned(Handle handle) : handle_(handle) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (ncrystal_valid(&handle_) != 0) ncrystal_unref(&handle_);
  }

  Handle get() const { return handle_; }

 private:
  Handle handle_;
};

// A Session locks NCrystal while it loads the material of one parameter.
class Session {
 public:
  Session(const Arguments& arguments, std::string_view parameter);

  // Returns the parameter's value, with the files on psim's data path under names that NCrystal knows.
  const std::string& configuration() const { return configuration_; }

  template <class Handle>
  Owned<Handle> create(Handle (*factory)(const char*)) const {
    const Handle handle = factory(configuration_.c_str());
    refuse_on_error();
    return Owned<Handle>(handle);
  }

  void refuse_on_error() const;

 private:
  void register_files();
  void note_library_file(const std::string& name) const;

  std::scoped_lock<std::mutex> lock_;
  CallScope scope_;
  const Arguments& arguments_;
  std::string_view parameter_;
  std::string configuration_;
  std::map<std::string, std::string> users_names_;  // This maps NCrystal's names of the files to the user's.
};

}  // namespace psim::ncrystal
