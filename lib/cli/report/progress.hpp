#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>

namespace psim {

// Tells how far a run has come and how long is left. A short run prints nothing.
class ProgressMeter {
 public:
  enum class Style {
    kBar,  // for a terminal: one line, redrawn, and erased at the end
    kLog,  // plain lines, ever further apart
  };
  using Clock = std::function<double()>;  // seconds since the command started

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
  std::optional<Reading> first_;  // the rate counts from here, so that compiling and a pilot run stay out
  double next_report_;
  bool bar_shown_ = false;
};

// "42 s", "3 min 05 s" or "2 h 10 min".
std::string duration_text(double seconds);

}  // namespace psim
