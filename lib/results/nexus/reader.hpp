#pragma once

#include <functional>
#include <memory>
#include <string>

#include "lib/results/event_spool.hpp"
#include "lib/results/overview.hpp"

namespace psim {

namespace hdf5 {
class File;
}

// What OutputFile wrote. InputErrors say that it is missing, damaged, not psim's, or of a newer layout.
class ResultFile {
 public:
  explicit ResultFile(std::string path);
  ~ResultFile();

  const std::string& path() const { return path_; }
  const Overview& overview() const { return overview_; }
  // For a point that has one. Given `wanted`, it holds those monitors alone.
  RunResult result(std::size_t point, const std::function<bool(const MonitorLayout&)>& wanted = {}) const;

  // A checkpoint's events lie beside it.
  const std::optional<KeptEvents>& kept_events() const { return kept_events_; }
  // Wherever they lie.
  void copy_events(EventSpool& into) const;
  // The rows of one list, a few at a time and in the order of their points; none of an MCPL file's.
  void scan_events(const MonitorLayout& list, const EventSpool::Reader& reader) const;
  // An InputError unless these, from that mark on, have the rows that the totals count.
  void require_its_events(const EventSpool& events, std::size_t since_mark = 0) const;

 private:
  std::string path_;
  std::unique_ptr<hdf5::File> file_;
  Overview overview_;
  std::optional<KeptEvents> kept_events_;
};

// Of a file that holds one run.
RunResult read_result(const std::string& path);

}  // namespace psim
