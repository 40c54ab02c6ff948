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

// This reads what OutputFile wrote. InputErrors say that the file is missing, damaged, foreign or too new.
class ResultFile {
 public:
  explicit ResultFile(std::string path);
  ~ResultFile();

  const std::string& path() const { return path_; }
  const Overview& overview() const { return overview_; }
  // The point must have a result. Given `wanted`, the result holds only those monitors.
  RunResult result(std::size_t point, const std::function<bool(const MonitorLayout&)>& wanted = {}) const;

  // A checkpoint's events lie beside it.
  const std::optional<KeptEvents>& kept_events() const { return kept_events_; }
  // Copies the events, whether they lie in this file, beside it or in MCPL files.
  void copy_events(EventSpool& into) const;
  // Gives one list's rows, a few at a time and in the order of their points. It reads no MCPL file.
  void scan_events(const MonitorLayout& list, const EventSpool::Reader& reader,
                   std::optional<std::size_t> only_point = {}) const;
  // Throws an InputError unless the events, from that mark on, have the rows that the totals count.
  void require_its_events(const EventSpool& events, std::size_t since_mark = 0) const;

 private:
  std::string path_;
  std::unique_ptr<hdf5::File> file_;
  Overview overview_;
  std::optional<KeptEvents> kept_events_;
};

// The file must hold a single run.
RunResult read_result(const std::string& path);

}  // namespace psim
