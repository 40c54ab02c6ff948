#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

namespace psim {

// A ProgressMeter tells how far a run has come and how long is left. A short run prints nothing.
class ProgressMeter {
 public:
  enum class Style {
    kBar,  // A terminal gets one line, which is redrawn, and erased at the end.
    kLog,  // A log gets plain lines, ever further apart.
  };
  using Clock = std::function<double()>;  // A clock gives the seconds since the command started.

  ProgressMeter(std::ostream& out, Style style, std::uint64_t total, Clock clock);
  ~ProgressMeter() { erase_bar(); }
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  void update(std::uint64_t done);

 private:
  struct Reading {
    double time;
    std::uint64_t done;
  };

  std::string status(const Reading& now) const;
  void erase_bar();

  std::ostream& out_;
  Style style_;
  std::uint64_t total_;
  Clock clock_;
  std::optional<Reading> first_;  // The rate counts from here, to leave out compiling and pilot runs.
  double next_report_;
  bool bar_shown_ = false;
};

// Returns a text such as "42 s", "3 min 05 s" or "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace psim
