#include "lib/cli/report/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace psim {
namespace {

constexpr int kBarWidth = 24;
constexpr const char* kEraseLine = "\r\x1b[K";

// These times are in seconds.
constexpr double kFirstBar = 1;
constexpr double kBarInterval = 0.2;
constexpr double kFirstLogLine = 2;
constexpr double kLongestLogInterval = 600;

}  // namespace

ProgressMeter::ProgressMeter(std::ostream& out, Style style, std::uint64_t total, Clock clock)
    : out_(out),
      style_(style),
      total_(total),
      clock_(std::move(clock)),
      next_report_(style == Style::kBar ? kFirstBar : kFirstLogLine) {}

void ProgressMeter::update(std::uint64_t done) {
  if (done >= total_) {
    erase_bar();  // Warnings about the run may follow, so the bar must go now.
    return;
  }
  const Reading now{clock_(), done};
  if (!first_) first_ = now;
  if (now.time < next_report_) return;
  if (style_ == Style::kBar) {
    const auto filled = static_cast<int>(kBarWidth * static_cast<double>(done) / static_cast<double>(total_));
    out_ << fmt::format("{}[{:<{}}] {}", kEraseLine, std::string(filled, '#'), kBarWidth, status(now));
    bar_shown_ = true;
    next_report_ = now.time + kBarInterval;
  } else {
    out_ << fmt::format("psim: after {}: {}\n", duration_text(now.time), status(now));
    next_report_ = now.time + std::min(now.time, kLongestLogInterval);
  }
  out_.flush();
}

std::string ProgressMeter::status(const Reading& now) const {
  const double percent = 100 * static_cast<double>(now.done) / static_cast<double>(total_);
  std::string text = fmt::format("{:.0f} %", std::floor(percent));
  if (now.done > first_->done && now.time > first_->time) {
    const double rate = static_cast<double>(now.done - first_->done) / (now.time - first_->time);
    text += fmt::format(", {:.2e} rays/s, {} left", rate,
                        duration_text(static_cast<double>(total_ - now.done) / rate));
  }
  return text;
}

void ProgressMeter::erase_bar() {
  if (bar_shown_) out_ << kEraseLine << std::flush;
  bar_shown_ = false;
}

std::string duration_text(double seconds) {
  const double whole = std::round(seconds);
  if (whole < 60) return fmt::format("{:.0f} s", whole);
  if (whole < 3600) return fmt::format("{:.0f} min {:02.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  const double minutes = std::round(whole / 60);
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

}  // namespace psim
