#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "lib/tally/event_sink.hpp"

namespace psim::nexus {

// Keeps event lists on disk until the run ends, in files that have no name and so go with the process.
// They lie beside the output: a compute node's /tmp is often small, or is its memory.
class EventSpool : public EventSink {
 public:
  explicit EventSpool(std::string output_path) : output_path_(std::move(output_path)) {}

  void append(int list, std::span<const kernel::Cell> rows) override;

  // These two are for when no thread appends.
  std::uint64_t cells(int list) const;
  void read(int list, std::uint64_t first_cell, std::span<kernel::Cell> into) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  struct List {
    std::unique_ptr<std::FILE, Close> file;
    std::uint64_t cells = 0;
  };

  std::string output_path_;
  std::mutex mutex_;
  std::map<int, List> lists_;
};

}  // namespace psim::nexus
