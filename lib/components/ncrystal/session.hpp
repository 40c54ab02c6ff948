// These classes wrap NCrystal's C interface, whose errors and messages are global.
#pragma once

#include <NCrystal/ncrystal.h>

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>

#include "lib/components/arguments.hpp"
#include "lib/components/ncrystal/caller.hpp"
#include "lib/components/ncrystal/material.hpp"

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

using OwnedText = std::unique_ptr<char, void (*)(char*)>;

// NCrystal has one error flag for all threads. Those that trace share this lock, and one that loads has it
// alone.
std::shared_mutex& library_mutex();

// Returns the energy in eV per (m/s)^2. It is derived from the wavelength, so that a Bragg reflection lies
// where psim's sources put it.
double energy_per_speed2();

// Takes one of the indices of atoms that `info` gives.
Element element_of(ncrystal_info_t info, unsigned atom);

// A Session locks NCrystal while it loads the material of one parameter.
class Session {
 public:
  Session(const Arguments& arguments, std::string_view parameter, std::string configuration);
  Session(const Arguments& arguments, std::string_view parameter)
      : Session(arguments, parameter, arguments.text(parameter)) {}

  // Returns the configuration, with the files on psim's data path under names that NCrystal knows.
  const std::string& configuration() const { return configuration_; }
  // Returns a text that changes with the configuration, and with the contents of the files that it names.
  std::string fingerprint() const { return configuration_ + '\n' + library_checksums_; }

  template <class Handle>
  Owned<Handle> create(Handle (*factory)(const char*)) const {
    const Handle handle = factory(configuration_.c_str());
    refuse_on_error();
    return Owned<Handle>(handle);
  }

  void refuse_on_error() const;

 private:
  void register_files();
  void note_library_file(const std::string& name);

  std::scoped_lock<std::shared_mutex> lock_;
  CallScope scope_;
  const Arguments& arguments_;
  std::string_view parameter_;
  std::string configuration_, library_checksums_;
  std::map<std::string, std::string> users_names_;  // This maps NCrystal's names of the files to the user's.
};

}  // namespace psim::ncrystal
