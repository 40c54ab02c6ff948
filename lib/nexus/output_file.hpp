#pragma once

#include <memory>
#include <string>

#include "lib/run/result.hpp"
#include "lib/tally/event_sink.hpp"

namespace psim {

namespace nexus {
class EventSpool;
}

// The NeXus file of one run. Make it before tracing; nothing appears on disk until write.
class OutputFile {
 public:
  // An InputError if the path is a folder, cannot be written, or exists and `force` is false.
  OutputFile(std::string path, bool force);
  ~OutputFile();

  EventSink& events();

  // The file appears whole, or a RunError leaves any older one as it was. Writing again replaces it.
  void write(const RunResult& result, const std::string& command_line);

 private:
  std::string path_;
  bool may_replace_;
  std::string start_time_;
  std::unique_ptr<nexus::EventSpool> events_;
};

}  // namespace psim
