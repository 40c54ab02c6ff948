#pragma once

#include <fstream>
#include <string>
#include <string_view>

#include "lib/base/atomic_file.hpp"
#include "lib/results/early_flush.hpp"
#include "lib/results/ordered_tasks.hpp"

namespace psim::mcpl {

// This writes the bytes of an MCPL file, gzipped on all cores if the path ends in ".gz". The header comes
// last, since it counts what follows it. The file does not depend on how the records are handed in.
class FileWriter {
 public:
  FileWriter(std::string path, std::size_t header_size);

  void append(std::string_view records);
  // Makes the file appear, and returns its SHA-256.
  std::string commit(std::string_view header, bool replace);

 private:
  void write(std::string_view bytes);
  void write_header(std::string_view header);
  void pack_pending();

  std::string path_;
  bool is_gzipped_;
  AtomicFile output_;
  std::ofstream file_;
  EarlyFlush flush_;
  std::string pending_;
  OrderedTasks<std::string> members_;
};

}  // namespace psim::mcpl
