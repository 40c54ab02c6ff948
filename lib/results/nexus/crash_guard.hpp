#pragma once

#include <array>
#include <csignal>
#include <string>

namespace psim::hdf5 {

// HDF5 keeps texts in a heap without a checksum, and where that is damaged it may crash or loop for ever.
// While a guard lives, a crash, or the use of that much processor time, ends psim with the message, as bad
// input does. Only one thread at a time may have a guard.
class CrashGuard {
 public:
  CrashGuard(const std::string& message, double seconds);
  ~CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGABRT, SIGVTALRM};

  std::string line_;
  std::array<struct sigaction, kSignals.size()> earlier_{};
};

}  // namespace psim::hdf5
